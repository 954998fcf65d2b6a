//! Moving along the calendar of a time zone.

use serde::Deserialize;

use super::add_months::add_months;
use super::convert_zone::{from_clock, to_clock};
use super::elapsed::microseconds;
use super::{DatetimePart, datetime_part};
use crate::ops::math::{add, cast, modulo, multiply, subtract};
use crate::timestamp::{DAY, SECOND};
use crate::{DType, Expr, Result, bail};

/// A stretch of the clock or the calendar.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum CalendarUnit {
    Second,
    Minute,
    Hour,
    Day,
    /// It starts on Monday.
    Week,
    Month,
    Quarter,
    Year,
}

impl CalendarUnit {
    /// The microseconds that a clock shows in one, if they never vary.
    pub(super) fn length(self) -> Option<i64> {
        match self {
            Self::Second => Some(SECOND),
            Self::Minute => Some(60 * SECOND),
            Self::Hour => Some(3600 * SECOND),
            Self::Day => Some(DAY),
            Self::Week => Some(7 * DAY),
            Self::Month | Self::Quarter | Self::Year => None,
        }
    }
}

/// The start of the `unit` that each timestamp is in, in `time_zone` or else in UTC.
pub fn truncate_datetime(x: &Expr, unit: CalendarUnit, time_zone: Option<&str>) -> Result<Expr> {
    let clock = to_clock(x, time_zone)?;
    match unit.length() {
        // Stepping back from `x` itself keeps apart the two runs of an hour that is repeated.
        Some(..DAY) => earlier_by(x, &time_into(&clock, unit)?),
        _ => from_clock(&earlier_by(&clock, &time_into(&clock, unit)?)?, time_zone),
    }
}

/// The same clock time so many `months` and then `days` later, in `time_zone` or else in UTC.
/// A day past the end of a shorter month becomes its last.
pub fn shift_datetime(
    x: &Expr,
    months: Option<&Expr>,
    days: Option<&Expr>,
    time_zone: Option<&str>,
) -> Result<Expr> {
    let mut clock = to_clock(x, time_zone)?;
    if let Some(months) = months {
        clock = add_months(&clock, months)?;
    }
    if let Some(days) = days {
        if !days.dtype().is_integer() {
            bail!(Graph, "days must be whole numbers, not {}; add seconds with +", days.dtype());
        }
        let later = multiply(&cast(days, DType::Int64)?, &Expr::literal(DAY)?)?;
        clock = cast(&add(&microseconds(&clock)?, &later)?, DType::Timestamp)?;
    }
    from_clock(&clock, time_zone)
}

/// The microseconds from the start of its `unit` to each timestamp, in UTC.
pub(super) fn time_into(clock: &Expr, unit: CalendarUnit) -> Result<Expr> {
    let from_zero = |part| subtract(&datetime_part(clock, part, None)?, &Expr::literal(1)?);
    let day = match unit {
        CalendarUnit::Week => DatetimePart::Weekday,
        CalendarUnit::Month => DatetimePart::Day,
        CalendarUnit::Year => DatetimePart::DayOfYear,
        CalendarUnit::Quarter => {
            let month = earlier_by(clock, &time_into(clock, CalendarUnit::Month)?)?;
            let months_in = modulo(&from_zero(DatetimePart::Month)?, &Expr::literal(3)?)?;
            let start = add_months(&month, &multiply(&months_in, &Expr::literal(-1)?)?)?;
            return subtract(&microseconds(clock)?, &microseconds(&start)?);
        }
        _ => return modulo(&microseconds(clock)?, &Expr::literal(unit.length())?),
    };
    add(&multiply(&from_zero(day)?, &Expr::literal(DAY)?)?, &time_into(clock, CalendarUnit::Day)?)
}

pub(super) fn earlier_by(x: &Expr, amount: &Expr) -> Result<Expr> {
    cast(&subtract(&microseconds(x)?, amount)?, DType::Timestamp)
}
