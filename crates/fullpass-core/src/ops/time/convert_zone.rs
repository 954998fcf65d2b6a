//! From an instant to what the clocks of a time zone show, and back.

use serde::{Deserialize, Serialize};

use super::zone::{Ambiguous, Zone};
use super::{check_timestamps, timestamps};
use crate::graph::{Kernel, Node, Operator, kernel, operands};
use crate::ops::elementwise::{self, map, try_each};
use crate::{Expr, Result, Type};

/// The instant at which the clocks of `time_zone` show what `x` shows in UTC. It corrects local
/// times that were stored with no zone, and so were taken for UTC.
pub fn assume_time_zone(x: &Expr, time_zone: &str, ambiguous: Ambiguous) -> Result<Expr> {
    convert(x, Some(time_zone), Direction::FromClock(ambiguous))
}

/// The timestamp that shows in UTC what `x` shows in `time_zone`.
pub(super) fn to_clock(x: &Expr, time_zone: Option<&str>) -> Result<Expr> {
    convert(x, time_zone, Direction::ToClock)
}

/// The inverse of [`to_clock`] for a computed time, which must not fail where the clocks change.
pub(super) fn from_clock(clock: &Expr, time_zone: Option<&str>) -> Result<Expr> {
    convert(clock, time_zone, Direction::FromClock(Ambiguous::BeforeChange))
}

fn convert(x: &Expr, time_zone: Option<&str>, direction: Direction) -> Result<Expr> {
    let x = timestamps(x)?;
    match time_zone {
        None | Some("UTC") => Ok(x),
        Some(zone) => elementwise::apply(ConvertZone { zone: zone.to_owned(), direction }, &[&x]),
    }
}

#[derive(Debug, Serialize, Deserialize)]
struct ConvertZone {
    zone: String,
    direction: Direction,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Direction {
    ToClock,
    FromClock(Ambiguous),
}

#[typetag::serde(name = "convert_zone")]
impl Operator for ConvertZone {
    fn output_type(&self, inputs: &[Node]) -> Result<Type> {
        let [x] = operands(inputs)?;
        Zone::named(Some(&self.zone))?;
        check_timestamps(x).map(|()| x.ty().clone())
    }

    fn kernel(&self, _: &[Node], _: &Type) -> Result<Kernel> {
        let zone = Zone::named(Some(&self.zone))?;
        match self.direction {
            Direction::ToClock => kernel(move |x, out| map(x, out, |at| zone.clock_at(at))),
            Direction::FromClock(ambiguous) => kernel(move |x, out| {
                try_each(x, out, |index| zone.instant_of(x[0].slice()[index], ambiguous))
            }),
        }
    }
}
