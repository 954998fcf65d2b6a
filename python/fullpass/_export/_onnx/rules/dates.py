"""The calendar, in integers. Months and days are counted from the start of 1970."""

from __future__ import annotations

import numpy as np

from fullpass._export._calendar import CYCLE_DAYS, CYCLE_MONTHS, DAY, MONTH_STARTS, SECOND
from fullpass._export._onnx.step import RULES, Step
from fullpass._export._onnx.tensor import Tensor, tensor, where
from fullpass._export._onnx.value import Value

# The length of each part of a clock, and how many it counts to.
_CLOCK = {
    "hour": (3600 * SECOND, 24),
    "minute": (60 * SECOND, 60),
    "second": (SECOND, 60),
    "microsecond": (1, SECOND),
}


def _first_day(month: Tensor) -> Tensor:
    within_cycle = tensor(MONTH_STARTS, np.int64).take(month % CYCLE_MONTHS)
    return month // CYCLE_MONTHS * CYCLE_DAYS + within_cycle


def _month(day: Tensor) -> Tensor:
    """No month starts half a month from where their mean length would put it."""
    this_or_next = (day + 15) * CYCLE_MONTHS // CYCLE_DAYS
    return this_or_next - (_first_day(this_or_next) > day).cast(np.int64)


@RULES.rule("datetime_part")
def datetime_part(step: Step, x: Value) -> Value:
    part = step.params["part"]
    if part in _CLOCK:
        length, count = _CLOCK[part]
        return step.each(x.data % (length * count) / length)
    day = x.data // DAY
    # 1970 began on a Thursday, and an ISO week is in the year of its Thursday.
    past_monday = (day + 3) % 7
    if part in ("week", "iso_year"):
        day = day - past_monday + 3
    month = _month(day)
    january = month - month % 12
    year, past_new_year = month // 12 + 1970, day - _first_day(january)
    parts = {
        "year": year,
        "iso_year": year,
        "quarter": month % 12 / 3 + 1,
        "month": month % 12 + 1,
        "day": day - _first_day(month) + 1,
        "weekday": past_monday + 1,
        "day_of_year": past_new_year + 1,
        "week": past_new_year / 7 + 1,
        "days_in_month": _first_day(month + 1) - _first_day(month),
        "days_in_year": _first_day(january + 12) - _first_day(january),
    }
    return step.each(parts[part])


@RULES.rule("add_months")
def add_months(step: Step, x: Value, months: Value) -> Value:
    day = x.data // DAY
    month = _month(day)
    target = month + months.data
    same_day = _first_day(target) + (day - _first_day(month))
    last_day = _first_day(target + 1) - 1
    moved = where(same_day > last_day, last_day, same_day) * DAY + x.data % DAY
    year = target // 12 + 1970
    is_off = (year < -9999) | (year > 9999)
    return step.each(step.check_each(moved, is_off, "the date is off the calendar"))
