//! Estimates the text that codes stand for, where a footer does not say, as DuckDB's does not.
//! Long strings that repeat can then be read in pieces that fit.

use fullpass_core::Result;
use parquet::basic::Type;
use parquet::file::metadata::{ColumnChunkMetaData, ParquetMetaData};

use super::column::is_code;
use super::file::SharedFile;
use super::thrift;

/// A column's dictionary is not looked at if no chunk could stand for more than this.
const HARMLESS_BYTES: i64 = 256 << 20;

/// For each leaf, the mean length of an entry in one of its dictionaries, or 0 if none is needed.
/// Only one is looked at, since each costs a request to an object store.
pub fn entry_lengths(file: &SharedFile, metadata: &ParquetMetaData) -> Result<Vec<i64>> {
    let sample = |leaf| {
        let chunks = metadata.row_groups().iter().map(|group| group.column(leaf));
        chunks
            .max_by_key(|chunk| most_text(chunk))
            .filter(|chunk| most_text(chunk) > HARMLESS_BYTES)
    };
    let leaves = metadata.file_metadata().schema_descr().num_columns();
    let samples: Vec<_> = (0..leaves).map(sample).collect();
    let mut headers = file.first_headers(samples.iter().flatten().copied())?.into_iter();
    let length = |sample: &Option<_>| sample.and_then(|_| mean_entry(&headers.next()?));
    Ok(samples.iter().map(length).map(Option::unwrap_or_default).collect())
}

/// The most undeclared text that `chunk` could stand for.
fn most_text(chunk: &ColumnChunkMetaData) -> i64 {
    let is_undeclared = chunk.column_type() == Type::BYTE_ARRAY
        && chunk.unencoded_byte_array_data_bytes().is_none()
        && chunk.encodings().any(is_code);
    if is_undeclared { chunk.uncompressed_size().saturating_mul(chunk.num_values()) } else { 0 }
}

/// Unless `header` is not that of a dictionary. Any damage is for the page's reader to report.
fn mean_entry(mut header: &[u8]) -> Option<i64> {
    const DICTIONARY: i16 = 7;
    const ENTRIES: i16 = 1;
    let size = i64::try_from(thrift::page_size(header)?).ok()?;
    thrift::find_field(&mut header, DICTIONARY, thrift::STRUCT)?;
    let entries = thrift::integer_field(&mut header, ENTRIES)?;
    (entries > 0).then(|| size / i64::from(entries))
}
