"""Taking items from given positions, and putting them there."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from fullpass._export._onnx.rules.integers import overflows
from fullpass._export._onnx.step import NESTED_LISTS, RULES, Step
from fullpass._export._onnx.tensor import Tensor, either, replacing, tensor, where
from fullpass._export._onnx.value import Value, each_row

_STRAY = "a position is out of range"


@RULES.rule("gather")
def gather(step: Step, x: Value, indices: Value) -> Value:
    axis, shared = step.params["axis"], step.params["batch_dims"]
    x_node, index_node = step.node.inputs
    is_ragged_below = None in x.dims[axis + 1 :]
    if x.dims[:shared] != indices.dims[:shared] or (is_ragged_below and indices.nulls):
        step.refuse(NESTED_LISTS)
    is_known = index_node.kind == "constant" and not (indices.nulls or indices.lengths)
    if is_known and x.dims[axis] is not None and shared == 0:
        return x.moved(lambda part: part.take(index_node.array(), axis + 1))

    size = each_row(x.lengths_along(axis), indices.rank)
    at = indices.data
    if step.params["from_end"]:
        at = where(at < 0, at + size, at)
    is_null = either(indices.nulls, x.absent and each_row(x.absent, indices.rank))
    is_stray = (at < 0) | (at >= size)
    skipped = either(is_null, indices.padding)
    if x.lengths and None in x.dims[:axis]:
        # In a row with no lists to pick from, no position is wrong.
        skipped = either(skipped, each_row(x.lengths.equals(0), indices.rank))
    at = step.check(where(is_stray, 0, at), is_stray, _STRAY, skipped)
    if x.dims[axis] == 0:
        x = x.with_size(axis, 1)

    if x_node.kind == "constant" and axis == 0:
        picked = x.moved(lambda table: table.take(0).take(at))
    else:
        picked = _from_each_row(x, at.expand(step.batch, [1] * indices.rank), axis, shared)
    nulls = picked.nulls
    if is_null is not None:
        below = range(axis - shared + indices.rank + 1, len(step.dims) + 1)
        nulls = picked.full(either(nulls, is_null.unsqueeze(*range(shared + 1, axis + 1), *below)))
    own = None if x.dims[axis] is None else x.lengths
    lengths = step.same_lengths(
        *(side and side.expand(step.batch) for side in (indices.lengths, own))
    )
    return replace(picked, nulls=nulls, lengths=lengths)


def _from_each_row(x: Value, at: Tensor, axis: int, shared: int) -> Value:
    """GatherElements wants a position for every element, so `at` is stretched to them all."""
    flat = at.merged_from(shared + 1)
    flat = flat.unsqueeze(*range(shared + 1, axis + 1), *range(axis + 2, x.rank + 1))

    def pick(part: Tensor) -> Tensor:
        part = part.expand(at.size(0), [1] * x.rank)
        above, below = part.shape(0, axis + 1), part.shape(axis + 2)
        picked = part.take_along(flat.expand(above, [1], below), axis + 1)
        return picked.reshape(above, at.shape(shared + 1), below)

    return x.moved(pick)


@RULES.rule("check_positions")
def check_positions(step: Step, indices: Value, values: Value, size: Value | None = None) -> Value:
    at = indices.data
    is_stray = replacing(indices.nulls, True, (at < 0) | (at >= size.data) if size else at < 0)
    lengths = step.same_lengths(indices.lengths, values.lengths_along(0))
    return replace(indices, data=step.check(at, is_stray, _STRAY, indices.padding), lengths=lengths)


@RULES.rule("scatter")
def scatter(step: Step, values: Value, indices: Value, _size: Value, fill: Value) -> Value:
    size, last = step.constant(2), values.rank - 1
    if values.dims[:-1] != indices.dims[:-1] or 0 in values.dims:
        step.refuse(NESTED_LISTS)
    is_stray = (indices.data < 0) | (indices.data >= size)
    # What is skipped goes to one more place, which is then cut off.
    at = replacing(either(is_stray, indices.gaps), size, indices.data)
    at = step.check(at, is_stray, _STRAY, indices.gaps)
    axis = last if None not in values.dims[:-1] else values.dims.index(None)
    differ = ~values.lengths_along(axis).equals(indices.lengths_along(axis))
    at = step.check(at, differ, "the values and their positions differ in length", None)
    blank = fill.moved(lambda part: each_row(part, values.rank))
    return (_added if step.params["if_repeated"] == "add" else _placed)(step, values, at, blank)


def _scattered(step: Step, start: Tensor, at: Tensor, updates: Tensor, reduction: str) -> Tensor:
    size = step.constant(2)
    operands = (start.expand(at.shape(0, -1), [size + 1]), at, updates.expand(at.shape()))
    attributes = {"axis": -1, "reduction": reduction}
    return Tensor("ScatterElements", start.dtype, operands, attributes).first([size], -1)


def _added(step: Step, values: Value, at: Tensor, blank: Value) -> Value:
    terms = replacing(values.nulls, 0, values.data)
    totals = _scattered(step, blank.data, at, terms, "add")
    result = Value(totals, step.dims, None, values.lengths if None in step.dims else None)
    if totals.dtype == np.int64:
        estimate = _scattered(step, blank.data.cast(np.float64), at, terms.cast(np.float64), "add")
        fails = overflows(step.dtype, totals, estimate)
        totals = step.check(totals, fails, "a sum overflows", result.padding)
    return replace(result, data=totals, nulls=blank.nulls and result.full(blank.nulls))


def _placed(step: Step, values: Value, at: Tensor, blank: Value) -> Value:
    """Each place takes the latest value that is given it."""
    latest = _scattered(step, tensor(-1, np.int64), at, values.positions(values.rank - 1), "max")
    if step.params["if_repeated"] == "fail":
        counts = _scattered(step, tensor(0, np.int64), at, tensor(1, np.int64), "add")
        latest = step.check(latest, counts > 1, "a position is given more than one value", None)
    placed, is_blank = values.moved(lambda part: part.take_along(latest, -1)), latest < 0
    of_values = placed.nulls and placed.nulls & ~is_blank
    nulls = either(of_values, blank.nulls and blank.nulls & is_blank)
    return replace(placed, data=where(is_blank, blank.data, placed.data), nulls=nulls)
