//! How many of a page's values are decoded at once. A page of sparse lists may hold billions.

use parquet::basic::Encoding;
use parquet::column::page::Page;
use parquet::schema::types::ColumnDescriptor;

use super::encodings::for_each_code;

/// About the most values that `step` consecutive rows of `page` hold, if its levels show that.
pub fn most_values(page: &Page, column: &ColumnDescriptor, step: usize) -> Option<usize> {
    let levels = match page {
        Page::DataPage { buf, rep_level_encoding: Encoding::RLE, .. } => {
            let (length, rest) = buf.split_first_chunk()?;
            rest.get(..u32::from_le_bytes(*length) as usize)?
        }
        Page::DataPageV2 { buf, rep_levels_byte_len, .. } => {
            buf.get(..*rep_levels_byte_len as usize)?
        }
        _ => return None,
    };
    let width = column.max_rep_level().checked_ilog2()? as usize + 1;
    let (mut rows, mut values, mut most) = (0, 0, step);
    for_each_code(levels, width, page.num_values() as usize, |level, times| {
        // A level of 0 starts a row.
        let started = if level == 0 { times } else { 0 };
        if rows + started > step {
            most = most.max(values + step - rows);
            rows = (rows + started - 1) % step + 1;
            values = rows;
        } else {
            (rows, values) = (rows + started, values + times);
        }
    })?;
    Some(most.max(values).min(page.num_values() as usize))
}
