"""Picking items by position, and putting them at one."""

from __future__ import annotations

import tensorflow as tf

from fullpass._export._saved_model.column import Axis, Column, Shape, Tensor
from fullpass._export._saved_model.dtypes import held, wide
from fullpass._export._saved_model.items import Cursor, take, take_or_blank, take_or_null
from fullpass._export._saved_model.rules.reshaping import LONGEST
from fullpass._export._saved_model.step import RULES, UNEQUAL_LENGTHS, Step, mismatch
from fullpass._export._saved_model.vectors import (
    count_true,
    either,
    flat,
    iota,
    outside,
    pick,
    replaced,
    size_of,
    unless,
)

_OUT_OF_RANGE = "a position is out of range"


@RULES.rule("gather")
def gather(step: Step) -> Column:
    (x, indices), axis, shared = step.inputs, step.params["axis"], step.params["batch_dims"]
    shape = Shape((indices if x.is_shared else x).shape.rows)
    mine, theirs, differs = Cursor.at_rows(x), Cursor.at_rows(indices), None
    for depth, own in enumerate(x.axes[:axis]):
        out = mine.lists(own, shape.count())
        if depth < shared:
            other = theirs.lists(indices.axes[depth], shape.count())
            if x.absent is None or x.is_shared:
                differs = either(differs, mismatch(out, other))
            else:
                unequal = unless(tf.not_equal(out.lengths, other.lengths), x.absent_at(depth))
                differs = either(differs, tf.reduce_any(unequal))
        theirs = theirs.into(indices.axes[depth], out) if depth < shared else theirs.beside(out)
        mine, shape = mine.into(own, out), shape.then(out)
    for other in indices.axes[shared:]:
        out = theirs.lists(other, shape.count())
        mine, theirs, shape = mine.beside(out), theirs.into(other, out), shape.then(out)

    lists, at = x.axes[axis], theirs.read(indices.values)
    length = mine.read(lists.lengths) if lists.size is None else lists.size
    if step.params["from_end"]:
        at = tf.where(at < 0, at + length, at)
    is_null = either(theirs.read(indices.nulls), mine.read(x.absent_at(axis)))
    items = at if mine.is_single else mine.read(lists.starts) + at
    if theirs.is_single and mine.is_single:
        items = tf.broadcast_to(items, [shape.count()])
    items = step.guard(replaced(items, is_null, -1), differs, UNEQUAL_LENGTHS)
    # A constant position in a fixed axis was checked while tracing.
    if lists.size is None or step.node.inputs[1].kind != "constant":
        is_stray = unless(outside(at, 0, length - 1), is_null)
        is_stray = tf.broadcast_to(is_stray, tf.shape(items)) if theirs.is_single else is_stray
        items = step.guard(items, is_stray, _OUT_OF_RANGE)
    return (take if is_null is None else take_or_null)(x, axis + 1, items, shape)


