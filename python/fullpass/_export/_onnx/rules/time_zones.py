"""Time zones, as tables of the moments at which their clocks change, from the engine's database."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from fullpass._export._calendar import CYCLE_SECONDS, SECOND, SETTLED, zone_table
from fullpass._export._onnx.rules.searching import count_not_above
from fullpass._export._onnx.step import RULES, Step
from fullpass._export._onnx.tensor import Tensor, tensor, where
from fullpass._export._onnx.value import Value

_SETTLED, _CYCLE = SETTLED * SECOND, CYCLE_SECONDS * SECOND


@RULES.rule("convert_zone")
def convert_zone(step: Step, x: Value) -> Value:
    changes, offsets = (seconds * SECOND for seconds in zone_table(step.params["zone"]))
    folded = where(x.data > _SETTLED, (x.data - _SETTLED) % _CYCLE + _SETTLED, x.data)

    def offset(edges: NDArray[np.int64]) -> Tensor:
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
