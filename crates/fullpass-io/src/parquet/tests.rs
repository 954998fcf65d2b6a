use std::fs::File;
use std::sync::Arc;

use arrow_array::{ArrayRef, Int64Array, RecordBatch, StringArray, StructArray};
use fullpass_core::{ErrorKind, Field, Strings, Tensor, Value};
use parquet::arrow::ArrowWriter;
use parquet::basic::{Compression, Encoding};
use parquet::file::metadata::ParquetMetaDataReader;
use parquet::file::properties::{WriterProperties, WriterPropertiesBuilder, WriterVersion};
use proptest::prelude::*;
use tempfile::NamedTempFile;

use super::*;
use crate::arrow::testing::{any_column, config, field, output, read, rows_of, survey};
use crate::{Encoder, Input, Nesting};

fn encoded(fields: &[Field], blocks: &[&[&Tensor]]) -> NamedTempFile {
    let file = NamedTempFile::new().unwrap();
    let encoder = ParquetEncoder::new(&Vec::from_iter(fields.iter().cloned().map(output))).unwrap();
    let mut shard = encoder.create(&file.path().into()).unwrap();
    for columns in blocks {
        encoder.append(&mut shard, encoder.encode(columns[0].rows(), columns).unwrap()).unwrap();
    }
    encoder.finish(shard).unwrap();
    file
}

fn word(row: usize) -> Option<&'static str> {
    [Some("a"), None, Some("bc")][row % 3]
}

/// A struct of two leaves, then `id` and `word`, as the library's own writer stores them.
fn written(rows: usize, properties: WriterPropertiesBuilder) -> NamedTempFile {
    let ids: ArrayRef = Arc::new(Int64Array::from_iter_values(0..rows as i64));
    let zeros: ArrayRef = Arc::new(Int64Array::from(vec![0; rows]));
    let pair = StructArray::try_from(vec![("x", zeros.clone()), ("y", zeros)]).unwrap();
    let words = StringArray::from_iter((0..rows).map(word));
    let columns = [("pair", Arc::new(pair) as ArrayRef), ("id", ids), ("word", Arc::new(words))];
    let (batch, file) =
        (RecordBatch::try_from_iter(columns).unwrap(), NamedTempFile::new().unwrap());
    let mut writer =
        ArrowWriter::try_new(file.as_file(), batch.schema(), Some(properties.build())).unwrap();
    writer.write(&batch).unwrap();
    writer.close().unwrap();
    file
}

/// Checks the values of a [`written`] file, and gives each piece's rows and whether it is coded.
fn check(file: &NamedTempFile) -> Vec<(usize, bool)> {
    let input = ParquetInput::new(file).unwrap();
    let batches = read(&input, &[field("word", "string?"), field("id", "int64")]).unwrap();
    let mut row = 0;
    for batch in &batches {
        let [words, ids] = &batch.columns[..] else { panic!("two columns were asked for") };
        for at in 0..batch.rows {
            let found = (!words.nulls.get(at)).then(|| words.strings().get(at));
            assert_eq!((found, ids.slice::<i64>()[at]), (word(row).map(str::as_bytes), row as i64));
            row += 1;
        }
    }
    let edges = read(&input, &[]).unwrap().into_iter().map(|batch| batch.rows);
    assert!(edges.eq(batches.iter().map(|batch| batch.rows)));
    batches.iter().map(|batch| (batch.rows, batch.columns[0].strings().codes().is_some())).collect()
}

proptest! {
    #![proptest_config(config(150))]

    #[test]
    fn any_column_comes_back_with_its_type((ty, tensor) in any_column()) {
        let fields = [Field::new("x", ty.clone())];
        let file = encoded(&fields, &[&[&tensor], &[&tensor]]);
        let input = ParquetInput::new(&file).unwrap();
        let batches = read(&input, &fields).unwrap();
        let rows: Vec<_> = batches.iter().flat_map(|b| rows_of(&b.columns[0], &ty)).collect();
        prop_assert_eq!(rows, [rows_of(&tensor, &ty), rows_of(&tensor, &ty)].concat());

        let column = input.sample().unwrap().columns.remove(0);
        let sizes: Vec<_> = ty.dims.iter().map(|dim| dim.size()).collect();
        let nesting = if sizes.is_empty() { Nesting::Scalar } else { Nesting::Lists(sizes) };
        prop_assert_eq!((column.dtype, column.nesting), (Some(ty.dtype), nesting));
    }
}

#[test]
fn lists_of_fixed_length_zero_keep_their_rows() {
    let fields = [field("x", "float32[0]")];
    let tensor = Tensor::from_rows(&fields[0].ty, &[Value::Null, Value::Null]).unwrap();
    let file = encoded(&fields, &[&[&tensor]]);
    assert_eq!(read(&ParquetInput::new(&file).unwrap(), &fields).unwrap()[0].columns, [tensor]);
}

