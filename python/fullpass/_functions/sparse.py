"""Sparse columns: lists of values that stand for a larger, mostly empty array."""

from __future__ import annotations

from collections.abc import Sequence

from fullpass._column import Column, Operand, column
from fullpass._functions.shape import zero_like


def sparse(values: Operand, indices: Sequence[Operand], shape: Sequence[Operand]) -> Column:
    """A sparse column from a list of `values`, sorted by position.

    For each axis, `indices` has a list with the position of each value, and `shape` the axis's
    size or `None`.
    """
    return column("reorder", column("sparse", values, list(indices), list(shape)))


def to_sparse(x: Operand) -> Column:
    """The elements other than zero, false, the empty string and null, as a sparse column."""
    return column("from_dense", x)


def to_dense(x: Operand, fill: Operand = None) -> Column:
    """A sparse column with `fill` (zero by default) between its values. For lists, see `resize`."""
    return column("to_dense", x, zero_like(x) if fill is None else fill)
