//! Records into tensors.

use crate::{
    Batch, DType, Dim, Error, Field, Result, Tensor, Type, Value, Values, bail, error, match_values,
};

use super::example::{Example, Kind, List, Run, for_each_step};
use super::wire::{tag, take_varint};

/// Where a record keeps a column of some type.
#[derive(Clone, Copy)]
pub enum Place {
    /// In a feature of this many values.
    Dense(usize),
    /// In a feature of any length.
    List,
    /// In a feature list, whose steps may all have one length.
    Sequence(Option<usize>),
}

impl Place {
    pub fn of(Field { name, ty }: &Field) -> Result<Self> {
        match (ty.values_per_row(), &ty.dims[..]) {
            (Some(count), _) => Ok(Self::Dense(count)),
            (None, [Dim::Ragged]) => Ok(Self::List),
            (None, [Dim::Ragged, step]) => Ok(Self::Sequence(step.size())),
            _ => Err(error!(Schema, "a tf.Example cannot hold {ty}").in_column(name)),
        }
    }
}

/// Reads the columns `fields` from `records`, of which there are `rows`.
pub fn decode(
    records: &mut dyn Iterator<Item = Result<&[u8]>>,
    rows: usize,
    fields: &[Field],
) -> Result<Batch> {
    let mut example = Example::default();
    let columns = fields.iter().map(|field| {
        let mut column = Column::new(field, Tensor::default())?;
        column.tensor.reset(&field.ty, rows);
        match_values!(&mut column.tensor.values, elements => elements.reserve(rows), _ => {});
        Ok((example.mention(&field.name, column.place), column))
    });
    let mut columns = columns.collect::<Result<Vec<_>>>()?;
    for (row, record) in records.enumerate() {
        let read = || {
            example.read(record?)?;
            columns.iter_mut().try_for_each(|(id, column)| {
                let pushed = column.push_row(example.message(*id, column.place), row);
                pushed.map_err(|error| error.in_column(&column.field.name))
            })
        };
        read().map_err(|error| error.at_row(row))?;
    }
    Ok(Batch { rows, columns: columns.into_iter().map(|(_, column)| column.tensor).collect() })
}

impl<'a> Example<'a> {
    /// The id of `name` among the features, or among the feature lists.
    fn mention(&mut self, name: &'a str, place: Place) -> usize {
        match place {
            Place::Sequence(_) => self.feature_lists.id(name.as_bytes()),
            _ => self.features.id(name.as_bytes()),
        }
    }

    /// The current record's Feature or FeatureList of this id.
    #[inline]
    fn message(&self, id: usize, place: Place) -> Option<&'a [u8]> {
        match place {
            Place::Sequence(_) => self.feature_lists.get(id),
            _ => self.features.get(id),
        }
    }
}

pub(crate) struct Column<'a> {
    field: &'a Field,
    place: Place,
    pub tensor: Tensor,
}

impl<'a> Column<'a> {
    pub fn new(field: &'a Field, tensor: Tensor) -> Result<Self> {
        Ok(Self { field, place: Place::of(field)?, tensor })
    }

    /// Appends a row, given the record's Feature or FeatureList.
    #[inline]
    pub fn push_row(&mut self, message: Option<&[u8]>, row: usize) -> Result<()> {
        let length = match self.place {
            Place::Dense(expected) => {
                let feature = message.unwrap_or_default();
                if expected == 1 && self.push_single(feature) {
                    return Ok(());
                }
                let count = self.push_values(feature)?;
                return self.complete(count.unwrap_or(0), expected);
            }
            Place::List => self.push_values(message.unwrap_or_default())?,
            Place::Sequence(size) => message
                .map(|steps| for_each_step(steps, |step| self.push_step(step, size)))
                .transpose()?,
        };
        if length.is_none() && self.field.ty.nullable {
            self.tensor.absent.set(row);
        }
        self.tensor.shape.axes[0].push_length(length.unwrap_or(0));
        Ok(())
    }

