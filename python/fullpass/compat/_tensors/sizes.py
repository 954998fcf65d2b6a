"""Sizes that depend on the batch, and the shapes that hold them."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Sequence
from typing import TypeAlias

from fullpass.compat._tensors import dtypes
from fullpass.compat._tensors.base import Lead, Partition, Symbolic, Tensor
from fullpass.compat._tensors.dtypes import DType
from fullpass.compat._tensors.tensor_shape import TensorShape

#: The length of an axis: a number if it is known while tracing, or else a scalar tensor.
Size: TypeAlias = int | Tensor

_LONGEST_LIST = 2**31


class AtMostOne(int):
    """The width of an optional scalar. It is taken to be 1, but a static shape leaves it open."""


class Count(Symbolic):
    """The length of axis 0 of whatever has the lead `of`."""

    refusal = (
        "the number of rows or values in a batch depends on how the data is batched, and can only "
        "be the first size of a shape; tft.size counts a whole dataset"
    )

    def __init__(self, of: Lead | Partition, dtype: DType = dtypes.int64) -> None:
        super().__init__(dtype)
        self.of = of


class Width(Symbolic):
    """A size that follows from the length of the batch's longest list in `partition`.

    It is `at(longest)`, a function that is linear between its `knots`. That is enough to see
    that `width + maximum(0, n - width)` is never below `n`.
    """

    refusal = (
        "the length of a batch's longest row depends on the other rows, and can only be used to "
        "pad to a fixed width; row_lengths() gives each row's own, and tft.max the largest of those"
    )

    def __init__(
        self,
        partition: Partition,
        at: Callable[[int], int] = int,
        knots: Sequence[int] = (0, _LONGEST_LIST),
        dtype: DType = dtypes.int64,
    ) -> None:
        super().__init__(dtype)
        self.partition = partition
        self.at = at
        self.knots = knots

    def bounds(self) -> tuple[int, int]:
        """The least and the most that it can be."""
        values = [self.at(knot) for knot in self.knots]
        return min(values), max(values)

    def agrees_with(self, other: Width) -> bool:
        """Whether the two are equal whenever their longest lists are."""
        return all(self.at(knot) == other.at(knot) for knot in (*self.knots, *other.knots))

    def combine(self, function: Callable[[int, int], int], other: Size) -> int | Width:
        """`function(self, other)`, for a sum, a difference, a minimum or a maximum."""
        if not (isinstance(other, Width) and other.partition == self.partition):
            if not isinstance(other, int):
                return self.elements
            size = other
            other = Width(self.partition, lambda _: size)
        mine, theirs = self.at, other.at
        knots = sorted({*self.knots, *other.knots})
        for start, end in list(itertools.pairwise(knots)):
            before, after = mine(start) - theirs(start), mine(end) - theirs(end)
            if before * after < 0:
                crossing = start + (end - start) * before // (before - after)
                knots += [crossing, crossing + 1]
        result = Width(self.partition, lambda n: function(mine(n), theirs(n)), knots, self.dtype)
        least, most = result.bounds()
        return least if least == most else result


class Packed(Symbolic):
    """A list of tensors of which some are symbolic, such as a shape or a list of paddings."""

    def __init__(self, items: Sequence[Tensor]) -> None:
        symbol = next(item for item in items if isinstance(item, Symbolic))
        super().__init__(symbol.dtype)
        self.items = items
        self.refusal = symbol.refusal

    @property
    def shape(self) -> TensorShape:
        return TensorShape([len(self.items), *self.items[0].shape])


def is_exactly(size: Size, number: int) -> bool:
    """Whether `size` is known while tracing to be `number`."""
    return isinstance(size, int) and size == number
