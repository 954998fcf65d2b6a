"""Functions that reduce a column of numbers, over the whole dataset, to a constant.

They skip nulls. A `name` keeps the result in `fitted.values`.
"""

from __future__ import annotations

from fullpass._column import Column, Operand, column
from fullpass._trace import current_trace


def named(result: Column, name: str | None) -> Column:
    """`result`, kept in the fitted transform's values if it has a `name`."""
    if name is not None:
        current_trace().pipeline.value(name, result)
    return result


def min(x: Operand, *, name: str | None = None) -> Column:
    """The smallest value, or NaN if any is."""
    return named(column("min", x), name)


def max(x: Operand, *, name: str | None = None) -> Column:
    """The largest value, or NaN if any is."""
    return named(column("max", x), name)


def sum(x: Operand, *, name: str | None = None) -> Column:
    """The total: an exact `int64` for integers."""
    return named(column("sum", x), name)


def size(x: Operand, *, name: str | None = None) -> Column:
    """The number of values that are not null."""
    return named(column("size", x), name)


def mean(x: Operand, *, name: str | None = None) -> Column:
    """The mean of the finite values."""
    return named(column("mean", x), name)


def var(x: Operand, *, name: str | None = None) -> Column:
    """The variance of the finite values, dividing by their number."""
    return named(column("var", x), name)


def quantiles(
    x: Operand,
    num_buckets: int,
    epsilon: float | None = None,
    weights: Operand = None,
    *,
    name: str | None = None,
) -> Column:
    """The `num_buckets - 1` values that cut `x` into buckets of equal weight."""
    return named(column("quantiles", x, num_buckets, epsilon, weights), name)
