"""Time zones, as tables of the moments at which their clocks change.

The tables are measured from the engine, so they hold its time zone database and no other.
"""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

import fullpass as fp
from fullpass.export._onnx.rules.dates import CYCLE_DAYS, DAY, SECOND
from fullpass.export._onnx.rules.searching import count_not_above
from fullpass.export._onnx.step import RULES, Step
from fullpass.export._onnx.tensor import Tensor, tensor, where
from fullpass.export._onnx.value import Value

Integers = NDArray[np.int64]

# No clock changed before the first, and from the second on they repeat with the calendar.
_FIRST, _SETTLED = np.array(["1800", "2100"], "M8[us]").astype(np.int64).tolist()
_CYCLE = CYCLE_DAYS * DAY
_WEEK = 7 * DAY


@RULES.rule("convert_zone")
def convert_zone(step: Step, x: Value) -> Value:
    changes, offsets = _changes(step.params["zone"])
    folded = where(x.data > _SETTLED, (x.data - _SETTLED) % _CYCLE + _SETTLED, x.data)

    def offset(edges: Integers) -> Tensor:
        return tensor(offsets, np.int64).take(count_not_above(edges, folded))

    if step.params["direction"] == "to_clock":
        return step.each(x.data + offset(changes))
    # At each change, the clock times between these two are shown twice or never.
    by_old_clock, by_new_clock = changes + offsets[:-1], changes + offsets[1:]
    earlier, later = offset(by_old_clock), offset(by_new_clock)
    ambiguous = step.params["direction"]["from_clock"]
    if ambiguous == "before_change":
        return step.each(x.data - offset(np.maximum(by_old_clock, by_new_clock)))
    if ambiguous == "error":
        problem = "the clocks show a time twice or never"
        return step.each(step.check_each(x.data - earlier, ~earlier.equals(later), problem))
    return step.each(x.data - (earlier if ambiguous == "earlier" else later))


@cache
def _changes(zone: str) -> tuple[Integers, Integers]:
    """The instants of change, and the offset from UTC before the first and after each."""

    def time_into_week(inputs: Mapping[str, Any]) -> dict[str, Any]:
        at, total = fp.from_epoch(inputs["at"], "microseconds"), fp.constant(0)
        for part, count in {"weekday": 7, "hour": 24, "minute": 60, "second": 60}.items():
            total = fp.datetime_part(at, part, time_zone=zone) + total * count
        return {"shown": total * SECOND}

    clock = fp.analyze(time_into_week, [{"at": [0, 0]}, {"at": [0]}])

    def offsets_at(instants: Integers) -> Integers:
        shown = np.array(clock.transform_row({"at": instants.tolist()})["shown"], np.int64)
        # 1970 began on weekday 4, and no offset is as long as half a week.
        offsets: Integers = (shown - 4 * DAY - instants + _WEEK // 2) % _WEEK - _WEEK // 2
        return offsets

    # No zone's clocks change twice in a day.
    days = np.arange(_FIRST, _SETTLED + _CYCLE + _WEEK, DAY)
    daily = offsets_at(days)
    (changed,) = np.nonzero(np.diff(daily))
    before, after = days[changed], days[changed + 1]
    while (after - before > SECOND).any():
        middle = (before + after) // (2 * SECOND) * SECOND
        is_before = offsets_at(middle) == daily[changed]
        before, after = np.where(is_before, middle, before), np.where(is_before, after, middle)
    return after, daily[[0, *(changed + 1)]]