@RULES.rule("slice")
def slice_(step: Step) -> Column:
    x, axis, stride = step.input(0), step.params["axis"], step.params["step"]
    lists, outer = x.axes[axis], x.shape.outer(axis)
    if (size := step.node.type.dims[axis]) is not None:
        start, stop = (bound.value for bound in step.node.inputs[1:])
        chosen = tf.constant([*range(lists.size or 0)[start:stop:stride]], tf.int64)
        items = flat(tf.expand_dims(lists.starts, 1) + chosen)
        return take(x, axis + 1, items, outer.then_fixed([size]))
    lowest, bounds = -1 if stride < 0 else 0, step.inputs[1:]

    def clipped(bound: Column) -> Tensor:
        at = _of_lists(bound, bound.values, outer)
        at = tf.where(at < 0, at + lists.lengths, at)
        return tf.minimum(tf.maximum(at, lowest), lists.lengths + lowest)

    start, stop = map(clipped, bounds)
    is_null = either(*(_of_lists(bound, bound.nulls, outer) for bound in bounds))
    lengths = replaced(tf.maximum(-((start - stop) // stride), 0), is_null, 0)
    out = Axis.of_lengths(lists.lists, lengths)
    items = out.spread(lists.starts + start) + out.positions * stride
    return take(x, axis + 1, items, outer.then(out))


def _of_lists(scalar: Column, vector: Tensor, shape: Shape) -> Tensor:
    """The `vector` of a constant or of one value in each row, for each element of `shape`."""
    return vector if scalar.is_shared else shape.merged(0).spread(vector)


@RULES.rule("resize")
def resize(step: Step) -> Column:
    x, axis = step.input(0), step.params["axis"]
    lists, size = x.axes[axis], step.node.type.dims[axis] or 0
    starts, into = lists.starts, x.shape.outer(axis).then_fixed([size])
    if step.params["if_longer"] == "fail":
        starts = step.guard(starts, lists.lengths > size, f"expected at most {size} values")
    has_fill = len(step.node.inputs) > 2
    if not has_fill:
        is_short = unless(lists.lengths < size, x.absent_at(axis))
        starts = step.guard(starts, is_short, f"expected at least {size} values")
    is_past = iota(size) >= tf.expand_dims(lists.lengths, 1)
    items = flat(replaced(tf.expand_dims(starts, 1) + iota(size), is_past, -1))
    if not has_fill:
        return take_or_null(x, axis + 1, items, into)
    return _filled(*take_or_blank(x, axis + 1, items, into), step.input(2))


def _filled(x: Column, blanks: Tensor, fill: Column) -> Column:
    values = replaced(x.values, blanks, _of_lists(fill, fill.values, x.shape))
    own = None if x.nulls is None else x.nulls & ~blanks
    added = None if fill.nulls is None else blanks & _of_lists(fill, fill.nulls, x.shape)
    return Column(values, x.shape, either(own, added))


@RULES.rule("repeat")
def repeat(step: Step) -> Column:
    (x, given), axis = step.inputs, step.params["axis"]
    lists, counts = x.axes[axis], given.filled(0)
    if given.shape.rank == 0:
        counts = _of_lists(given, counts, x.shape.outer(axis + 1))
        counts = tf.broadcast_to(counts, [lists.items])
    elif step.node.inputs[1].kind == "constant":
        differs = unless(tf.not_equal(lists.lengths, size_of(counts)), x.absent_at(axis))
        counts = tf.gather(counts, step.guard(lists.positions, differs, UNEQUAL_LENGTHS))
    else:
        counts = step.aligned([given.with_values(counts), x], axis + 1).values
    problem = f"a count is negative, or makes a list longer than {LONGEST}"
    counts = step.guard(counts, outside(counts, 0, LONGEST), problem)
    out = Axis.of_lengths(lists.lists, lists.sum(counts))
    counts = step.guard(counts, out.lengths > tf.maximum(lists.lengths, LONGEST), problem)
    items = Axis.of_lengths(lists.items, counts).owners
    return take(x, axis + 1, items, x.shape.outer(axis).then(out))


@RULES.rule("scatter")
def scatter(step: Step) -> Column:
    x, fill, size = step.input(0), step.input(3), step.node.type.dims[-1] or 0
    indices = step.aligned([step.input(1), x], x.shape.rank)
    is_stray = unless(outside(indices.values, 0, size - 1), indices.nulls)
    places = x.axes[-1].owners * size + step.guard(indices.values, is_stray, _OUT_OF_RANGE)
    # Segment ops skip a negative id.
    places = replaced(places, indices.nulls, -1)
    shape = x.shape.outer(x.shape.rank - 1).then_fixed([size])
    count = shape.count()
    if step.params["if_repeated"] == "add":
        return _added(step, x, replaced(places, x.nulls, -1), fill, shape)
    if step.params["if_repeated"] == "fail":
        is_repeated = count_true(tf.ones_like(places), places, count) > 1
        places = step.guard(places, is_repeated, "a position is given more than one value")
    last = tf.math.unsorted_segment_max(iota(size_of(places)), places, count)
    nulls = None if x.nulls is None else pick(x.nulls, last)
    return _filled(Column(pick(x.values, last), shape, nulls), last < 0, fill)


def _added(step: Step, x: Column, places: Tensor, fill: Column, shape: Shape) -> Column:
    count = shape.count()
    fills, nulls = (
        None if vector is None else tf.broadcast_to(_of_lists(fill, vector, shape), [count])
        for vector in (fill.values, fill.nulls)
    )
    terms, places = tf.concat([fills, x.values], 0), tf.concat([iota(count), places], 0)

    def total(terms: Tensor) -> Tensor:
        return tf.math.unsorted_segment_sum(terms, places, count)

    if terms.dtype.is_floating:
        return Column(total(terms), shape, nulls)
    dtype = step.node.type.dtype
    totals = held(step.guard, total(terms), dtype, estimate=lambda: total(wide(terms)))
    return Column(totals, shape, nulls)
