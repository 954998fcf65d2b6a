//! Reads a file's footer, and refuses one that cannot be true.

use fullpass_core::{Result, bail};
use parquet::file::metadata::{
    ColumnChunkMetaData, FooterTail, ParquetMetaData, ParquetMetaDataOptions,
    ParquetMetaDataReader, ParquetStatisticsPolicy, RowGroupMetaData,
};
use parquet::file::reader::{ChunkReader, Length};

use super::file::{SharedFile, damaged, decoding};
use super::thrift;

/// The library recurses once for each group that a column lies in. A list takes two.
const MAX_NESTING: usize = 64;

/// The length of the footer, and the closing mark.
const TAIL_BYTES: usize = 8;

/// The metadata of `file`, and its number of rows.
pub fn read(file: &SharedFile) -> Result<(ParquetMetaData, u64)> {
    let before_tail = |skipped: usize, length: usize| {
        let start = file.len().checked_sub((skipped + length) as u64);
        file.get_bytes(start.ok_or_else(|| damaged("it is cut short"))?, length).map_err(damaged)
    };
    let tail = before_tail(0, TAIL_BYTES)?[..].try_into().map_err(damaged)?;
    let tail = FooterTail::try_new(&tail).map_err(damaged)?;
    if tail.is_encrypted_footer() {
        bail!(Data, "this Parquet file is encrypted; decrypt it");
    }
    let footer = before_tail(TAIL_BYTES, tail.metadata_length())?;
    if is_too_deep(&footer).ok_or_else(|| damaged("its footer has no readable schema"))? {
        bail!(Data, "this Parquet file's schema is nested past the limit of {MAX_NESTING} groups");
    }
    let metadata = decoding(|| {
        // Given the schema that was measured, the library reads no other.
        let options = ParquetMetaDataOptions::new()
            .with_schema(ParquetMetaDataReader::decode_schema(&footer)?)
            .with_encoding_stats_as_mask(true)
            .with_column_stats_policy(ParquetStatisticsPolicy::SkipAll);
        ParquetMetaDataReader::decode_metadata_with_options(&footer, Some(&options))
    })?;
    let rows = count_rows(&metadata).ok_or_else(|| damaged("its footer's counts disagree"))?;
    Ok((metadata, rows))
}

/// The schema is a tree written out as a list, in which each group gives its number of children.
fn is_too_deep(mut footer: &[u8]) -> Option<bool> {
    const SCHEMA: i16 = 2;
    const CHILDREN: i16 = 5;
    thrift::find_field(&mut footer, SCHEMA, thrift::LIST)?;
    let mut unread_children: Vec<i32> = Vec::new();
    for _ in 0..thrift::list(&mut footer)?.0 {
        while unread_children.pop_if(|unread| *unread <= 0).is_some() {}
        // The root is no group of the user's.
        if unread_children.len() > MAX_NESTING + 1 {
            return Some(true);
        }
        unread_children.last_mut().into_iter().for_each(|unread| *unread -= 1);
        unread_children.push(thrift::integer_field(&mut footer, CHILDREN)?);
    }
    Some(false)
}

fn count_rows(metadata: &ParquetMetaData) -> Option<u64> {
    let rows = metadata.row_groups().iter().try_fold(0, |rows: i64, group| {
        rows.checked_add(group.num_rows()).filter(|_| is_possible(group))
    })?;
    // Some writers leave the total out.
    [0, rows].contains(&metadata.file_metadata().num_rows()).then_some(rows as u64)
}

/// Every row has an entry in every column, if only a null, and every entry is in a row.
fn is_possible(group: &RowGroupMetaData) -> bool {
    let rows = group.num_rows();
    let fits = |chunk: &ColumnChunkMetaData| match rows {
        0 => chunk.num_values() == 0,
        _ => chunk.num_values() >= rows,
    };
    rows >= 0 && group.columns().iter().all(fits)
}
