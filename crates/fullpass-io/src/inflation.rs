//! The bound on how much a few bytes of a file may turn into at once.
//!
//! Compression, dictionaries and nulls all let little stand for much. Large honest data is large
//! on disk too, so the bound grows with what is stored.

use fullpass_core::{Field, Result, bail};

const FREE_BYTES: usize = 1 << 30;
const RATIO: usize = 100;

/// The most that `stored` bytes may be read as.
#[inline]
pub(crate) fn allowance(stored: usize) -> usize {
    stored.saturating_mul(RATIO).saturating_add(FREE_BYTES)
}

/// Refuses `what`, if it is stored in `stored` bytes and reading it takes far more: `inflated`.
#[inline]
pub(crate) fn check_inflation(what: &str, stored: usize, inflated: usize) -> Result<()> {
    if inflated > allowance(stored) {
        bail!(
            Data,
            "{what} would inflate from {stored} bytes past the limit of {} GiB plus {RATIO} times \
             that; if the data is sound, write it in smaller batches or row groups",
            FREE_BYTES >> 30
        );
    }
    Ok(())
}

/// The fewest bytes that a record takes once `fields` are read from it, even if it holds none.
pub(crate) fn least_record_bytes(fields: &[Field]) -> usize {
    fields.iter().map(|field| field.ty.least_row_bytes()).fold(0, usize::saturating_add)
}

/// Refuses `rows` records in `stored` bytes, if each takes `least` bytes and that is far more.
#[inline]
pub(crate) fn check_records(stored: usize, rows: usize, least: usize) -> Result<()> {
    if rows.saturating_mul(least) > allowance(stored) {
        bail!(
            Data,
            "with their missing values filled in, {rows} records of {least} bytes each are past \
             the limit of {} GiB at once; read fewer columns, or give wide ones no fixed shape",
            FREE_BYTES >> 30
        );
    }
    Ok(())
}
