//! The built-in time zone database, for an export to copy.

use fullpass_core::error;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use pyo3::prelude::*;

use crate::error::raising;

/// The first offset of a zone's clocks from UTC, and each change before `until`: when it is, and
/// the new offset. All are in seconds.
#[pyfunction]
pub fn zone_offsets(py: Python<'_>, name: &str, until: i64) -> PyResult<(i32, Vec<(i64, i32)>)> {
    raising(py, || {
        let zone = TimeZone::get(name).map_err(|cause| error!(Usage, "{cause}"))?;
        let changes = zone.following(Timestamp::MIN);
        let changes = changes.map(|at| (at.timestamp().as_second(), at.offset().seconds()));
        let first = zone.to_offset(Timestamp::MIN).seconds();
        Ok((first, changes.take_while(|&(at, _)| at < until).collect()))
    })
}
