"""The same elements along other axes, and lists that are made from lengths."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence

import tensorflow as tf

from fullpass._export._saved_model.column import Axis, Column, Shape, Tensor
from fullpass._export._saved_model.dtypes import wide
from fullpass._export._saved_model.items import as_lists, join_lists, null_masks, take, take_or_null
from fullpass._export._saved_model.rules.floats import opaque, settled
from fullpass._export._saved_model.step import RULES, UNEQUAL_LENGTHS, Elementwise, Step
from fullpass._export._saved_model.vectors import (
    count_true,
    either,
    flat,
    iota,
    outside,
    replaced,
    stable_order,
    unless,
)

# The engine's limit on a list whose length comes from the data.
LONGEST = 1 << 24


@RULES.rule("as_list")
def as_list(step: Step) -> Column:
    return as_lists(step.input(0))


@RULES.rule("lengths")
def lengths(step: Step) -> Column:
    x, axis = step.input(0), step.params["axis"]
    return Column(x.axes[axis].lengths, x.shape.outer(axis), x.absent_at(axis))


@RULES.rule("positions")
def positions(step: Step) -> Column:
    x, axis = step.input(0), step.params["axis"]
    return Column(x.axes[axis].positions, x.shape.outer(axis + 1))


@RULES.rule("reshape")
def reshape(step: Step) -> Column:
    x, start, end = step.input(0), step.params["axes"]["start"], step.params["axes"]["end"]
    new = step.node.type.dims[start : start + len(step.node.inputs) - 1]
    shape, sizes = x.shape.outer(start), [size for size in new if size is not None]
    if all(axis.size is not None for axis in x.axes[start:end]):
        return x.with_shape(shape.then_fixed(sizes).then(*x.axes[end:]))
    old, need = x.shape.merged(start, end), math.prod(sizes)
    if None in new:
        at = new.index(None)
        shape, lists = shape.then_fixed(sizes[:at]), old
        if need > 1:
            problem = f"expected a multiple of {need} values"
            lengths = step.guard(old.lengths // need, old.lengths % need > 0, problem)
            lists = Axis.of_lengths(shape.count(), shape.merged(start).spread(lengths))
        return x.with_shape(shape.then(lists).then_fixed(sizes[at:]).then(*x.axes[end:]))
    shape, absent = shape.then_fixed(sizes), x.absent_at(start)
    is_wrong, problem = unless(tf.not_equal(old.lengths, need), absent), f"expected {need} values"
    if absent is None:
        return Column(step.guard(x.values, is_wrong, problem), shape.then(*x.axes[end:]), x.nulls)
    starts = replaced(step.guard(old.starts, is_wrong, problem), old.lengths < need, -need)
    return take_or_null(x, end, flat(tf.expand_dims(starts, 1) + iota(need)), shape)


@RULES.rule("partition")
def partition(step: Step) -> Column:
    x, given = step.inputs
    rows = given.shape.merged(0)
    lengths = replaced(given.filled(0), rows.spread(x.absent), 0)
    totals = rows.sum(lengths)
    is_bad = tf.reduce_any(tf.not_equal(totals, x.axes[0].lengths)) | tf.reduce_any(lengths < 0)
    problem = "the lengths do not add up to the number of values"
    lists = Axis.of_lengths(given.shape.count(), step.guard(lengths, is_bad, problem))
    values = step.guard(x.values, is_bad, problem)
    return Column(values, given.shape.then(lists, *x.axes[1:]), x.nulls)


@RULES.rule("concat")
def concat(step: Step) -> Column:
    axis, dims = step.params["axis"], step.node.type.dims
    xs = [step.aligned(step.inputs, axis), *step.inputs[1:]]
    if None in dims[axis:]:
        return join_lists(xs, axis)
    outer = xs[0].shape.outer(axis)
    shape = outer.then_fixed(size or 0 for size in dims[axis:])
    widths = [math.prod(x.shape.sizes(axis) or ()) for x in xs]

    def side_by_side(vectors: Sequence[Tensor]) -> Tensor:
        pairs = zip(vectors, widths, strict=True)
        return flat(tf.concat([tf.reshape(v, [-1, width]) for v, width in pairs if width], 1))

    if not any(widths):
        return Column(xs[0].values, shape)
    masks = null_masks(xs)
    return Column(side_by_side([x.values for x in xs]), shape, masks and side_by_side(masks))


@RULES.rule("swap_axes")
def swap_axes(step: Step) -> Column:
    x, axis = step.input(0), step.params["axis"]
    shape, (outer, inner) = x.shape.outer(axis), x.axes[axis : axis + 2]
    if (sizes := x.shape.sizes(axis)) is not None:
        blocks = [outer.lists, *sizes[:2], math.prod(sizes[2:])]
        shape = shape.then_fixed([sizes[1], sizes[0], *sizes[2:]])
        return _mapped(x, shape, lambda v: flat(tf.transpose(tf.reshape(v, blocks), [0, 2, 1, 3])))
    first = Axis(outer.lists, inner.size)
    if inner.size is None:
        widths = tf.maximum(
            tf.math.unsorted_segment_max(inner.lengths, outer.owners, outer.lists), 0
        )
        if not step.params["uneven"]:
            widths = step.guard(widths, inner.lengths < outer.spread(widths), UNEQUAL_LENGTHS)
        first = Axis.of_lengths(outer.lists, widths)
    owners = inner.spread(outer.spread(first.starts)) + inner.positions
    second = Axis.of_lengths(first.items, count_true(tf.ones_like(owners), owners, first.items))
    return take(x, axis + 2, stable_order(owners), shape.then(first, second))


def _mapped(x: Column, shape: Shape, move: Callable[[Tensor], Tensor]) -> Column:
    return Column(move(x.values), shape, None if x.nulls is None else move(x.nulls))


@RULES.rule("one_hot")
def one_hot(step: Step) -> Column:
    ids, on, off = step.input(0), step.input(2), step.input(3)
    depth = step.node.type.dims[-1] or 0
    marks = tf.equal(tf.expand_dims(ids.values, 1), iota(depth))
    shape = ids.shape.then_fixed([depth])
    nulls = shape.axes[-1].spread(ids.nulls)
    return Column(flat(tf.where(marks, on.values, off.values)), shape, nulls)


@RULES.rule("range")
def range_(step: Step) -> Column:
    each = Elementwise(step)
    start, limit, stride = map(each.spread, each.values)
    if start.dtype.is_floating:
        lengths = wide(tf.math.ceil(settled(limit - start) / opaque(stride)))
        is_bad = ~tf.math.is_finite(lengths) | (lengths > LONGEST)
    else:
        is_bad = tf.equal(stride, 0) | ((wide(limit) - wide(start)) / wide(stride) > LONGEST)
        lengths = -((start - limit) // replaced(stride, tf.equal(stride, 0), 1))
    lengths = tf.cast(each.safe(tf.maximum(lengths, 0), 0), tf.int64)
    lengths = each.guard(lengths, is_bad, f"a range is endless, or longer than {LONGEST}")
    lists = Axis.of_lengths(each.shape.count(), lengths)
    offsets = tf.cast(lists.positions, start.dtype) * lists.spread(stride)
    return Column(settled(lists.spread(start) + offsets), each.shape.then(lists))


@RULES.rule("check_positions")
def check_positions(step: Step) -> Column:
    indices = step.aligned([step.input(0), step.input(1)], 1)
    size = step.node.inputs[2].value if len(step.node.inputs) > 2 else tf.int64.max
    is_stray = either(indices.nulls, outside(indices.values, 0, size - 1))
    problem = "a sparse position is out of range"
    return Column(step.guard(indices.values, is_stray, problem), indices.shape)
