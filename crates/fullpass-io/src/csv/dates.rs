//! Whether a column's dates put the day or the month first.

use fullpass_core::timestamp::{DateOrder, WrittenDate};
use fullpass_core::{DType, Result, error, quoted};

use super::HEAD_BYTES;
use super::cell::{self, Cell};
use super::chunks::Text;
use super::dialect::Dialect;
use super::header::Header;

/// How far into a file a date that shows the order is looked for.
const SEARCHED_BYTES: usize = 64 << 20;

/// For each column at `positions`, the order of its first date that can be read only one way.
pub(super) fn shown_orders(
    text: Text,
    header: &Header,
    positions: &[usize],
) -> Vec<Option<DateOrder>> {
    let mut orders = vec![None; positions.len()];
    let mut open: Vec<usize> = (0..positions.len()).collect();
    // A bad record is reported when it is read, with its number.
    let chunks = text.chunks(HEAD_BYTES / 2, header.dialect).map_while(Result::ok);
    for chunk in chunks.take(SEARCHED_BYTES / (HEAD_BYTES / 2)) {
        let mut records = header.records(&chunk.text);
        while records.advance().unwrap_or(false) {
            open.retain(|&column| {
                let fields = records.column(positions[column]);
                let telling = fields
                    .filter_map(|field| WrittenDate::parse(header.dialect.bare(&chunk.text[field])))
                    .find(|date| date.shown_order().is_some() || !date.depends_on_order());
                orders[column] = telling.and_then(|date| date.shown_order());
                telling.is_none()
            });
            if open.is_empty() {
                return orders;
            }
        }
    }
    orders
}

/// The timestamp in `field`, unless it is missing.
#[inline]
pub(super) fn read(
    field: &[u8],
    dialect: Dialect,
    order: Option<DateOrder>,
) -> Result<Option<i64>> {
    let text = dialect.bare(field);
    match WrittenDate::parse(text).map(|date| date.timestamp(order)) {
        Some(Ok(instant)) => Ok(Some(instant)),
        Some(Err(doubt)) => Err(error!(
            Mismatch,
            "{} {doubt}; give the order, dmy, mdy or ymd, with --date-order or \
             fp.read(date_order=)",
            quoted(text)
        )),
        None if matches!(Cell::new(field, dialect), Cell::Missing) => Ok(None),
        None => Err(cell::mismatch(field, dialect, DType::Timestamp)),
    }
}
