"""The same elements along other axes, and facts about axes."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from fullpass._export._onnx.step import NESTED_LISTS, RULES, Step
from fullpass._export._onnx.tensor import Tensor, counting, either, replacing, tensor, where
from fullpass._export._onnx.value import Dims, Value, each_row, width_for


@RULES.rule("per_row")
def per_row(step: Step, x: Value) -> Value:
    repeated = x.moved(lambda part: part.expand(step.batch, [1] * x.rank))
    return replace(repeated, lengths=x.lengths and x.lengths.expand(step.batch))


@RULES.rule("broadcast")
def broadcast(step: Step, x: Value, like: Value) -> Value:
    x, like = (_with_rank(side, len(step.dims)) for side in (x, like))
    stretched = x.moved(lambda part: part.expand(like.data.shape()))
    if None not in step.dims:
        return stretched
    axis = step.dims.index(None)
    sides = [side for side in (x, like) if side.dims[axis] != 1]
    lengths = step.same_lengths(*(side.lengths_along(axis).expand(step.batch) for side in sides))
    return replace(stretched, lengths=lengths)


def _with_rank(x: Value, rank: int) -> Value:
    added = rank - x.rank
    return x.moved(lambda part: part.unsqueeze(*range(1, added + 1)), (1,) * added + x.dims)


@RULES.rule("reshape", limits="Cutting a list of varying length into several such lists")
def reshape(step: Step, x: Value, *sizes: Value) -> Value:
    start, end = step.params["axes"]["start"], step.params["axes"]["end"]
    old, new = x.dims[start:end], step.dims[start : start + len(sizes)]
    if None in old:
        return _regrouped(step, x, start, end, new)
    if None not in x.dims and 0 not in step.dims:
        # A size of 0 copies the batch's. A constant shape lets later sizes be inferred.
        return x.moved(lambda part: part.indexed("Reshape", [0, *_fixed(step.dims)]))
    return _replacing_axes(x, start, end, tensor(_fixed(new), np.int64), new)


def _fixed(dims: Dims) -> list[int]:
    return [size for size in dims if size is not None]


def _replacing_axes(x: Value, start: int, end: int, sizes: Tensor, new: Dims) -> Value:
    def move(part: Tensor) -> Tensor:
        return part.reshape(part.shape(0, start + 1), sizes, part.shape(end + 1))

    return x.moved(move, (*x.dims[:start], *new, *x.dims[end:]))


def _regrouped(step: Step, x: Value, start: int, end: int, new: Dims) -> Value:
    """Reshapes axes of which one is ragged, by way of one flat list."""
    old = x.dims[start:end]
    for dims in (old, new):
        if None in dims and any(size != 1 for size in dims[: dims.index(None)]):
            step.refuse(NESTED_LISTS)
    have = x.lengths_along(start + old.index(None)) * math.prod(_fixed(old))
    need = math.prod(_fixed(new))
    width = x.data.shape(start + 1, end + 1).apply("ReduceProd", keepdims=1)
    flat = replace(_replacing_axes(x, start, end, width, (None,)), lengths=have)
    if None not in new:
        flat = flat.with_size(start, need)
        data = step.check(flat.data, ~have.equals(need), f"expected {need} values", x.absent)
        absent = x.absent and flat.full(each_row(x.absent, flat.rank))
        flat = replace(flat, data=data, nulls=either(flat.nulls, absent))
        return _replacing_axes(flat, start, start + 1, tensor(_fixed(new), np.int64), new)
    lengths = step.check(
        have / need, have % need > 0, f"expected a multiple of {need} values", None
    )
    width = width_for(lengths)
    flat = flat.with_lengths(start, width * need)
    is_open = tensor(np.array([size is None for size in new]), bool)
    sizes = where(is_open, width, [size or 0 for size in new])
    return replace(_replacing_axes(flat, start, start + 1, sizes, new), lengths=lengths)


@RULES.rule("swap_axes")
def swap_axes(step: Step, x: Value) -> Value:
    order, first = list(range(x.rank + 1)), step.params["axis"] + 1
    order[first : first + 2] = first + 1, first
    return x.moved(lambda part: part.apply("Transpose", perm=order))


@RULES.rule("as_list")
def as_list(step: Step, x: Value) -> Value:
    missing = x.null_rows
    if not x.dims:
        lengths = replacing(missing, 0, tensor(1, np.int64).expand(step.batch))
        return Value(x.data.unsqueeze(1), step.dims, None, lengths)
    return x.with_lengths(0, replacing(missing, 0, x.lengths_along(0)))


@RULES.rule("lengths")
def lengths(step: Step, x: Value) -> Value:
    axis = step.params["axis"]

    def spread(of_rows: Tensor) -> Tensor:
        return each_row(of_rows, axis).expand(x.data.shape(0, axis + 1))

    return Value(spread(x.lengths_along(axis)), step.dims, x.absent and spread(x.absent), x.lengths)


@RULES.rule("positions")
def positions(step: Step, x: Value) -> Value:
    axis = step.params["axis"]
    outer = Value(x.data, step.dims)
    return replace(
        outer, data=outer.positions(axis).expand(x.data.shape(0, axis + 2)), lengths=x.lengths
    )


@RULES.rule("one_hot")
def one_hot(step: Step, ids: Value, _depth: Value, on: Value, off: Value) -> Value:
    # ONNX's own OneHot counts a negative id from the end, where this marks nothing.
    places = counting(tensor([step.constant(1)], np.int64))
    is_on = ids.data.unsqueeze(-1).equals(places)
    result = Value(where(is_on, on.data, off.data), step.dims, None, ids.lengths)
    return replace(result, nulls=ids.nulls and result.full(ids.nulls.unsqueeze(-1)))
