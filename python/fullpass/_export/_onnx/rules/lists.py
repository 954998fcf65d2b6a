"""Cutting, padding, joining and repeating lists."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from fullpass._export._onnx.step import NESTED_LISTS, RULES, Step
from fullpass._export._onnx.tensor import (
    clip,
    concat,
    counting,
    either,
    replacing,
    where,
)
from fullpass._export._onnx.value import Value, each_row, width_for


@RULES.rule("resize")
def resize(step: Step, x: Value, _size: Value, fill: Value | None = None) -> Value:
    axis, size = step.params["axis"], step.constant(1)
    if None in x.dims[axis + 1 :] and size > (x.dims[axis] or 0):
        step.refuse(NESTED_LISTS)
    lengths, result = x.lengths_along(axis), x.with_size(axis, size)
    data, nulls = result.data, result.nulls
    if step.params["if_longer"] == "fail":
        data = step.check(data, lengths > size, f"expected at most {size} values", None)
    is_added = result.positions(axis) >= each_row(lengths, x.rank)
    if fill is None:
        data = step.check(data, lengths < size, f"expected at least {size} values", x.absent)
        added_nulls = x.absent and is_added
    else:
        data = where(is_added, each_row(fill.data, x.rank), data)
        added_nulls = fill.nulls and is_added & each_row(fill.nulls, x.rank)
    nulls = either(nulls and nulls & ~is_added, added_nulls and result.full(added_nulls))
    return replace(result, data=data, nulls=nulls)


@RULES.rule("slice")
def slice_(step: Step, x: Value, start: Value, stop: Value) -> Value:
    axis, stride = step.params["axis"], step.params["step"]
    size = x.dims[axis]
    if size is not None and step.dims[axis] is not None:
        taken = range(size)[step.constant(1) : step.constant(2) : stride]
        return x.moved(lambda part: part.take(taken, axis + 1))
    lengths, lowest = x.lengths_along(axis), -int(stride < 0)
    first, end = (
        clip(where(at < 0, at + lengths, at), lowest, lengths + lowest)
        for at in (start.data, stop.data)
    )
    distance = end - first if stride > 0 else first - end
    counts = where(distance > 0, (distance - 1) / abs(stride) + 1, 0)
    counts = replacing(either(start.nulls, stop.nulls), 0, counts)
    steps = counting(width_for(counts))
    at = where(steps < each_row(counts, 1), each_row(first, 1) + steps * stride, 0)
    return x.picking(axis, at, counts)


@RULES.rule("concat")
def concat_(step: Step, *parts: Value) -> Value:
    axis = step.params["axis"]
    others = {(*part.dims[:axis], *part.dims[axis + 1 :]) for part in parts}
    is_ragged_below = None in step.dims[axis + 1 :]
    if len(others) > 1 or (is_ragged_below and len({part.lengths for part in parts}) > 1):
        step.refuse(NESTED_LISTS)
    nulls = None
    if any(part.nulls for part in parts):
        nulls = concat([part.nulls or part.full(None) for part in parts], axis + 1)
    joined = Value(concat([part.data for part in parts], axis + 1), step.dims, nulls)
    if step.dims[axis] is not None:
        return replace(joined, lengths=step.lengths)
    return joined.keeping(axis, concat([part.is_within(axis) for part in parts], 1))


@RULES.rule("repeat", limits="Counts that come from the data, other than a mask of the first axis")
def repeat(step: Step, x: Value, counts: Value) -> Value:
    axis, source = step.params["axis"], step.node.inputs[1]
    size = x.dims[axis]
    if source.kind == "constant" and size is not None and step.dims[axis] is not None:
        taken = np.repeat(np.arange(size), source.array())
        return x.moved(lambda part: part.take(taken, axis + 1))
    if source.kind == "constant" and not counts.dims:
        times = int(source.array())
        lengths = x.lengths_along(axis) * times
        at = counting(width_for(lengths)) / max(times, 1)
        return x.picking(axis, at.unsqueeze(0), lengths)
    is_mask = source.name == "cast" and source.inputs[0].type.dtype == "bool"
    if not is_mask or counts.rank != 1 or 0 in x.dims:
        step.refuse(
            "ONNX cannot repeat items a varying number of times; use constant counts, or a mask "
            "of the first axis"
        )
    is_kept = replacing(counts.gaps, False, counts.data > 0)
    kept = x.keeping(0, is_kept)
    problem = "the mask and the list have different lengths"
    differ = ~x.lengths_along(0).equals(counts.lengths_along(0))
    return replace(kept, lengths=step.check(kept.lengths_along(0), differ, problem, None))
