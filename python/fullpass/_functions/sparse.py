"""Sparse columns: lists of values that stand for a larger, mostly empty array."""

from __future__ import annotations

from collections.abc import Sequence

from fullpass._column import Column, Operand, column
from fullpass._functions.shape import zero_like


def sparse(values: Operand, indices: Sequence[Operand], shape: Sequence[Operand]) -> Column:
    """A sparse column from a list of `values`, sorted by position.

    For each axis, `indices` has a list with the position of each value, and `shape` the axis's
    size or `None`.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.to_dense(fp.sparse(inputs["values"], [inputs["at"]], [4]))}
        >>> fp.fit_transform(preprocessing_fn, [{"values": [7, 8], "at": [3, 0]}])[1]
        [{'y': [8, 0, 0, 7]}]
    """
    return column("reorder", column("sparse", values, list(indices), list(shape)))


def to_sparse(x: Operand) -> Column:
    """The elements other than zero, false, the empty string and null, as a sparse column.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"mean": fp.mean(fp.to_sparse(inputs["x"]))}
        >>> fp.fit_transform(preprocessing_fn, [{"x": [0, 2, 0, 4]}], schema={"x": "int64[4]"})[1]
        [{'mean': 3.0}]
    """
    return column("from_dense", x)


def to_dense(x: Operand, fill: Operand = None) -> Column:
    """A sparse column with `fill` (zero by default) between its values. For lists, see `resize`.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.to_dense(fp.to_sparse(inputs["x"]), fill=-1)}
        >>> fp.fit_transform(preprocessing_fn, [{"x": [0, 2, 0]}], schema={"x": "int64[3]"})[1]
        [{'y': [-1, 2, -1]}]
    """
    return column("to_dense", x, zero_like(x) if fill is None else fill)
