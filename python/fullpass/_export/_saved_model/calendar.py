"""The Gregorian calendar and the clocks of a time zone, in integer arithmetic."""

from __future__ import annotations

from functools import cached_property

import numpy as np
import tensorflow as tf

from fullpass._export._calendar import (
    CYCLE_DAYS,
    CYCLE_MONTHS,
    CYCLE_SECONDS,
    DAY,
    MONTH_STARTS,
    SECOND,
    SETTLED,
    zone_table,
)
from fullpass._export._saved_model.column import Tensor
from fullpass._export._saved_model.vectors import outside, search

MONTHS = "January February March April May June July August September October November December"
WEEKDAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday"


def first_day(months: Tensor) -> Tensor:
    return months // CYCLE_MONTHS * CYCLE_DAYS + tf.gather(MONTH_STARTS, months % CYCLE_MONTHS)


def is_off_the_calendar(clock: Tensor) -> Tensor:
    first, past = (int(np.datetime64(year, "us").astype(np.int64)) for year in ("-9999", "10000"))
    return outside(clock, first, past - 1)


class Civil:
    """What a calendar and a clock in UTC show. Each part is named as `datetime_part` names it."""

    def __init__(self, clock: Tensor) -> None:
        self.clock = clock

    @cached_property
    def days(self) -> Tensor:
        return self.clock // DAY

    @cached_property
    def months(self) -> Tensor:
        within = search(tf.constant(MONTH_STARTS), self.days % CYCLE_DAYS, "right") - 1
        return self.days // CYCLE_DAYS * CYCLE_MONTHS + within

    @cached_property
    def _thursday(self) -> Civil:
        """An ISO week belongs to the year that has its Thursday."""
        return Civil((self.days + 4 - self.part("weekday")) * DAY)

    def part(self, name: str) -> Tensor:
        match name:
            case "microsecond":
                return self.clock % SECOND
            case "second":
                return self.clock // SECOND % 60
            case "minute":
                return self.clock // (60 * SECOND) % 60
            case "hour":
                return self.clock // (3600 * SECOND) % 24
            case "weekday":
                return (self.days + 3) % 7 + 1
            case "day":
                return self.days - first_day(self.months) + 1
            case "day_of_year":
                return self.days - first_day(self.months // 12 * 12) + 1
            case "week":
                return (self._thursday.part("day_of_year") + 6) // 7
            case "month":
                return self.months % 12 + 1
            case "quarter":
                return self.months % 12 // 3 + 1
            case "year":
                return self.months // 12 + 1970
            case "iso_year":
                return self._thursday.part("year")
            case "days_in_month":
                return first_day(self.months + 1) - first_day(self.months)
            case "days_in_year":
                january = self.months // 12 * 12
                return first_day(january + 12) - first_day(january)
        raise KeyError(name)


class Zone:
    """A copy of one zone of the engine's own database."""

    def __init__(self, name: str) -> None:
        self._times, self._offsets = zone_table(name)

    def offset_at(self, instants: Tensor) -> Tensor:
        """The seconds by which its clocks are ahead of UTC."""
        changes = search(tf.constant(self._times), _in_table(instants), "right")
        return tf.gather(self._offsets, changes)

    def instants_of(self, clock: Tensor, ambiguous: str) -> tuple[Tensor, Tensor]:
        """When its clocks show `clock`, and where that is twice or never and so is an error."""
        before, after, seconds = self._offsets[:-1], self._offsets[1:], _in_table(clock)
        least, most = np.minimum(before, after), np.maximum(before, after)
        changes = search(tf.constant(self._times + least), seconds, "right")
        ends = np.insert(self._times + most, 0, np.iinfo(np.int64).min)
        is_ambiguous = seconds < tf.gather(ends, changes)
        chosen = np.insert({"earlier": most, "later": least}.get(ambiguous, before), 0, 0)
        offset = tf.where(
            is_ambiguous, tf.gather(chosen, changes), tf.gather(self._offsets, changes)
        )
        return clock - offset * SECOND, is_ambiguous & (ambiguous == "error")


def _in_table(microseconds: Tensor) -> Tensor:
    seconds = microseconds // SECOND
    return tf.where(seconds < SETTLED, seconds, SETTLED + (seconds - SETTLED) % CYCLE_SECONDS)
