"""Functions that turn numbers into the ids of ranges. A value on a boundary goes up."""

from __future__ import annotations

from fullpass._column import Column, Operand, column
from fullpass._functions.analyzers import quantiles
from fullpass._strata import Unseen, policy, required_key, strata


def bucketize(
    x: Operand,
    num_buckets: int,
    epsilon: float | None = None,
    *,
    weights: Operand = None,
    elementwise: bool = False,
    name: str | None = None,
) -> Column:
    """The id of each value's bucket, among `num_buckets` that hold equal shares of the dataset.

    The boundaries are the `quantiles`, which a `name` keeps in `fitted.values`. Repeated ones leave
    some ids unused. NaN gives null.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.bucketize(inputs["x"], 2)}
        >>> fp.fit_transform(preprocessing_fn, [{"x": 1}, {"x": 5}, {"x": 20}, {"x": 900}])[1]
        [{'y': 0}, {'y': 0}, {'y': 1}, {'y': 1}]
    """
    if name is not None:
        pooled = not elementwise
        quantiles(x, num_buckets, epsilon, weights=weights, reduce_instance_dims=pooled, name=name)
    parts = strata(x, elementwise=elementwise)
    return column("bucketize_by", *parts, num_buckets, epsilon, weights, "null")


def bucketize_per_key(
    x: Operand,
    key: Operand,
    num_buckets: int,
    epsilon: float | None = None,
    *,
    weights: Operand = None,
    unseen: Unseen = "global",
) -> Column:
    """`bucketize` among the values of each key, a string or integer for each row or each value.

    A null key gives null. An unseen one uses the boundaries of the whole column, unless `unseen` is
    `"null"`, `"error"` or an id.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.bucketize_per_key(inputs["price"], inputs["shop"], 2)}
        >>> rows = [{"shop": "a", "price": n} for n in (1, 2)]
        >>> rows += [{"shop": "b", "price": n} for n in (10, 20)]
        >>> fp.fit_transform(preprocessing_fn, rows)[1]
        [{'y': 0}, {'y': 1}, {'y': 0}, {'y': 1}]
    """
    parts = strata(x, required_key(key), unseen=policy(unseen))
    return column("bucketize_by", *parts, num_buckets, epsilon, weights, "null")


def apply_buckets(x: Operand, bucket_boundaries: Operand) -> Column:
    """The number of boundaries, a rising list, at or below each value. NaN gives null.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.apply_buckets(inputs["age"], [18, 65])}
        >>> fp.fit_transform(preprocessing_fn, [{"age": 9}, {"age": 18}, {"age": 70}])[1]
        [{'y': 0}, {'y': 1}, {'y': 2}]
    """
    return column("apply_buckets", x, bucket_boundaries, "null")


def apply_buckets_with_interpolation(x: Operand, bucket_boundaries: Operand) -> Column:
    """Maps the finite boundaries to even steps from 0 to 1, and values to the lines between them.

    With `quantiles` as the boundaries, this estimates each value's rank. A value outside them
    gives 0 or 1, and NaN gives null.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.apply_buckets_with_interpolation(inputs["x"], [0, 10, 100])}
        >>> fp.fit_transform(preprocessing_fn, [{"x": 5}, {"x": 55}, {"x": 200}])[1]
        [{'y': 0.25}, {'y': 0.75}, {'y': 1.0}]
    """
    return column("apply_buckets_with_interpolation", x, bucket_boundaries, "null", "float32")
