//! Tensors into tf.Examples.

use std::collections::HashSet;
use std::ops::Range;

use fullpass_core::{Output, Result, Tensor, Type, Values, bail, error};

use super::example::Kind;
use super::framing::put_record;
use super::record_file::{RecordBlock, RecordFile};
use super::wire::{field_size, put_field, put_header, put_varint, tag, varint_size};
use crate::Encoder;
use crate::schema::FeatureNames;
use crate::storage::Location;

/// The rows from which the size of a block is estimated, and the most that the estimate may claim.
const SAMPLED_ROWS: usize = 64;
const MOST_RESERVED: usize = 64 << 20;

/// Writes tf.Examples with the features that [`Schema::of_outputs`](crate::Schema::of_outputs)
/// declares.
#[derive(Debug)]
pub struct TfRecordEncoder {
    outputs: Vec<Output>,
    features: Vec<FeatureWriter>,
    gzip: bool,
}

impl TfRecordEncoder {
    /// An encoder of these columns, into plain or gzipped files.
    pub fn new(outputs: &[Output], gzip: bool) -> Result<Self> {
        let (mut features, mut taken) = (Vec::new(), HashSet::new());
        for (column, output) in outputs.iter().enumerate() {
            let FeatureNames { values, row_lengths } = FeatureNames::of(output);
            let lengths = row_lengths.into_iter().map(|(axis, name)| (Some(axis), name));
            for (lengths_of, name) in [(None, values)].into_iter().chain(lengths) {
                let mut key = Vec::new();
                put_field(&mut key, 1, name.as_bytes());
                features.push(FeatureWriter::new(key, column, lengths_of, &output.field.ty));
                if let Some(name) = taken.replace(name) {
                    bail!(Graph, "two outputs would both be written as '{name}'; rename one");
                }
            }
        }
        Ok(Self { outputs: outputs.to_vec(), features, gzip })
    }
}

impl TfRecordEncoder {
    /// The serialized tf.Example of each of so many `rows`, with no framing.
    pub fn examples(&self, rows: usize, columns: &[&Tensor]) -> Result<Vec<Vec<u8>>> {
        self.check(columns)?;
        let mut features = Vec::new();
        let example = |row| {
            let mut example = Vec::new();
            self.put_features(&mut features, columns, row);
            put_field(&mut example, 1, &features);
            example
        };
        Ok((0..rows).map(example).collect())
    }

    fn check(&self, columns: &[&Tensor]) -> Result<()> {
        self.outputs
            .iter()
            .zip(columns)
            .try_for_each(|(output, column)| check_nulls(output, column))
    }

    /// Makes `features` those of one `row`.
    #[inline]
    fn put_features(&self, features: &mut Vec<u8>, columns: &[&Tensor], row: usize) {
        features.clear();
        for feature in &self.features {
            feature.put(features, columns[feature.column], row);
        }
    }
}

impl Encoder for TfRecordEncoder {
    type Block = RecordBlock;
    type Shard = RecordFile;

    fn encode(&self, rows: usize, columns: &[&Tensor]) -> Result<RecordBlock> {
        self.check(columns)?;
        let (mut frames, mut features) = (Vec::new(), Vec::new());
        for row in 0..rows {
            if row == SAMPLED_ROWS {
                // Growing step by step would copy the records, and touch twice the memory.
                frames.reserve((frames.len() * (rows / SAMPLED_ROWS) / 8 * 9).min(MOST_RESERVED));
            }
            self.put_features(&mut features, columns, row);
            put_record(&mut frames, |out| put_field(out, 1, &features))
                .map_err(|error| error.at_row(row))?;
        }
        RecordBlock::new(frames, self.gzip)
    }

    fn create(&self, location: &Location) -> Result<RecordFile> {
        RecordFile::create(location, self.gzip)
    }

    fn append(&self, shard: &mut RecordFile, block: RecordBlock) -> Result<()> {
        shard.append(block)
    }

    fn finish(&self, shard: RecordFile) -> Result<()> {
        shard.finish()
    }
}

