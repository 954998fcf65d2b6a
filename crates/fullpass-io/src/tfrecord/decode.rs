//! Records into tensors.

use fullpass_core::{
    Batch, DType, Dim, Error, Field, Result, Tensor, Type, Value, Values, bail, error, match_values,
};

use super::chunks::Chunk;
use super::example::{Example, Kind, List, Run, for_each_step};
use super::wire::{tag, take_varint};

/// Where a record keeps a column of some type.
#[derive(Clone, Copy)]
pub(super) enum Place {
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

/// Reads the columns `fields` from every record of `chunk`.
pub(super) fn decode(chunk: &Chunk, fields: &[Field]) -> Result<Batch> {
    let mut example = Example::default();
    let columns = fields.iter().map(|field| Column::new(field, chunk.rows, &mut example));
    let mut columns = columns.collect::<Result<Vec<_>>>()?;
    chunk.for_each_record(|row, record| {
        example.read(record)?;
        columns.iter_mut().try_for_each(|column| {
            column.push_row(&example, row).map_err(|error| error.in_column(&column.field.name))
        })
    })?;
    Ok(Batch { rows: chunk.rows, columns: columns.into_iter().map(|c| c.tensor).collect() })
}

struct Column<'a> {
    field: &'a Field,
    place: Place,
    /// Its id among the features, or among the feature lists.
    id: usize,
    tensor: Tensor,
}

impl<'a> Column<'a> {
    fn new(field: &'a Field, rows: usize, example: &mut Example<'a>) -> Result<Self> {
        let place = Place::of(field)?;
        let id = match place {
            Place::Sequence(_) => example.feature_lists.id(field.name.as_bytes()),
            _ => example.features.id(field.name.as_bytes()),
        };
        let mut tensor = Tensor::default();
        tensor.reset(&field.ty, rows);
        match_values!(&mut tensor.values, elements => elements.reserve(rows), _ => {});
        Ok(Self { field, place, id, tensor })
    }

