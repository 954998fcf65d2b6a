"""Moving whole items of a column, with all that is nested in them."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

import tensorflow as tf

from fullpass._export._saved_model.column import Axis, Column, Shape, Tensor
from fullpass._export._saved_model.vectors import (
    Size,
    either,
    flat,
    iota,
    pick,
    replaced,
    stable_order,
)


def take(x: Column, depth: int, items: Tensor, into: Shape) -> Column:
    """These `items` at `depth` of `x`, one for each element of `into`."""
    sizes = x.shape.sizes(depth)
    if sizes is None:
        shape, items = _descend(x, depth, items, into)
    else:
        shape = into.then_fixed(sizes)

    def gather(vector: Tensor) -> Tensor:
        if sizes and math.prod(sizes) != 1:
            vector = tf.reshape(vector, [x.shape.count(depth), math.prod(sizes)])
        return flat(tf.gather(vector, items))

    return Column(gather(x.values), shape, None if x.nulls is None else gather(x.nulls))


def take_or_null(x: Column, depth: int, items: Tensor, into: Shape) -> Column:
    """`take`, in which the item -1 holds only nulls and empty lists."""
    taken, blanks = take_or_blank(x, depth, items, into)
    return Column(taken.values, taken.shape, either(taken.nulls, blanks))


def take_or_blank(x: Column, depth: int, items: Tensor, into: Shape) -> tuple[Column, Tensor]:
    """`take`, and which elements are arbitrary because they stand for the item -1."""
    shape, elements = _descend(x, depth, items, into)
    nulls = None if x.nulls is None else pick(x.nulls, elements)
    return Column(pick(x.values, elements), shape, nulls), elements < 0


def _descend(x: Column, depth: int, items: Tensor, into: Shape) -> tuple[Shape, Tensor]:
    for axis in x.axes[depth:]:
        if axis.size is None:
            lists = Axis.of_lengths(into.count(), replaced(pick(axis.lengths, items), items < 0, 0))
            items = lists.spread(pick(axis.splits, items)) + lists.positions
        else:
            # What lies under a negative item is negative too.
            lists = Axis(into.count(), axis.size)
            items = flat(tf.expand_dims(items * axis.size, 1) + iota(axis.size))
        into = into.then(lists)
    return into, items


def keep(x: Column, axis: int, flags: Tensor) -> Column:
    """`x` with only the flagged items in each list along `axis`."""
    lists = Axis.of_lengths(x.axes[axis].lists, x.axes[axis].count(flags))
    return take(x, axis + 1, flat(tf.where(flags)), x.shape.outer(axis).then(lists))


def without_nulls(x: Column) -> Column:
    """`x` with no null in any of its innermost lists."""
    kept = x if x.nulls is None else keep(x, x.shape.rank - 1, ~x.nulls)
    return Column(kept.values, kept.shape)


def as_lists(x: Column) -> Column:
    """`x` with an empty list for each row that is null. A scalar becomes a list of one."""
    missing = x.null_rows()
    if x.shape.rank == 0:
        if missing is None:
            return x.with_shape(x.shape.then_fixed([1]))
        lists = Axis.of_lengths(x.shape.rows, tf.cast(~missing, tf.int64))
        return Column(tf.gather(x.values, flat(tf.where(~missing))), x.shape.then(lists))
    if missing is None or x.axes[0].size is None:
        return x
    return keep(x, 0, x.axes[0].spread(~missing))


def repeat_row(x: Column, rows: Size) -> Column:
    """The one row of `x`, so many times."""
    firsts = tf.zeros([rows], tf.int64)
    taken = take(x, 0, firsts, Shape(rows))
    absent = None if x.absent is None else tf.gather(x.absent, firsts)
    return Column(taken.values, taken.shape, taken.nulls, absent)


def join_lists(xs: Sequence[Column], axis: int, places: Tensor = None) -> Column:
    """The lists of `xs` along `axis`, end to end, or in the order of their items' `places`."""
    outer, along = xs[0].shape.outer(axis), [x.axes[axis] for x in xs]
    lists = Axis.of_lengths(outer.count(), tf.add_n([each.lengths for each in along]))
    owners = tf.concat([each.owners for each in along], 0)
    if places is None:
        order = stable_order(owners)
    else:
        by_place = stable_order(places)
        order = tf.gather(by_place, stable_order(tf.gather(owners, by_place)))
    shape = Shape(lists.items)
    for inner in zip(*(x.axes[axis + 1 :] for x in xs), strict=True):
        if len({each.size for each in inner}) == 1 and inner[0].size is not None:
            shape = shape.then_fixed([inner[0].size])
        else:
            lengths = tf.concat([each.lengths for each in inner], 0)
            shape = shape.then(Axis.of_lengths(shape.count(), lengths))
    nulls = None if (masks := null_masks(xs)) is None else tf.concat(masks, 0)
    pooled = Column(tf.concat([x.values for x in xs], 0), shape, nulls)
    return take(pooled, 0, order, outer.then(lists))


def null_masks(xs: Sequence[Column]) -> list[Tensor] | None:
    """A mask for each of `xs`, if any has one."""
    if all(x.nulls is None for x in xs):
        return None
    return [tf.zeros_like(x.values, tf.bool) if x.nulls is None else x.nulls for x in xs]


def padded(values: Tensor, axis: Axis, fill: Tensor) -> Tensor:
    """A matrix with one row for each list of `values`, filled out to the longest."""
    if axis.size is not None:
        return tf.reshape(values, [axis.lists, axis.size])
    return tf.RaggedTensor.from_row_splits(values, axis.splits, validate=False).to_tensor(fill)


@dataclass(frozen=True)
class Cursor:
    """Which item of an input serves each item of an output, as both are walked inward.

    Without `items`, each is served by the item in the same place or, if `is_single`, by the only
    one. Neither costs an op.
    """

    items: Tensor = None
    is_single: bool = False

    @staticmethod
    def at_rows(x: Column) -> Cursor:
        return Cursor(is_single=x.is_shared)

    def read(self, vector: Tensor) -> Tensor:
        """The input's `vector` for each item of the output, or once for all."""
        return vector if self.items is None or vector is None else tf.gather(vector, self.items)

    def indices(self, count: Size) -> Tensor:
        if self.items is not None:
            return self.items
        return tf.zeros([count], tf.int64) if self.is_single else iota(count)

    def lists(self, axis: Axis, count: Size) -> Axis:
        """The input's list along `axis` for each of the output's `count` items."""
        if self.items is None and not self.is_single:
            return axis
        if axis.size is not None:
            return Axis(count, axis.size)
        return Axis.of_lengths(count, tf.gather(axis.lengths, self.indices(count)))

    def into(self, axis: Axis, out: Axis) -> Cursor:
        """One level down in both, along the input's `axis` and the output's."""
        if self.is_single:
            return Cursor(out.positions)
        if self.items is None and axis is out:
            return self
        return Cursor(out.spread(self.read(axis.starts)) + out.positions)

    def beside(self, out: Axis) -> Cursor:
        """One level down in the output alone."""
        if self.is_single or out.size == 1:
            return self
        return Cursor(out.owners if self.items is None else out.spread(self.items))
