"""Functions that reduce a column of numbers, over the whole dataset, to a constant.

They skip nulls, and read the values that are present in lists and sparse columns. With
`reduce_instance_dims=False`, each position within the row gets a result of its own, from the rows
that have a value there. A `name` keeps the result in `fitted.values`.

NaN and the infinities count in `min`, `max`, `sum` and `size`. Means, variances, medians and
Tukey's parameters leave them out with a warning, and are found in `float64`, measured from the mean
so that nothing cancels.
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
    """The smallest value, or NaN if any is. With no values, the largest that the dtype holds.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     fp.min(inputs["x"], name="least")
        ...     return {"x": inputs["x"]}
        >>> fp.analyze(preprocessing_fn, [{"x": 3}, {"x": None}, {"x": 1}]).values
        {'least': 1}
    """
    return named(_fit("extrema_by", x, reduce_instance_dims, "include")[0], name)


def max(x: Operand, *, reduce_instance_dims: bool = True, name: str | None = None) -> Column:
    """The largest value, or NaN if any is. With no values, the negative of `min`'s result.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     fp.max(inputs["x"], reduce_instance_dims=False, name="most")
        ...     return {"x": inputs["x"]}
        >>> fp.analyze(preprocessing_fn, [{"x": [1, 8]}, {"x": [4, 2]}]).values
        {'most': [4, 8]}
    """
    return named(_fit("extrema_by", x, reduce_instance_dims, "include")[1], name)


def sum(x: Operand, *, reduce_instance_dims: bool = True, name: str | None = None) -> Column:
    """The total. Integers give an exact `int64`; floats are added in `float64`.

    An integer total past `int64` is an error.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     fp.sum(inputs["x"], name="total")
        ...     return {"x": inputs["x"]}
        >>> fp.analyze(preprocessing_fn, [{"x": [1, 2]}, {"x": [4]}]).values
        {'total': 7}
    """
    return named(_fit("sum_by", x, reduce_instance_dims)[0], name)


def size(x: Operand, *, reduce_instance_dims: bool = True, name: str | None = None) -> Column:
    """The number of values, of any dtype, that are not null.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     fp.size(inputs["x"], name="values")
        ...     return {"x": inputs["x"]}
        >>> fp.analyze(preprocessing_fn, [{"x": "a"}, {"x": None}, {"x": "b"}]).values
        {'values': 2}
    """
    return named(_fit("size_by", x, reduce_instance_dims)[0], name)


def mean(
    x: Operand,
    *,
    reduce_instance_dims: bool = True,
    name: str | None = None,
    output_dtype: DTypeLike = None,
) -> Column:
    """The mean of the finite values, or 0. By default it is `float32` only if `x` is.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": inputs["x"] - fp.mean(inputs["x"])}
        >>> fp.fit_transform(preprocessing_fn, [{"x": 1}, {"x": None}, {"x": 5}])[1]
        [{'y': -2.0}, {'y': None}, {'y': 2.0}]
    """
    return named(_fit("moments_by", x, reduce_instance_dims, _asked(output_dtype))[0], name)


def var(
    x: Operand,
    *,
    reduce_instance_dims: bool = True,
    name: str | None = None,
    output_dtype: DTypeLike = None,
) -> Column:
    """The mean squared distance of the finite values from their `mean`.

    One too large for `float64` is an error.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     fp.var(inputs["x"], name="variance")
        ...     return {"x": inputs["x"]}
        >>> fp.analyze(preprocessing_fn, [{"x": 1}, {"x": 5}]).values
        {'variance': 4.0}
    """
    return named(_fit("moments_by", x, reduce_instance_dims, _asked(output_dtype))[1], name)


def median(x: Operand, *, reduce_instance_dims: bool = True, name: str | None = None) -> Column:
    """The middle of the finite values, or the mean of the middle two; with none, 0.

    It is exact up to 64,000 distinct values, and then off by at most 0.1% in rank.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     fp.median(inputs["x"], name="middle")
        ...     return {"x": inputs["x"]}
        >>> fp.analyze(preprocessing_fn, [{"x": 1}, {"x": 2}, {"x": 3}, {"x": 100}]).values
        {'middle': 2.5}
    """
    return named(_fit("quantile_by", x, reduce_instance_dims, 0.5, None)[0], name)


def mode(x: Operand, *, name: str | None = None) -> Column:
    """The commonest number or string, or the smallest of those that tie. NaN is left out.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     fp.mode(inputs["x"], name="usual")
        ...     return {"x": inputs["x"]}
        >>> fp.analyze(preprocessing_fn, [{"x": "b"}, {"x": "a"}, {"x": "b"}]).values
        {'usual': 'b'}
    """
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

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     fp.quantiles(inputs["x"], 4, name="quartiles")
        ...     return {"x": inputs["x"]}
        >>> fp.analyze(preprocessing_fn, [{"x": n} for n in range(100)]).values
        {'quartiles': [25, 50, 75]}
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

    The L-moments are those of the whole column: exact up to 8,192 distinct values, and then from
    that many bins.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     fp.tukey_location(inputs["x"], name="location")
        ...     return {"x": inputs["x"]}
        >>> fp.analyze(preprocessing_fn, [{"x": 1}, {"x": 2}, {"x": 3}, {"x": 4}, {"x": 5}]).values
        {'location': 3.0}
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
    """The scale of the distribution that `tukey_location` describes; 1 for a constant column.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     fp.tukey_scale(inputs["x"], output_dtype="float32", name="scale")
        ...     return {"x": inputs["x"]}
        >>> fp.analyze(preprocessing_fn, [{"x": 1}, {"x": 2}, {"x": 3}, {"x": 4}, {"x": 5}]).values
        {'scale': 1.7724539041519165}
    """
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

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     fp.tukey_h_params(inputs["x"], name="h")
        ...     return {"x": inputs["x"]}
        >>> fitted = fp.analyze(preprocessing_fn, [{"x": 1.1**n} for n in range(50)])
        >>> [round(h, 2) for h in fitted.values["h"]]
        [0.0, 0.07]
    """
    *_, left, right = _tukey(x, reduce_instance_dims, output_dtype)
    named(column("stack", [left, right], 0), name)
    return left, right


