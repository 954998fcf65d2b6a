"""Functions that reduce a column of numbers, over the whole dataset, to a constant.

They skip nulls, and read the values that are present in lists and sparse columns. With
`reduce_instance_dims=False`, each position within the row gets a result of its own. A `name` keeps
the result in `fitted.values`.
"""

from __future__ import annotations

from fullpass._column import Column, Operand, column
from fullpass._functions.math import DTypeLike, dtype_name
from fullpass._strata import strata
from fullpass._trace import call_many, current_trace


def named(result: Column, name: str | None) -> Column:
    """`result`, kept in the fitted transform's values if it has a `name`."""
    if name is not None:
        current_trace().pipeline.value(name, result)
    return result


def _fit(function: str, x: Operand, is_pooled: bool, *arguments: object) -> list[Column]:
    results = call_many(function, *strata(x, elementwise=not is_pooled), *arguments)
    return [Column(result) for result in results]


def _asked(dtype: DTypeLike) -> str | None:
    return None if dtype is None else dtype_name(dtype)


def min(x: Operand, *, reduce_instance_dims: bool = True, name: str | None = None) -> Column:
    """The smallest value, or NaN if any is. With no values, the largest that the dtype holds."""
    return named(_fit("extrema_by", x, reduce_instance_dims, "include")[0], name)


def max(x: Operand, *, reduce_instance_dims: bool = True, name: str | None = None) -> Column:
    """The largest value, or NaN if any is. With no values, the negative of `min`'s result."""
    return named(_fit("extrema_by", x, reduce_instance_dims, "include")[1], name)


def sum(x: Operand, *, reduce_instance_dims: bool = True, name: str | None = None) -> Column:
    """The total. Integers give an exact `int64`; floats are added in `float64`."""
    return named(_fit("sum_by", x, reduce_instance_dims)[0], name)


def size(x: Operand, *, reduce_instance_dims: bool = True, name: str | None = None) -> Column:
    """The number of values, of any dtype, that are not null."""
    return named(_fit("size_by", x, reduce_instance_dims)[0], name)


def mean(
    x: Operand,
    *,
    reduce_instance_dims: bool = True,
    name: str | None = None,
    output_dtype: DTypeLike = None,
) -> Column:
    """The mean of the finite values, or 0. By default it is `float32` only if `x` is."""
    return named(_fit("moments_by", x, reduce_instance_dims, _asked(output_dtype))[0], name)


def var(
    x: Operand,
    *,
    reduce_instance_dims: bool = True,
    name: str | None = None,
    output_dtype: DTypeLike = None,
) -> Column:
    """The mean squared distance of the finite values from their `mean`."""
    return named(_fit("moments_by", x, reduce_instance_dims, _asked(output_dtype))[1], name)


def median(x: Operand, *, reduce_instance_dims: bool = True, name: str | None = None) -> Column:
    """The middle of the finite values, or the mean of the middle two; with none, 0.

    It is exact up to 64,000 distinct values, and then off by at most 0.1% in rank.
    """
    return named(_fit("quantile_by", x, reduce_instance_dims, 0.5, None)[0], name)


def mode(x: Operand, *, name: str | None = None) -> Column:
    """The commonest number or string, or the smallest of those that tie. NaN is left out."""
    return named(column("mode", x), name)


def quantiles(
    x: Operand,
    num_buckets: int,
    epsilon: float | None = None,
    *,
    weights: Operand = None,
    reduce_instance_dims: bool = True,
    name: str | None = None,
) -> Column:
    """The `num_buckets - 1` values that cut `x` into buckets of equal weight, along a last axis.

    Boundary `k` is the smallest value whose cumulative weight exceeds `k / num_buckets` of the
    total. It has the dtype of `x`. NaN is left out.

    Args:
        x: Numbers, in any shape.
        num_buckets: How many buckets the boundaries make.
        epsilon: The most that a boundary's rank may be off, as a share of the total weight; by
            default the smaller of 0.01 and one bucket. Up to `64 / epsilon` distinct values, the
            result is exact.
        weights: What each row or value counts for. One that is not positive drops its values.
        reduce_instance_dims: Whether the positions within a row are pooled.
        name: Keeps the result in `fitted.values`.
    """
    [boundaries] = _fit("quantiles_by", x, reduce_instance_dims, num_buckets, epsilon, weights)
    return named(boundaries, name)


def tukey_location(
    x: Operand,
    *,
    reduce_instance_dims: bool = True,
    output_dtype: DTypeLike = None,
    name: str | None = None,
) -> Column:
    """The location of the Tukey HH distribution that has the L-moments of the finite values.

    That distribution is `location + scale * z * exp(h * z**2 / 2)` for a standard normal `z`,
    with one `h` for each side.
    """
    parameters = _tukey(x, reduce_instance_dims, output_dtype)
    return named(parameters[0], name)


def tukey_scale(
    x: Operand,
    *,
    reduce_instance_dims: bool = True,
    output_dtype: DTypeLike = None,
    name: str | None = None,
) -> Column:
    """The scale of the distribution that `tukey_location` describes; 1 for a constant column."""
    parameters = _tukey(x, reduce_instance_dims, output_dtype)
    return named(parameters[1], name)


def tukey_h_params(
    x: Operand,
    *,
    reduce_instance_dims: bool = True,
    output_dtype: DTypeLike = None,
    name: str | None = None,
) -> tuple[Column, Column]:
    """The left and right `h` of the distribution that `tukey_location` describes.

    Each is from 0, for a tail no heavier than a normal's, to below 1. A `name` keeps the pair.
    """
    *_, left, right = _tukey(x, reduce_instance_dims, output_dtype)
    named(column("stack", [left, right], 0), name)
    return left, right


def _tukey(x: Operand, is_pooled: bool, dtype: DTypeLike) -> list[Column]:
    return _fit("tukey_parameters_by", x, is_pooled, "exact", _asked(dtype))


def covariance(x: Operand, *, dtype: DTypeLike = None, name: str | None = None) -> Column:
    """The covariance matrix of the vectors along the last axis of `x`, dividing by their number.

    A vector with a null, NaN or infinite element is left out.
    """
    return named(column("covariance", x, _asked(dtype)), name)


def pca(
    x: Operand, output_dim: int | None = None, *, dtype: DTypeLike = None, name: str | None = None
) -> Column:
    """The first `output_dim` unit eigenvectors of the `covariance`, as the columns of a matrix.

    The one with the largest variance is first, and the largest component of each is positive.
    `(x - fp.mean(x, reduce_instance_dims=False)) @ fp.pca(x, 2)` projects onto two of them.
    """
    return named(column("pca", x, output_dim, _asked(dtype)), name)
