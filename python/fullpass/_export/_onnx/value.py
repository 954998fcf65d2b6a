"""What stands for one of the engine's values: dense tensors, since ONNX has no others."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from fullpass._export._graph import Type
from fullpass._export._onnx.tensor import (
    Operand,
    Tensor,
    concat,
    counting,
    either,
    shape_of,
    tensor,
)

Dims = tuple[int | None, ...]


def held_as(ty: Type) -> np.dtype[Any]:
    """As in the engine, every integer and timestamp is held in an int64."""
    if ty.is_text:
        return np.dtype(object)
    return np.dtype(ty.dtype if ty.is_float or ty.dtype == "bool" else np.int64)


@dataclass(frozen=True)
class Value:
    """Axes are numbered within the row, so axis 0 is axis 1 of the tensors.

    Attributes:
        data: `[batch, *dims]`, where a constant's batch is 1. A null or padding holds anything.
        dims: At most one is ragged. That axis is as wide as its longest list, and at least 1.
        nulls: In the shape of `data`, if there can be any.
        lengths: `[batch]`: the length that all of a row's lists along the ragged axis have.
        absent: `[batch]`: the rows whose ragged list is missing as a whole, if any can be.
    """

    data: Tensor
    dims: Dims
    nulls: Tensor | None = None
    lengths: Tensor | None = None
    absent: Tensor | None = None

    @property
    def rank(self) -> int:
        return len(self.dims)

    @property
    def padding(self) -> Tensor | None:
        """Where the data is past the end of a list. It broadcasts against the data."""
        if self.lengths is None:
            return None
        return self.positions(self.dims.index(None)) >= each_row(self.lengths, self.rank)

    @property
    def gaps(self) -> Tensor | None:
        """The nulls and the padding."""
        return either(self.nulls, self.padding)

    @property
    def null_rows(self) -> Tensor | None:
        """The rows that are missing as a whole."""
        if self.lengths is not None or 0 in self.dims:
            return self.absent
        if self.nulls is None or not self.dims:
            return self.nulls
        return (~self.nulls).count(*range(1, self.rank + 1)).equals(0)

    def full(self, mask: Tensor | None) -> Tensor:
        """A mask in the shape of the data."""
        return (tensor(False, bool) if mask is None else mask).expand(self.data.shape())

    def positions(self, axis: int) -> Tensor:
        """0, 1, 2, ... along an axis. It broadcasts against the data."""
        return counting(self.data.size(axis + 1)).unsqueeze(*range(1, self.rank - axis))

    def lengths_along(self, axis: int) -> Tensor:
        """`[batch]`, whether or not the axis is ragged."""
        if self.lengths is not None and self.dims[axis] is None:
            return self.lengths
        return self.data.size(axis + 1).expand(self.data.size(0))

    def is_within(self, axis: int) -> Tensor:
        """`[batch, width]`: which places along an axis hold an item."""
        return counting(self.data.size(axis + 1)) < each_row(self.lengths_along(axis), 1)

    def moved(self, move: Callable[[Tensor], Tensor], dims: Dims | None = None) -> Value:
        """With the data and the nulls rearranged alike."""
        nulls = None if self.nulls is None else move(self.nulls)
        dims = self.dims if dims is None else dims
        return replace(self, data=move(self.data), nulls=nulls, dims=dims)

    def with_size(self, axis: int, size: int) -> Value:
        """With an axis that is cut or padded to a fixed size."""
        resized = self._with_width(axis, [size], size)
        return resized if None in resized.dims else replace(resized, lengths=None, absent=None)

    def with_lengths(self, axis: int, lengths: Tensor) -> Value:
        """With a ragged axis of each list's first items."""
        return replace(self._with_width(axis, width_for(lengths), None), lengths=lengths)

    def picking(self, axis: int, positions: Tensor, lengths: Tensor) -> Value:
        """With a ragged axis of the items at `positions`, which is `[batch, its width]`."""
        at = positions.unsqueeze(*range(1, axis + 1), *range(axis + 2, self.rank + 1))
        at = at.expand(self.data.shape(0, axis + 1), [1], self.data.shape(axis + 2))
        picked = self.moved(lambda x: x.take_along(at, axis + 1), self._dims_with(axis, None))
        return replace(picked, lengths=lengths)

    def keeping(self, axis: int, is_kept: Tensor) -> Value:
        """With a ragged axis of the items for which `is_kept`, which is `[batch, width]`, holds."""
        lengths = is_kept.count(1)
        # Of equal values, TopK takes the earlier first.
        kept_first = is_kept.cast(np.int32).indexed("TopK", width_for(lengths), axis=1)
        return self.picking(axis, kept_first.result(1, np.int64), lengths)

    def _with_width(self, axis: int, width: Operand, dim: int | None) -> Value:
        def resize(x: Tensor) -> Tensor:
            blank = tensor(b"" if x.dtype == object else 0, x.dtype)
            blanks = blank.expand(x.shape(0, axis + 1), width, x.shape(axis + 2))
            return concat([x, blanks], axis + 1).first(width, axis + 1)

        return self.moved(resize, self._dims_with(axis, dim))

    def _dims_with(self, axis: int, dim: int | None) -> Dims:
        return (*self.dims[:axis], dim, *self.dims[axis + 1 :])


def each_row(x: Tensor, rank: int) -> Tensor:
    """`[batch]`, made to broadcast against rows of this rank."""
    return x.unsqueeze(*range(1, rank + 1))


def width_for(lengths: Tensor) -> Tensor:
    """As a list of one. It is never 0, which many operators cannot take."""
    return shape_of(lengths, [1]).apply("ReduceMax", keepdims=1)
