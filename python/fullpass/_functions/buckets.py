"""Functions that turn numbers into the ids of ranges."""

from __future__ import annotations

from fullpass._column import Column, Operand, column
from fullpass._functions.analyzers import quantiles


def bucketize(
    x: Operand,
    num_buckets: int,
    epsilon: float | None = None,
    weights: Operand = None,
    *,
    name: str | None = None,
) -> Column:
    """The id of each value's bucket, among `num_buckets` that hold equal shares of the dataset."""
    return apply_buckets(x, quantiles(x, num_buckets, epsilon, weights, name=name))


def apply_buckets(x: Operand, bucket_boundaries: Operand) -> Column:
    """The number of boundaries, a rising list, at or below each value. NaN gives null."""
    return column("apply_buckets", x, bucket_boundaries, "null")
