//! The clocks of a place, from the time zone database that is built in.

use jiff::Timestamp;
use jiff::tz::{AmbiguousOffset, Offset, TimeZone};
use serde::{Deserialize, Serialize};

use crate::timestamp::{SECOND, to_civil};
use crate::{Result, bail, nearest_name};

/// What to make of a clock time that a change of clocks repeats or skips.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Ambiguous {
    /// Refuse it.
    #[default]
    Error,
    /// The earlier of the two instants that it could mean.
    Earlier,
    /// The later of them.
    Later,
    /// Read it by the clock before the change: the earlier if repeated, the later if skipped.
    BeforeChange,
}

#[derive(Clone)]
pub(super) struct Zone(pub TimeZone);

impl Zone {
    /// The zone of this name, or UTC.
    pub fn named(name: Option<&str>) -> Result<Self> {
        let Some(name) = name else { return Ok(Self(TimeZone::UTC)) };
        match TimeZone::get(name) {
            Ok(zone) if !zone.is_unknown() => Ok(Self(zone)),
            _ => {
                let known: Vec<_> = jiff::tz::db().available().collect();
                let nearest = nearest_name(name, known.iter().map(|known| known.as_str()));
                let example = nearest.unwrap_or("Europe/Paris");
                bail!(Graph, "no time zone is named '{name}'; give a name such as '{example}'")
            }
        }
    }

    /// The timestamp at which a clock in UTC shows what a clock here shows at `instant`.
    #[inline]
    pub fn clock_at(&self, instant: i64) -> i64 {
        // The library's instants stop a day short of its calendar.
        let nearest = if instant < 0 { Timestamp::MIN } else { Timestamp::MAX };
        let second = Timestamp::from_second(instant.div_euclid(SECOND)).unwrap_or(nearest);
        instant.saturating_add(microseconds(self.0.to_offset(second)))
    }

    /// The inverse of [`clock_at`](Self::clock_at).
    pub fn instant_of(&self, clock: i64, ambiguous: Ambiguous) -> Result<i64> {
        let civil = to_civil(clock)?;
        let (before, after, how_often) = match self.0.to_ambiguous_timestamp(civil).offset() {
            AmbiguousOffset::Unambiguous { offset } => return Ok(clock - microseconds(offset)),
            AmbiguousOffset::Gap { before, after } => (before, after, "never"),
            AmbiguousOffset::Fold { before, after } => (before, after, "twice"),
        };
        let offset = match ambiguous {
            Ambiguous::Earlier => before.max(after),
            Ambiguous::Later => before.min(after),
            Ambiguous::BeforeChange => before,
            Ambiguous::Error => bail!(
                Data,
                "the clocks of {} {how_often} show {civil}, as they change then; pass \
                 ambiguous=\"earlier\" or \"later\"",
                self.0.iana_name().unwrap_or_default()
            ),
        };
        Ok(clock - microseconds(offset))
    }
}

pub(super) fn microseconds(offset: Offset) -> i64 {
    i64::from(offset.seconds()) * SECOND
}