/// Refuses a null that neither an absent feature nor NaN can stand for.
fn check_nulls(Output { field, .. }: &Output, column: &Tensor) -> Result<()> {
    if field.ty.rank() > 0
        && !field.ty.dtype.is_float()
        && let Some(element) = column.nulls.positions().next()
    {
        let error = error!(
            Data,
            "a tf.Example cannot hold a null within {}; fill it with impute or fill_missing",
            field.ty
        );
        return Err(error.at_row(column.shape.row_of_element(element)).in_column(&field.name));
    }
    Ok(())
}

/// Writes one feature of each record.
#[derive(Debug)]
struct FeatureWriter {
    /// The feature's name, as the first field of its map entry.
    key: Vec<u8>,
    column: usize,
    /// The axis whose lengths it holds, if it does not hold the column's elements.
    lengths_of: Option<usize>,
    /// For a column of single numbers, all that comes before a number, by that number's size.
    scalar_headers: Vec<Vec<u8>>,
}

impl FeatureWriter {
    fn new(key: Vec<u8>, column: usize, lengths_of: Option<usize>, ty: &Type) -> Self {
        let mut writer = Self { key, column, lengths_of, scalar_headers: Vec::new() };
        if ty.rank() == 0 && !ty.dtype.is_text() {
            let kind = if ty.dtype.is_float() { Kind::Float } else { Kind::Int };
            for size in 0..=varint_size(u64::MAX) {
                let mut headers = Vec::new();
                writer.put_packed_headers(&mut headers, kind, size);
                writer.scalar_headers.push(headers);
            }
        }
        writer
    }

    #[inline]
    fn put(&self, out: &mut Vec<u8>, column: &Tensor, row: usize) {
        let Tensor { shape, values, nulls, absent, .. } = column;
        let missing_rows = if shape.rank() == 0 { nulls } else { absent };
        if missing_rows.get(row) {
            return;
        }
        match values {
            Values::Int(all) if shape.rank() == 0 => {
                out.extend_from_slice(&self.scalar_headers[varint_size(all[row] as u64)]);
                return put_varint(out, all[row] as u64);
            }
            Values::F32(all) if shape.rank() == 0 => {
                out.extend_from_slice(&self.scalar_headers[size_of::<f32>()]);
                return out.extend_from_slice(&all[row].to_le_bytes());
            }
            _ => {}
        }
        let items = shape.descendants(0..self.lengths_of.unwrap_or(shape.rank()), row..row + 1);
        if let Some(axis) = self.lengths_of {
            return self
                .put_integers(out, items.map(|list| shape.axes[axis].range(list).len() as i64));
        }
        let or_nan = |index, value| if nulls.get(index) { f32::NAN } else { value };
        match values {
            Values::Bool(all) => self.put_integers(out, all[items].iter().map(|&flag| flag.into())),
            Values::Int(all) => self.put_integers(out, all[items].iter().copied()),
            Values::F32(all) => self.put_floats(out, items, |index| or_nan(index, all[index])),
            Values::F64(all) => {
                self.put_floats(out, items, |index| or_nan(index, all[index] as f32))
            }
            Values::Bytes(all) => {
                let strings = items.map(|index| all.get(index));
                let size = strings.clone().map(|string| field_size(string.len())).sum();
                self.put_headers(out, Kind::Bytes, size);
                strings.for_each(|string| put_field(out, 1, string));
            }
        }
    }

    #[inline]
    fn put_integers(&self, out: &mut Vec<u8>, values: impl Iterator<Item = i64> + Clone) {
        let size = values.clone().map(|value| varint_size(value as u64)).sum();
        self.put_packed_headers(out, Kind::Int, size);
        values.for_each(|value| put_varint(out, value as u64));
    }

    #[inline]
    fn put_floats(&self, out: &mut Vec<u8>, items: Range<usize>, value: impl Fn(usize) -> f32) {
        self.put_packed_headers(out, Kind::Float, items.len() * size_of::<f32>());
        items.for_each(|index| out.extend_from_slice(&value(index).to_le_bytes()));
    }

    /// Writes all that comes before `size` bytes of packed numbers.
    #[inline]
    fn put_packed_headers(&self, out: &mut Vec<u8>, kind: Kind, size: usize) {
        if size == 0 {
            return self.put_headers(out, kind, 0);
        }
        self.put_headers(out, kind, field_size(size));
        put_header(out, 1, size);
    }

