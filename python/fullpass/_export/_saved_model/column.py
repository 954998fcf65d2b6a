"""A batch of one column as TensorFlow tensors, laid out as the engine lays it out.

The values are always flat. Items at depth 0 are rows, axis `d` cuts the items at depth `d + 1` into
lists, and the deepest items are elements. Fixed and ragged axes answer the same questions, so one
rule serves both. Every integer and timestamp is an `int64`.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeAlias

import tensorflow as tf

from fullpass._export._saved_model.vectors import Size, count_true, either, iota, multiple, search

Tensor: TypeAlias = tf.Tensor


class Axis:
    """The lengths of some `lists`: one `size` for all, or else `splits` as a ragged tensor has."""

    def __init__(self, lists: Size, size: int | None = None, splits: Tensor = None) -> None:
        self.lists, self.size, self._splits = lists, size, splits

    @staticmethod
    def of_lengths(lists: Size, lengths: Tensor) -> Axis:
        axis = Axis(lists, splits=tf.pad(tf.cumsum(lengths), [[1, 0]]))
        axis.lengths = lengths
        return axis

    @cached_property
    def items(self) -> Size:
        """The number of items in all the lists."""
        return self.splits[-1] if self.size is None else multiple(self.lists, self.size)

    @cached_property
    def splits(self) -> Tensor:
        return self._splits if self.size is None else iota(self.lists + 1) * self.size

    @cached_property
    def starts(self) -> Tensor:
        return self.splits[:-1] if self.size is None else multiple(iota(self.lists), self.size)

    @cached_property
    def lengths(self) -> Tensor:
        if self.size is None:
            return self.splits[1:] - self.starts
        return tf.fill([self.lists], tf.constant(self.size, tf.int64))

    @cached_property
    def owners(self) -> Tensor:
        """The list that each item is in."""
        if self.size is None:
            return search(self.splits, iota(self.items), "right") - 1
        return iota(self.items) if self.size <= 1 else iota(self.items) // self.size

    @cached_property
    def positions(self) -> Tensor:
        """Where each item is in its list."""
        if self.size is None:
            return iota(self.items) - self.spread(self.splits)
        return iota(self.items) % max(self.size, 1)

    def spread(self, of_lists: Tensor) -> Tensor:
        """For each item, the value of its list. No mask gives no mask."""
        return of_lists if of_lists is None or self.size == 1 else tf.gather(of_lists, self.owners)

    def sum(self, of_items: Tensor) -> Tensor:
        """For each list, the sum of its items' values, added in order as the engine adds them."""
        return tf.math.unsorted_segment_sum(of_items, self.owners, self.lists)

    def count(self, flags: Tensor) -> Tensor:
        """For each list, how many of its items are flagged."""
        return count_true(flags, self.owners, self.lists)


@dataclass(frozen=True)
class Shape:
    """A constant has the plain integer 1 for its `rows`."""

    rows: Size
    axes: tuple[Axis, ...] = ()

    @property
    def rank(self) -> int:
        return len(self.axes)

    def count(self, depth: int | None = None) -> Size:
        """The number of items at `depth`, or else of elements."""
        axes = self.axes[:depth]
        return axes[-1].items if axes else self.rows

    def sizes(self, depth: int = 0) -> list[int] | None:
        """The sizes of the axes from `depth` on, if all are fixed."""
        sizes = [axis.size for axis in self.axes[depth:] if axis.size is not None]
        return sizes if len(sizes) == self.rank - depth else None

    def outer(self, depth: int) -> Shape:
        return Shape(self.rows, self.axes[:depth])

    def then(self, *axes: Axis) -> Shape:
        return Shape(self.rows, self.axes + axes)

    def then_fixed(self, sizes: Iterable[int]) -> Shape:
        shape = self
        for size in sizes:
            shape = shape.then(Axis(shape.count(), size))
        return shape

    def merged(self, start: int, end: int | None = None) -> Axis:
        """The axes from `start` up to `end` as one."""
        axes = self.axes[start:end]
        if len(axes) == 1:
            return axes[0]
        if (sizes := self.outer(start + len(axes)).sizes(start)) is not None:
            return Axis(self.count(start), math.prod(sizes))
        splits = axes[0].splits
        for axis in axes[1:]:
            splits = tf.gather(axis.splits, splits) if axis.size is None else splits * axis.size
        return Axis(self.count(start), splits=splits)


@dataclass(frozen=True)
class Column:
    """`nulls` flags elements, whose values are arbitrary. `absent` flags rows of a ragged column
    that are null rather than empty. Either is `None` if it is known to flag nothing."""

    values: Tensor
    shape: Shape
    nulls: Tensor = None
    absent: Tensor = None

    @property
    def axes(self) -> tuple[Axis, ...]:
        return self.shape.axes

    @property
    def is_shared(self) -> bool:
        """Whether it has one row, which serves every row of the batch."""
        return isinstance(self.shape.rows, int)

    def with_values(self, values: Tensor) -> Column:
        return replace(self, values=values)

    def with_shape(self, shape: Shape) -> Column:
        return replace(self, shape=shape)

    def filled(self, fill: object) -> Tensor:
        """The values, with `fill` for each null."""
        if self.nulls is None:
            return self.values
        return tf.where(self.nulls, tf.convert_to_tensor(fill, self.values.dtype), self.values)

    def absent_at(self, depth: int) -> Tensor:
        """Whether each item at `depth` lies in an absent row."""
        return None if self.absent is None else self.shape.merged(0, depth).spread(self.absent)

    def lists_with_nulls(self) -> Tensor:
        """Whether each innermost list is missing or holds a null."""
        holds_one = None if self.nulls is None else self.axes[-1].count(self.nulls) > 0
        return either(self.absent_at(self.shape.rank - 1), holds_one)

    def null_rows(self) -> Tensor:
        """Whether each row is missing as a whole."""
        sizes = self.shape.sizes()
        if sizes is None:
            return self.absent
        if self.nulls is None or 0 in sizes:
            return None
        if math.prod(sizes) == 1:
            return self.nulls
        return tf.reduce_all(tf.reshape(self.nulls, [-1, math.prod(sizes)]), 1)


def conform(shape: Shape, dims: Sequence[int | None]) -> Shape:
    """`shape` with each axis fixed or ragged as `dims` says, which its lengths are known to fit."""
    axes = (
        axis if axis.size == size else Axis(axis.lists, size, axis.splits if size is None else None)
        for axis, size in zip(shape.axes, dims, strict=True)
    )
    return Shape(shape.rows, tuple(axes))
