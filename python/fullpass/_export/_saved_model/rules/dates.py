"""Timestamps on the calendar."""

from __future__ import annotations

import tensorflow as tf

from fullpass._export._calendar import DAY, SECOND
from fullpass._export._saved_model.calendar import Civil, Zone, first_day, is_off_the_calendar
from fullpass._export._saved_model.column import Column, Tensor
from fullpass._export._saved_model.step import RULES, Elementwise, Step
from fullpass._export._saved_model.vectors import outside

AMBIGUOUS = 'the clocks show a time twice or never; pass ambiguous="earlier" or "later"'
_OFF_THE_CALENDAR = "a date is outside the years -9999 to 9999"
_PARTS_OF_ANY_NUMBER = ("microsecond", "second", "minute", "hour", "weekday")


def on_calendar(each: Elementwise, clock: Tensor) -> Tensor:
    return each.guard(clock, is_off_the_calendar(clock), _OFF_THE_CALENDAR)


@RULES.rule("datetime_part")
def datetime_part(step: Step) -> Column:
    each, part = Elementwise(step), step.params["part"]
    clock = each.values[0] if part in _PARTS_OF_ANY_NUMBER else on_calendar(each, each.values[0])
    return each.result(Civil(clock).part(part))


@RULES.rule("add_months")
def add_months(step: Step) -> Column:
    each = Elementwise(step)
    civil, months = Civil(on_calendar(each, each.values[0])), each.values[1]
    months = civil.months + each.guard(
        months, outside(months, -240_000, 240_000), _OFF_THE_CALENDAR
    )
    day = tf.minimum(first_day(months) + civil.part("day"), first_day(months + 1)) - 1
    return each.result(on_calendar(each, day * DAY + civil.clock % DAY))


@RULES.rule("convert_zone")
def convert_zone(step: Step) -> Column:
    each, zone, direction = Elementwise(step), Zone(step.params["zone"]), step.params["direction"]
    (x,) = each.values
    if direction == "to_clock":
        return each.result(x + zone.offset_at(x) * SECOND)
    instants, is_ambiguous = zone.instants_of(on_calendar(each, x), direction["from_clock"])
    return each.result(each.guard(instants, is_ambiguous, AMBIGUOUS))