    /// Writes all that comes before a list of `size` bytes.
    #[inline]
    fn put_headers(&self, out: &mut Vec<u8>, kind: Kind, size: usize) {
        // In most entries every length fits one byte.
        if let Ok(entry @ ..0x80) = u8::try_from(self.key.len() + 4 + size) {
            out.extend_from_slice(&[tag(1), entry]);
            out.extend_from_slice(&self.key);
            out.extend_from_slice(&[tag(2), size as u8 + 2, tag(kind as u8), size as u8]);
        } else {
            put_header(out, 1, self.key.len() + field_size(field_size(size)));
            out.extend_from_slice(&self.key);
            put_header(out, 2, field_size(size));
            put_header(out, kind as u8, size);
        }
    }
}

#[cfg(test)]
mod tests {
    use fullpass_core::{Field, Strings, Value};

    use super::super::read_records;
    use super::super::testing::{entry, example, file, floats, ints, texts};
    use super::*;

    fn output(name: &str, ty: &str) -> Output {
        Output::plain(Field::new(name, ty.parse().unwrap()))
    }

    /// The records for one column named `x`, which are the same with and without compression.
    fn encode(ty: &str, rows: &[Value<'_>]) -> Result<Strings> {
        let outputs = [output("x", ty)];
        let column = Tensor::from_rows(&outputs[0].field.ty, rows)?;
        let write = |gzip| {
            let (encoder, target) = (TfRecordEncoder::new(&outputs, gzip)?, file(&[]));
            let mut shard = encoder.create(&target.path().into())?;
            encoder.append(&mut shard, encoder.encode(rows.len(), &[&column])?)?;
            encoder.finish(shard)?;
            read_records(target.path())
        };
        assert_eq!(write(false)?, write(true)?);
        write(false)
    }

    #[test]
    fn writes_each_type_as_its_kind_of_list() {
        let cases: [(&str, Value<'_>, _); 6] = [
            ("bool", true.into(), ints(&[1])),
            ("int32[2, 1]", vec![-1, 300].into(), ints(&[-1, 300])),
            ("float64", 0.1.into(), floats(&[0.1])),
            ("float32[2]?", vec![None, Some(2.0)].into(), floats(&[f32::NAN, 2.0])),
            ("string[*]", vec!["a", ""].into(), texts(&["a", ""])),
            ("int64[*]?", Value::List(Vec::new()), ints(&[])),
        ];
        for (ty, row, feature) in cases {
            assert_eq!(encode(ty, &[row]).unwrap().get(0), example(&[&entry("x", &feature)]));
        }
        for ty in ["float32?", "bytes?", "int64[*]?", "int64[*, *]?"] {
            assert_eq!(encode(ty, &[Value::Null]).unwrap().get(0), example(&[]));
        }
    }

    #[test]
    fn lengths_grow_past_one_byte() {
        let words: Vec<String> = (110..140).chain([20_000]).map(|n| "x".repeat(n)).collect();
        let rows: Vec<Value<'_>> = words.iter().map(|word| word.as_str().into()).collect();
        let expected = words.iter().map(|word| example(&[&entry("x", &texts(&[word]))]));
        assert_eq!(encode("string", &rows).unwrap(), expected.collect());
    }

    #[test]
    fn nested_lists_become_values_and_row_lengths() {
        let rows = [vec![vec![vec![9], vec![]]].into(), vec![vec![vec![1, 2], vec![3]]].into()];
        let (values, lengths) = (ints(&[1, 2, 3]), ints(&[2, 1]));
        let features = [entry("x$ragged_values", &values), entry("x$row_lengths_1", &lengths)];
        let records = encode("int64[*, 2, *]", &rows).unwrap();
        assert_eq!(records.get(1), example(&[&features[0], &features[1]]));
    }

    #[test]
    fn refuses_what_a_tf_example_cannot_say() {
        let error =
            encode("int64[*]?", &[vec![1, 2].into(), vec![None::<i64>].into()]).unwrap_err();
        assert!(error.to_string().starts_with("record 2, column 'x': a tf.Example cannot hold"));
        let clash = [output("x", "int64[*, *]"), output("x$ragged_values", "int64")];
        assert!(TfRecordEncoder::new(&clash, false).unwrap_err().message().contains("rename one"));
    }
}