def _tukey(x: Operand, is_pooled: bool, dtype: DTypeLike) -> list[Column]:
    return _fit("tukey_parameters_by", x, is_pooled, "exact", _asked(dtype))


def covariance(x: Operand, *, dtype: DTypeLike = None, name: str | None = None) -> Column:
    """The covariance matrix of the vectors along the last axis of `x`, dividing by their number.

    A vector with a null, NaN or infinite element is left out.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     fp.covariance(fp.stack([inputs["a"], inputs["b"]]), name="matrix")
        ...     return {"a": inputs["a"]}
        >>> fp.analyze(preprocessing_fn, [{"a": 0, "b": 4}, {"a": 2, "b": 0}]).values
        {'matrix': [[1.0, -2.0], [-2.0, 4.0]]}
    """
    return named(column("covariance", x, _asked(dtype)), name)


def pca(
    x: Operand, output_dim: int | None = None, *, dtype: DTypeLike = None, name: str | None = None
) -> Column:
    """The first `output_dim` unit eigenvectors of the `covariance`, as the columns of a matrix.

    The one with the largest variance is first, and the largest component of each is positive.
    `(x - fp.mean(x, reduce_instance_dims=False)) @ fp.pca(x, 2)` projects onto two of them.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     x = fp.stack([inputs["a"], inputs["b"]])
        ...     return {"y": (x - fp.mean(x, reduce_instance_dims=False)) @ fp.pca(x, 1)}
        >>> fp.fit_transform(preprocessing_fn, [{"a": 0, "b": 0}, {"a": 3, "b": 4}])[1]
        [{'y': [-2.5]}, {'y': [2.5]}]
    """
    return named(column("pca", x, output_dim, _asked(dtype)), name)
