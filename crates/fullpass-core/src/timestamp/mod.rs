//! Timestamps, which are microseconds since 1970 began in UTC, as calendar dates and as text.

mod written;

use jiff::SignedDuration;
use jiff::civil::DateTime;
pub use written::{DateOrder, WrittenDate};

use crate::{Result, error, quoted};

/// The microseconds in a second.
pub const SECOND: i64 = 1_000_000;
/// The microseconds in a day that has no change of clocks.
pub const DAY: i64 = 86_400 * SECOND;

const EPOCH: DateTime = DateTime::constant(1970, 1, 1, 0, 0, 0, 0);

/// Reads a date in any usual spelling that has only one meaning. With no offset, it is in UTC.
pub fn parse(text: &[u8]) -> Result<i64> {
    let written = WrittenDate::parse(text);
    let written = written.ok_or_else(|| error!(Mismatch, "{} is not a date", quoted(text)))?;
    written.timestamp(None).map_err(|doubt| {
        error!(Mismatch, "{} {doubt}; write it in the order of 2024-12-31", quoted(text))
    })
}

/// The timestamp in ISO 8601, such as `2024-12-31T23:59:00Z`.
pub fn to_iso(timestamp: i64) -> String {
    match to_civil(timestamp) {
        Ok(civil) => format!("{civil}Z"),
        Err(_) => format!("{timestamp} microseconds from 1970"),
    }
}

/// What a calendar and a clock in UTC show at `timestamp`.
#[inline]
pub(crate) fn to_civil(timestamp: i64) -> Result<DateTime> {
    EPOCH.checked_add(SignedDuration::from_micros(timestamp)).map_err(|_| {
        error!(Data, "{timestamp} microseconds from 1970 is outside the years -9999 to 9999")
    })
}

/// The timestamp at which a calendar and a clock in UTC show `civil`, rounded down.
#[inline]
pub(crate) fn from_civil(civil: DateTime) -> i64 {
    let since = civil.duration_since(EPOCH);
    since.as_secs() * SECOND + i64::from(since.subsec_nanos()).div_euclid(1000)
}
