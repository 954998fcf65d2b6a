//! The numbers on a calendar and a clock.

use jiff::civil::DateTime;
use serde::{Deserialize, Serialize};

use super::check_timestamps;
use super::convert_zone::to_clock;
use crate::graph::{Kernel, Node, Operator, kernel, operands};
use crate::ops::elementwise::{self, map, try_each};
use crate::timestamp::{DAY, SECOND, to_civil};
use crate::{DType, Expr, Result, Type};

/// One number of a date or a time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum DatetimePart {
    Year,
    Quarter,
    Month,
    Day,
    Hour,
    Minute,
    Second,
    Microsecond,
    /// From 1 for Monday to 7 for Sunday, as in ISO 8601.
    Weekday,
    DayOfYear,
    /// The ISO 8601 week, from 1 to 53.
    Week,
    /// The year that the ISO week belongs to.
    IsoYear,
    DaysInMonth,
    DaysInYear,
}

/// A `part` of each timestamp as an `int64`, as it reads in `time_zone` or else in UTC.
pub fn datetime_part(x: &Expr, part: DatetimePart, time_zone: Option<&str>) -> Result<Expr> {
    use DatetimePart::*;
    let values = elementwise::apply(Extract { part }, &[&to_clock(x, time_zone)?])?;
    let (min, max) = match part {
        Quarter => (1, 4),
        Month => (1, 12),
        Day => (1, 31),
        Hour => (0, 23),
        Minute | Second => (0, 59),
        Weekday => (1, 7),
        DayOfYear => (1, 366),
        Week => (1, 53),
        Year | IsoYear | Microsecond | DaysInMonth | DaysInYear => return Ok(values),
    };
    Ok(values.with_ids(&Expr::literal(min)?, &Expr::literal(max)?))
}

#[derive(Debug, Serialize, Deserialize)]
struct Extract {
    part: DatetimePart,
}

#[typetag::serde(name = "datetime_part")]
impl Operator for Extract {
    fn output_type(&self, inputs: &[Node]) -> Result<Type> {
        let [x] = operands(inputs)?;
        check_timestamps(x).map(|()| x.ty().with_dtype(DType::Int64))
    }

    fn kernel(&self, _: &[Node], _: &Type) -> Result<Kernel> {
        use DatetimePart::*;
        match self.part {
            Hour => of_clock(|at| at.div_euclid(3600 * SECOND).rem_euclid(24)),
            Minute => of_clock(|at| at.div_euclid(60 * SECOND).rem_euclid(60)),
            Second => of_clock(|at| at.div_euclid(SECOND).rem_euclid(60)),
            Microsecond => of_clock(|at| at.rem_euclid(SECOND)),
            // 1970 began on a Thursday.
            Weekday => of_clock(|at| (at.div_euclid(DAY) + 3).rem_euclid(7) + 1),
            Year => of_calendar(DateTime::year),
            Quarter => of_calendar(|civil| (civil.month() + 2) / 3),
            Month => of_calendar(DateTime::month),
            Day => of_calendar(DateTime::day),
            DayOfYear => of_calendar(DateTime::day_of_year),
            Week => of_calendar(|civil| civil.iso_week_date().week()),
            IsoYear => of_calendar(|civil| civil.iso_week_date().year()),
            DaysInMonth => of_calendar(DateTime::days_in_month),
            DaysInYear => of_calendar(DateTime::days_in_year),
        }
    }
}

fn of_clock(part: impl Fn(i64) -> i64 + Send + Sync + 'static) -> Result<Kernel> {
    kernel(move |x, out| map(x, out, &part))
}

fn of_calendar<N: Into<i64>>(
    part: impl Fn(DateTime) -> N + Send + Sync + 'static,
) -> Result<Kernel> {
    kernel(move |x, out| {
        let instants = x[0].slice();
        try_each::<i64>(x, out, |index| Ok(part(to_civil(instants[index])?).into()))
    })
}
