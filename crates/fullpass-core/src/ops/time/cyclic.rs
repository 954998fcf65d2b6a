//! Places in a cycle as points on a circle, so that its end is near its start.

use std::f64::consts::TAU;

use serde::Deserialize;

use super::add_months::add_months;
use super::calendar::{CalendarUnit, earlier_by, time_into};
use super::convert_zone::to_clock;
use super::elapsed::microseconds;
use crate::ops::math::{FloatFunction, cast, divide, float_function, modulo, multiply, subtract};
use crate::ops::shape::stack;
use crate::{DType, Expr, Result, bail};

/// How long a cycle is.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(untagged, expecting = "a period is a number, or a unit such as \"day\" or \"year\"")]
#[non_exhaustive]
pub enum Cycle {
    /// For numbers, such as 24 for hours.
    Length(f64),
    /// For timestamps.
    Unit(CalendarUnit),
}

/// The sine and cosine of each element's place in its cycle, as `float32` along a new last axis.
/// A timestamp's place is read from the clocks of `time_zone`, or else of UTC.
pub fn cyclic_encode(x: &Expr, period: Cycle, time_zone: Option<&str>) -> Result<Expr> {
    let turns = match period {
        Cycle::Unit(unit) => share_of(unit, &to_clock(x, time_zone)?)?,
        Cycle::Length(_) if !x.dtype().is_numeric() || time_zone.is_some() => {
            bail!(Graph, "the period of dates is a unit such as \"day\" or \"year\", not a number")
        }
        Cycle::Length(length) if length > 0.0 && length.is_finite() => {
            let length = Expr::literal(length)?;
            divide(&modulo(&cast(x, DType::Float64)?, &length)?, &length)?
        }
        Cycle::Length(length) => bail!(Graph, "a period must be positive, not {length}"),
    };
    let angle = multiply(&turns, &Expr::literal(TAU)?)?;
    let side = |function| cast(&float_function(&angle, function)?, DType::Float32);
    stack(&[&side(FloatFunction::Sin)?, &side(FloatFunction::Cos)?], -1)
}

/// How much of its `unit` has gone by at each timestamp.
fn share_of(unit: CalendarUnit, clock: &Expr) -> Result<Expr> {
    let elapsed = time_into(clock, unit)?;
    let months = match unit {
        CalendarUnit::Month => 1,
        CalendarUnit::Quarter => 3,
        CalendarUnit::Year => 12,
        _ => return divide(&elapsed, &Expr::literal(unit.length())?),
    };
    // The calendar repeats every 400 years. Measuring in 1970 to 2369 leaves room for a next year.
    let start = microseconds(&earlier_by(clock, &elapsed)?)?;
    let start = modulo(&start, &Expr::literal(146_097 * crate::timestamp::DAY)?)?;
    let end = add_months(&cast(&start, DType::Timestamp)?, &Expr::literal(months)?)?;
    divide(&elapsed, &subtract(&microseconds(&end)?, &start)?)
}