    /// Appends one packed number as every usual writer spells it, which is most of what is read.
    /// Any other spelling is left to the general path.
    #[inline(always)]
    fn push_single(&mut self, feature: &[u8]) -> bool {
        const FLOATS: u8 = tag(Kind::Float as u8);
        const INTEGERS: u8 = tag(Kind::Int as u8);
        const PACKED: u8 = tag(1);
        match (&mut self.tensor.values, feature) {
            (Values::F32(out), &[FLOATS, 6, PACKED, 4, a, b, c, d]) => {
                out.push(f32::from_le_bytes([a, b, c, d]));
            }
            (Values::Int(out), &[INTEGERS, outer, PACKED, inner @ ..=10, ref digits @ ..])
                if outer == inner + 2
                    && digits.len() == usize::from(inner)
                    && self.field.ty.dtype == DType::Int64 =>
            {
                let mut rest = digits;
                match take_varint(&mut rest) {
                    Ok(value) if rest.is_empty() => out.push(value as i64),
                    _ => return false,
                }
            }
            _ => return false,
        }
        true
    }

    fn push_step(&mut self, feature: &[u8], size: Option<usize>) -> Result<()> {
        let count = self.push_values(feature)?.unwrap_or(0);
        self.tensor.shape.axes[1].push_length(size.unwrap_or(count));
        self.complete(count, size.unwrap_or(count))
    }

    /// Appends the values of a Feature and counts them, unless it has no kind.
    #[inline]
    fn push_values(&mut self, feature: &[u8]) -> Result<Option<usize>> {
        let Some(list) = List::of(feature)? else { return Ok(None) };
        let (values, dtype) = (&mut self.tensor.values, self.field.ty.dtype);
        list.for_each_run(|run| push_run(values, dtype, run)).map(Some)
    }

    /// Checks that the `count` values just appended were as many as `expected`, or else none.
    #[inline]
    fn complete(&mut self, count: usize, expected: usize) -> Result<()> {
        match count {
            _ if count == expected => {}
            0 if self.field.ty.nullable => {
                if expected > 1 {
                    self.tensor.require_room(expected)?;
                }
                (0..expected).for_each(|_| self.tensor.push_null());
            }
            0 => bail!(Mismatch, "the schema requires this feature, but the record has no value"),
            _ => return Err(wrong_count(&self.field.ty, count, expected)),
        }
        Ok(())
    }
}

#[inline(always)]
fn push_run(values: &mut Values, dtype: DType, run: Run<'_>) -> Result<()> {
    let float = |bytes: &[u8; 4]| f32::from_le_bytes(*bytes);
    match (values, run) {
        (Values::Int(out), Run::Int(value)) if dtype.wrap(value) == value => out.push(value),
        (Values::F32(out), Run::Floats([single])) => out.push(float(single)),
        (Values::F32(out), Run::Floats(run)) => out.extend(run.iter().map(float)),
        (Values::Bytes(out), Run::Bytes(bytes))
            if dtype == DType::Bytes || simdutf8::basic::from_utf8(bytes).is_ok() =>
        {
            out.push(bytes);
        }
        (Values::F64(out), Run::Floats(run)) => out.extend(run.iter().map(float).map(f64::from)),
        (Values::F32(out), Run::Int(value)) => out.push(value as f32),
        (Values::F64(out), Run::Int(value)) => out.push(value as f64),
        (Values::Bool(out), Run::Int(value @ (0 | 1))) => out.push(value == 1),
        (_, run) => return Err(wrong_kind(dtype, run)),
    }
    Ok(())
}

#[cold]
fn wrong_kind(dtype: DType, run: Run<'_>) -> Error {
    let (list, value): (_, Value<'_>) = match run {
        Run::Bytes(bytes) => ("a bytes_list", bytes.into()),
        Run::Floats(floats) => ("a float_list", f32::from_le_bytes(floats[0]).into()),
        Run::Int(value) => ("an int64_list", value.into()),
    };
    error!(Mismatch, "expected {dtype}, found {value} in {list}")
}

#[cold]
fn wrong_count(ty: &Type, count: usize, expected: usize) -> Error {
    let values = if expected == 1 { "value" } else { "values" };
    error!(
        Mismatch,
        "expected {expected} {values} for {ty}, found {count}; a feature of varying length needs \
         a schema with no shape or value_count for it"
    )
}