#[test]
fn reads_every_codec_and_page_version() {
    for codec in ["uncompressed", "snappy", "gzip(1)", "brotli(1)", "lz4", "lz4_raw", "zstd(1)"] {
        for version in [WriterVersion::PARQUET_1_0, WriterVersion::PARQUET_2_0] {
            let codec: Compression = codec.parse().unwrap();
            let properties = WriterProperties::builder().set_compression(codec);
            assert_eq!(check(&written(100, properties.set_writer_version(version))), [(100, true)]);
        }
    }
}

#[test]
fn text_stored_plain_in_whole_or_in_part_arrives_plain() {
    let plain = WriterProperties::builder().set_dictionary_enabled(false);
    let outgrown = WriterProperties::builder().set_dictionary_page_size_limit(1);
    for properties in [plain, outgrown.set_write_batch_size(10)] {
        assert_eq!(check(&written(100, properties)), [(100, false)]);
    }
}

#[test]
fn tiny_row_groups_are_joined_and_a_large_one_is_streamed() {
    let tiny = WriterProperties::builder().set_max_row_group_row_count(Some(7));
    assert_eq!(check(&written(100, tiny)), [(100, true)]);
    let pieces = check(&written(270_001, WriterProperties::builder()));
    assert_eq!(pieces, [(90_001, true), (90_001, true), (89_999, true)]);
}

#[test]
fn surveys_every_column_and_each_field_of_a_struct() {
    let file = written(10, WriterProperties::builder());
    let input = ParquetInput::new(&file).unwrap();
    let found = survey(&input).unwrap();
    let found: Vec<_> = found.columns.iter().map(|c| (c.name.as_str(), c.present)).collect();
    assert_eq!(found, [("pair.x", 10), ("pair.y", 10), ("id", 10), ("word", 7)]);
    for name in ["pair", "missing"] {
        assert_eq!(read(&input, &[field(name, "int64")]).unwrap_err().kind(), ErrorKind::Schema);
    }
}

#[test]
fn damage_anywhere_is_an_error_and_never_a_panic() {
    let words = Tensor::scalars(Strings::from_iter(["a", "b", "a"]));
    let ty = "int64[*]?".parse().unwrap();
    let lists = Tensor::from_rows(&ty, &[vec![1, 9].into(), Value::Null, 3.into()]).unwrap();
    let fields = [field("word", "string"), Field::new("list", ty)];
    let file = encoded(&fields, &[&[&words, &lists]]);
    let whole = std::fs::read(&file).unwrap();
    let attempt = |bytes: &[u8]| {
        std::fs::write(&file, bytes).unwrap();
        ParquetInput::new(&file).and_then(|input| read(&input, &fields))
    };
    for at in 0..whole.len() {
        assert_eq!(attempt(&whole[..at]).unwrap_err().kind(), ErrorKind::Data);
        for flip in [0x01, 0x06, 0xff] {
            let mut bytes = whole.clone();
            bytes[at] ^= flip;
            match attempt(&bytes) {
                Ok(batches) => assert!(batches.iter().all(|b| b.columns[1].rows() == b.rows)),
                Err(error) => assert_ne!(error.kind(), ErrorKind::Internal, "{error}"),
            }
        }
    }
}

#[test]
fn a_file_that_changes_between_passes_is_refused() {
    let file = written(10, WriterProperties::builder());
    let input = ParquetInput::new(&file).unwrap();
    file.as_file().set_len(100).unwrap();
    assert!(read(&input, &[]).unwrap_err().message().contains("changed"));
}

#[test]
fn each_column_gets_its_own_encoding_and_the_bytes_never_vary() {
    let fields = [field("label", "int64"), field("id", "int64"), field("x", "float32")];
    let labels = Tensor::scalars(Vec::from_iter((0..5000i64).map(|row| row % 2)));
    let ids = Tensor::scalars(Vec::from_iter(0..5000i64));
    let block = [&labels, &ids, &Tensor::scalars(vec![0.5f32; 5000])];
    let file = encoded(&fields, &[&block, &block]);
    let again = encoded(&fields, &[&block, &block]);
    assert_eq!(std::fs::read(&file).unwrap(), std::fs::read(&again).unwrap());

    let metadata =
        ParquetMetaDataReader::new().parse_and_finish(&File::open(&file).unwrap()).unwrap();
    assert_eq!(metadata.num_row_groups(), 2);
    let expected = [Encoding::RLE_DICTIONARY, Encoding::DELTA_BINARY_PACKED, Encoding::PLAIN];
    for (chunk, expected) in metadata.row_group(1).columns().iter().zip(expected) {
        assert!(chunk.page_encoding_stats_mask().unwrap().is_only(expected), "{chunk:?}");
    }
}