    #[inline]
    fn push_row(&mut self, example: &Example<'_>, row: usize) -> Result<()> {
        let length = match self.place {
            Place::Dense(expected) => {
                let feature = example.features.get(self.id).unwrap_or_default();
                if expected == 1 && self.push_single(feature) {
                    return Ok(());
                }
                let count = self.push_values(feature)?;
                return self.complete(count.unwrap_or(0), expected);
            }
            Place::List => self.push_values(example.features.get(self.id).unwrap_or_default())?,
            Place::Sequence(size) => {
                let steps = example.feature_lists.get(self.id);
                steps
                    .map(|steps| for_each_step(steps, |step| self.push_step(step, size)))
                    .transpose()?
            }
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
            0 if self.field.ty.nullable => (0..expected).for_each(|_| self.tensor.push_null()),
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

#[cfg(test)]
mod tests {
    use fullpass_core::ErrorKind;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::super::testing::{entry, example, field, floats, ints, read, sequence, texts};

    #[test]
    fn reads_features_in_any_order_and_the_last_of_a_name() {
        let (a, b, other) = (entry("a", &ints(&[-1])), entry("b", &texts(&["x"])), entry("", &[]));
        let again = entry("a", &ints(&[300]));
        let records = [
            example(&[&a, &b]),
            example(&[&b, &other, &a]),
            example(&[&a, &a, &again]),
            [example(&[&again, &b]), example(&[&a])].concat(),
            Vec::new(),
        ];
        let columns = read(&records, &[("b", "string?"), ("a", "int64?"), ("a", "float64[*]")]);
        let expected = [
            r#"["x", "x", null, "x", null]"#,
            "[-1, -1, 300, -1, null]",
            "[[-1.0], [-1.0], [300.0], [-1.0], []]",
        ];
        assert_eq!(columns.unwrap(), expected);
    }

    #[test]
    fn reads_every_encoding_of_a_list() {
        let unknown = b"\x78\x01";
        let unpacked_ints =
            field(3, &[b"\x08\x01", &unknown[..], b"\x0a\x01\x02\x08\x03"].concat());
        let merged = [floats(&[9.0]), ints(&[1]), unknown.to_vec(), ints(&[2, 3])].concat();
        let unpacked_floats = field(2, b"\x0d\0\0\x80\x3f\x0a\0\x0d\0\0\0\x40\x0d\0\0\x40\x40");
        let value_first = field(1, &[field(2, &ints(&[1, 2, 3])), field(1, b"x")].concat());
        let features = [floats(&[1.0, 2.0, 3.0]), unpacked_ints, merged, unpacked_floats];
        let mut records = features.map(|feature| example(&[&entry("x", &feature)])).to_vec();
        records.push([unknown, &example(&[unknown, &value_first])[..]].concat());
        for record in records {
            assert_eq!(read(&[record], &[("x", "float32[3]")]).unwrap(), ["[[1.0, 2.0, 3.0]]"]);
        }
    }

    #[test]
    fn an_empty_list_differs_from_a_missing_one_only_in_a_list() {
        let features = [ints(&[]), Vec::new(), ints(&[1, 0])];
        let records = features.map(|feature| example(&[&entry("x", &feature)]));
        let columns = read(&records, &[("x", "int8[*]?"), ("x", "bool[2]?"), ("y", "bytes[0]")]);
        let expected = ["[[], null, [1, 0]]", "[null, null, [true, false]]", "[[], [], []]"];
        assert_eq!(columns.unwrap(), expected);
    }

    #[test]
    fn reads_feature_lists_beside_the_context() {
        let steps = sequence("s", &[ints(&[1, 2]), Vec::new()]);
        let records = [[example(&[&entry("c", &ints(&[7]))]), steps].concat(), Vec::new()];
        let fields = [("c", "int64?"), ("s", "int64[*, *]"), ("s", "int64[*, 2]?")];
        let expected = ["[7, null]", "[[[1, 2], []], []]", "[[[1, 2], [null, null]], null]"];
        assert_eq!(read(&records, &fields).unwrap(), expected);
    }

    #[test]
    fn a_mismatch_names_its_record_and_column() {
        for (feature, ty, message) in [
            (floats(&[1.5]), "int64?", "expected int64, found 1.5 in a float_list"),
            (ints(&[256]), "uint8?", "expected uint8, found 256 in an int64_list"),
            (texts(&["x"]), "float32[*]", "expected float32, found \"x\" in a bytes_list"),
            (field(1, &field(1, b"\xff")), "string?", "expected string, found"),
            (ints(&[1, 2]), "int64?", "expected 1 value for int64?, found 2"),
            (ints(&[1]), "int64[2]?", "expected 2 values for int64[2]?, found 1"),
        ] {
            let records = [Vec::new(), example(&[&entry("x", &feature)])];
            let error = read(&records, &[("x", ty)]).unwrap_err();
            assert_eq!(error.kind(), ErrorKind::Mismatch);
            assert!(error.to_string().starts_with(&format!("record 2, column 'x': {message}")));
        }
        let error = read(&[Vec::new()], &[("x", "int64")]).unwrap_err();
        assert_eq!((error.kind(), error.column()), (ErrorKind::Mismatch, Some("x")));
        assert_eq!(read(&[], &[("x", "int64[2, *]")]).unwrap_err().kind(), ErrorKind::Schema);
        assert_eq!(read(&[b"hello".to_vec()], &[]).unwrap_err().kind(), ErrorKind::Data);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn a_garbled_message_gives_rows_or_a_located_error(edits: [(prop::sample::Index, u8); 2]) {
            let features = [entry("a", &floats(&[1.0])), entry("b", &texts(&["x", "y"]))];
            let steps = sequence("s", &[ints(&[1, -2])]);
            let mut record = [example(&[&features[0], &features[1]]), steps].concat();
            edits.iter().for_each(|(index, byte)| *index.get_mut(&mut record) = *byte);
            match read(&[record], &[("a", "float32?"), ("b", "bytes[*]"), ("s", "int64[*, *]")]) {
                Ok(columns) => prop_assert_eq!(columns.len(), 3),
                Err(error) => prop_assert_eq!(error.record(), Some(1)),
            }
        }
    }
}
