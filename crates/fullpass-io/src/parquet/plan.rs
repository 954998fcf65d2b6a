//! Cuts a file's row groups into pieces of a useful size, whichever columns are read.

use std::ops::Range;

use parquet::basic::Type;
use parquet::file::metadata::{ColumnChunkMetaData, RowGroupMetaData};
use parquet::schema::types::ColumnDescriptor;

/// A row group past this is streamed.
const LARGE: Extent = Extent { rows: 1 << 18, bytes: 64 << 20 };
/// The most that one piece of a streamed row group holds, if its rows are alike.
const STREAMED: Extent = Extent { rows: 1 << 17, bytes: 32 << 20 };
/// Row groups are joined while together they stay within this.
const JOINED: Extent = Extent { rows: 1 << 16, bytes: 16 << 20 };

/// Text that a dictionary holds mostly stays coded, so it counts for this many times less.
const SHARED_TEXT: i64 = 4;

/// About the bytes of a decoded value of `column`, apart from any text of varying length.
pub fn width(column: &ColumnDescriptor) -> usize {
    match column.physical_type() {
        Type::BOOLEAN => 1,
        Type::FLOAT | Type::BYTE_ARRAY => 4,
        Type::FIXED_LEN_BYTE_ARRAY => column.type_length().max(8) as usize,
        _ => 8,
    }
}

/// An amount of data, over all columns.
#[derive(Clone, Copy, Debug)]
pub struct Extent {
    rows: u64,
    bytes: u64,
}

impl Extent {
    /// The rows of a group whose counts are not negative, and about its size once decoded.
    /// `lengths` estimates each column's strings, where the footer does not.
    pub fn of(group: &RowGroupMetaData, lengths: &[i64]) -> Self {
        let bytes = |(chunk, &length): (&ColumnChunkMetaData, &i64)| {
            let values = chunk.num_values().saturating_mul(width(chunk.column_descr()) as i64);
            let estimate = chunk.num_values().saturating_mul(length);
            let text = chunk.unencoded_byte_array_data_bytes().unwrap_or(estimate) / SHARED_TEXT;
            values.max(chunk.uncompressed_size()).max(text) as u64
        };
        let bytes = group.columns().iter().zip(lengths).map(bytes).fold(0, u64::saturating_add);
        Self { rows: group.num_rows() as u64, bytes }
    }

    fn is_within(self, limit: Self) -> bool {
        self.rows <= limit.rows && self.bytes <= limit.bytes
    }

    fn plus(self, other: Self) -> Self {
        let bytes = self.bytes.saturating_add(other.bytes);
        Self { rows: self.rows.saturating_add(other.rows), bytes }
    }
}

/// Consecutive rows that are read in one way.
#[derive(Clone, Debug, PartialEq)]
pub enum Stretch {
    /// Whole row groups that make one piece.
    Whole(Range<usize>),
    /// One row group, as pieces of `piece_rows` rows.
    Streamed { group: usize, piece_rows: usize },
}

/// The stretches that cover consecutive row groups, each given with its position.
pub fn plan(groups: impl IntoIterator<Item = (usize, Extent)>) -> Vec<Stretch> {
    let (mut stretches, mut joined) = (Vec::new(), Extent { rows: 0, bytes: 0 });
    for (group, extent) in groups {
        joined = joined.plus(extent);
        match stretches.last_mut() {
            _ if extent.rows > 1 && !extent.is_within(LARGE) => {
                let pieces =
                    extent.rows.div_ceil(STREAMED.rows).max(extent.bytes.div_ceil(STREAMED.bytes));
                let piece_rows = extent.rows.div_ceil(pieces) as usize;
                stretches.push(Stretch::Streamed { group, piece_rows });
            }
            Some(Stretch::Whole(groups)) if joined.is_within(JOINED) => groups.end += 1,
            _ => {
                stretches.push(Stretch::Whole(group..group + 1));
                joined = extent;
            }
        }
    }
    stretches
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn joins_small_groups_and_streams_large_ones() {
        let groups = [(10, 1), (10, 1), (10, 15), (125_000, 40), (300_000, 1), (900, 65), (0, 0)];
        let extents = groups.map(|(rows, megabytes)| Extent { rows, bytes: megabytes << 20 });
        let stretches = plan((0..).zip(extents));
        let expected = [
            Stretch::Whole(0..2),
            Stretch::Whole(2..3),
            Stretch::Whole(3..4),
            Stretch::Streamed { group: 4, piece_rows: 100_000 },
            Stretch::Streamed { group: 5, piece_rows: 300 },
            Stretch::Whole(6..7),
        ];
        assert_eq!(stretches, expected);
    }
}
