//! Timestamps as amounts of time: since the epoch, between two, or added to one.

use serde::Deserialize;

use super::timestamps;
use crate::ops::elementwise::promote;
use crate::ops::math::{
    Binary, Comparison, Connective, Overflow, Unary, binary, cast, choose, compare, difference,
    divide, logic, multiply, require, unary,
};
use crate::timestamp::{DAY, SECOND};
use crate::{DType, Expr, Result, Value, bail};

/// A fixed length of time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum TimeUnit {
    #[serde(alias = "ns")]
    Nanoseconds,
    #[serde(alias = "us")]
    Microseconds,
    #[serde(alias = "ms")]
    Milliseconds,
    #[serde(alias = "s")]
    Seconds,
    Minutes,
    Hours,
    /// 24 hours each.
    Days,
    Weeks,
}

impl TimeUnit {
    /// So many microseconds, over so many parts.
    fn length(self) -> (i64, i64) {
        match self {
            Self::Nanoseconds => (1, 1000),
            Self::Microseconds => (1, 1),
            Self::Milliseconds => (1000, 1),
            Self::Seconds => (SECOND, 1),
            Self::Minutes => (60 * SECOND, 1),
            Self::Hours => (3600 * SECOND, 1),
            Self::Days => (DAY, 1),
            Self::Weeks => (7 * DAY, 1),
        }
    }
}

/// The whole `unit`s from the start of 1970 in UTC to each timestamp, rounded down.
pub fn to_epoch(x: &Expr, unit: TimeUnit) -> Result<Expr> {
    let (length, parts) = unit.length();
    rescale(&microseconds(x)?, parts, length)
}

/// The timestamp so many `unit`s after the start of 1970 in UTC. NaN gives null, and a date
/// outside the years 1 to 9999 is an error, since the unit is then likely to be wrong.
pub fn from_epoch(x: &Expr, unit: TimeUnit) -> Result<Expr> {
    let x = &durations(x)?;
    let ((length, parts), range) = (unit.length(), DType::Timestamp.integer_range());
    let bound = |at: &i64| Expr::literal(*at as f64 * parts as f64 / length as f64);
    let from_first = compare(x, Comparison::GreaterEqual, &bound(range.start())?)?;
    let to_last = compare(x, Comparison::Less, &bound(range.end())?)?;
    let unit_name = format!("{unit:?}").to_lowercase();
    let message = format!("as {unit_name}, this is outside the years 1 to 9999; check the unit");
    let x = require(x, &logic(&from_first, Connective::And, &to_last)?, message)?;
    cast(&whole_microseconds(&x, unit)?, DType::Timestamp)
}

/// The `unit`s from `start` to `end`, as a `float64` with any fraction.
pub fn time_between(start: &Expr, end: &Expr, unit: TimeUnit) -> Result<Expr> {
    let (length, parts) = unit.length();
    let elapsed = difference(&microseconds(end)?, &microseconds(start)?)?;
    divide(&elapsed, &Expr::literal(length as f64 / parts as f64)?)
}

/// [`binary`], where `a` or `b` is a timestamp. Durations are seconds.
pub(crate) fn arithmetic(a: &Expr, function: Binary, b: &Expr) -> Result<Expr> {
    let (x, y) = match (function, a.dtype().is_numeric(), b.dtype().is_numeric()) {
        (Binary::Subtract | Binary::Difference, false, false) => {
            let [a, b] = promote([a, b])?;
            return time_between(&b, &a, TimeUnit::Seconds);
        }
        (Binary::Minimum | Binary::Maximum, false, false) => {
            let [a, b] = promote([a, b])?;
            (microseconds(&a)?, microseconds(&b)?)
        }
        (Binary::Add, true, false) => return arithmetic(b, function, a),
        (Binary::Add | Binary::Subtract, false, true) => {
            (microseconds(a)?, whole_microseconds(&durations(b)?, TimeUnit::Seconds)?)
        }
        _ => bail!(
            Graph,
            "cannot {} {} and {}: timestamps can be subtracted from each other, or have seconds \
             added; to_epoch makes a number of one",
            format!("{function:?}").to_lowercase(),
            a.dtype(),
            b.dtype()
        ),
    };
    cast(&binary(&x, function, &y, Overflow::Fail)?, DType::Timestamp)
}

/// `x` as it is, or as microseconds if it is a timestamp, for a result that has no unit.
pub(crate) fn as_number(x: &Expr) -> Result<Expr> {
    if x.dtype() == DType::Timestamp { microseconds(x) } else { Ok(x.clone()) }
}

pub(super) fn microseconds(x: &Expr) -> Result<Expr> {
    cast(&timestamps(x)?, DType::Int64)
}

/// Numbers as `int64`, or as `float64` with null for NaN.
fn durations(x: &Expr) -> Result<Expr> {
    match x.dtype() {
        dtype if dtype.is_integer() => cast(x, DType::Int64),
        dtype if dtype.is_float() => {
            let is_nan = unary(x, Unary::IsNan, Overflow::Fail)?;
            choose(&is_nan, &Expr::literal(Value::Null)?, &cast(x, DType::Float64)?)
        }
        dtype => bail!(Graph, "an amount of time is a number, not {dtype}"),
    }
}

fn whole_microseconds(amount: &Expr, unit: TimeUnit) -> Result<Expr> {
    let (length, parts) = unit.length();
    if amount.dtype().is_integer() {
        return rescale(amount, length, parts);
    }
    let scaled = multiply(amount, &Expr::literal(length as f64 / parts as f64)?)?;
    cast(&unary(&scaled, Unary::Round, Overflow::Fail)?, DType::Int64)
}

/// Integers `times` one number `over` another, rounded down. One of the two is 1.
fn rescale(x: &Expr, times: i64, over: i64) -> Result<Expr> {
    match (times, over) {
        (1, 1) => Ok(x.clone()),
        (_, 1) => multiply(x, &Expr::literal(times)?),
        _ => binary(x, Binary::FloorDivide, &Expr::literal(over)?, Overflow::Fail),
    }
}
