//! Timestamps: reading and writing them, their parts, time zones and arithmetic.
//!
//! There are five primitives: `parse_datetime`, `format_datetime`, `datetime_part`, `add_months`
//! and `convert_zone`. The last moves an instant to the timestamp that shows the same clock in
//! UTC, or back, so that the calendar needs no zones. The rest is integer arithmetic.
//!
//! There is no type for durations: a duration is a number of seconds.

mod add_months;
mod calendar;
mod convert_zone;
mod cyclic;
mod elapsed;
mod format;
mod parse;
mod part;
mod zone;

pub use calendar::{CalendarUnit, shift_datetime, truncate_datetime};
pub use convert_zone::assume_time_zone;
pub use cyclic::{Cycle, cyclic_encode};
pub use elapsed::{TimeUnit, from_epoch, time_between, to_epoch};
pub(crate) use elapsed::{arithmetic, as_number};
pub use format::format_datetime;
pub use parse::{ParseOptions, parse_datetime};
pub use part::{DatetimePart, datetime_part};
pub use zone::Ambiguous;

use crate::graph::Node;
use crate::{DType, Expr, Result, bail};

/// `x` as timestamps. Text is parsed, so that a function need not know how its dates are stored.
fn timestamps(x: &Expr) -> Result<Expr> {
    if x.dtype().is_text() {
        return parse_datetime(x, ParseOptions::default());
    }
    check_timestamps(x).map(|()| x.clone())
}

fn check_timestamps(x: &Node) -> Result<()> {
    if x.dtype() != DType::Timestamp {
        bail!(Graph, "expected dates, not {}; make them from numbers with from_epoch", x.dtype());
    }
    Ok(())
}
