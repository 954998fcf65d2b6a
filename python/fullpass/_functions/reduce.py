"""Functions that combine or order the elements within a row.

A reduction skips nulls, and gives null for a list that is missing or holds only nulls. Its `axis`
is one axis within the row, several, or by default all of them. To reduce over the rows of a
dataset, use an analyzer such as `sum` or `mean`.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Literal, TypeAlias

from fullpass._column import Column, Operand, column
from fullpass._functions.math import DTypeLike, dtype_name
from fullpass._functions.shape import given_or_fitted
from fullpass._trace import call_many

Axes: TypeAlias = int | Sequence[int] | None


def _listed(axis: Axes) -> list[int] | None:
    if axis is None:
        return None
    return list(axis) if isinstance(axis, Sequence) else [axis]


def _over(axis: Axes, keepdims: bool) -> dict[str, object]:
    return {"axes": _listed(axis), "keepdims": keepdims}


def reduce_sum(x: Operand, axis: Axes = None, *, keepdims: bool = False) -> Column:
    """The sum within each row; 0 for an empty list.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.reduce_sum(inputs["x"])}
        >>> fp.fit_transform(preprocessing_fn, [{"x": [1, 2, 3]}, {"x": []}])[1]
        [{'y': 6}, {'y': 0}]
    """
    return column("reduce", x, "sum", _over(axis, keepdims))


def reduce_prod(x: Operand, axis: Axes = None, *, keepdims: bool = False) -> Column:
    """The product within each row; 1 for an empty list.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.reduce_prod(inputs["x"])}
        >>> fp.fit_transform(preprocessing_fn, [{"x": [2, 3]}, {"x": []}])[1]
        [{'y': 6}, {'y': 1}]
    """
    return column("reduce", x, "product", _over(axis, keepdims))


def reduce_mean(x: Operand, axis: Axes = None, *, keepdims: bool = False) -> Column:
    """The mean within each row, as a float; NaN for an empty list.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.reduce_mean(inputs["x"])}
        >>> fp.fit_transform(preprocessing_fn, [{"x": [1, None, 2]}])[1]
        [{'y': 1.5}]
    """
    return column("reduce", x, "mean", _over(axis, keepdims))


def reduce_min(x: Operand, axis: Axes = None, *, keepdims: bool = False) -> Column:
    """The smallest within each row; the dtype's largest value for an empty list.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.reduce_min(inputs["x"])}
        >>> fp.fit_transform(preprocessing_fn, [{"x": [3, 1, 2]}])[1]
        [{'y': 1}]
    """
    return column("reduce", x, "min", _over(axis, keepdims))


def reduce_max(x: Operand, axis: Axes = None, *, keepdims: bool = False) -> Column:
    """The largest within each row; the dtype's smallest value for an empty list.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.reduce_max(inputs["x"])}
        >>> fp.fit_transform(preprocessing_fn, [{"x": [3, 1, 2]}])[1]
        [{'y': 3}]
    """
    return column("reduce", x, "max", _over(axis, keepdims))


def reduce_any(x: Operand, axis: Axes = None, *, keepdims: bool = False) -> Column:
    """Whether any bool within each row is true.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.reduce_any(inputs["x"])}
        >>> fp.fit_transform(preprocessing_fn, [{"x": [True, False]}, {"x": []}])[1]
        [{'y': True}, {'y': False}]
    """
    return column("reduce_any", x, _over(axis, keepdims))


def reduce_all(x: Operand, axis: Axes = None, *, keepdims: bool = False) -> Column:
    """Whether every bool within each row is true.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.reduce_all(inputs["x"])}
        >>> fp.fit_transform(preprocessing_fn, [{"x": [True, False]}, {"x": []}])[1]
        [{'y': False}, {'y': True}]
    """
    return column("reduce_all", x, _over(axis, keepdims))


def reduce_variance(x: Operand, axis: Axes = None, *, keepdims: bool = False) -> Column:
    """The mean squared distance from the mean, within each row.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.reduce_variance(inputs["x"])}
        >>> fp.fit_transform(preprocessing_fn, [{"x": [1.0, 5.0]}])[1]
        [{'y': 4.0}]
    """
    return column("reduce_variance", x, _over(axis, keepdims))


def reduce_std(x: Operand, axis: Axes = None, *, keepdims: bool = False) -> Column:
    """The square root of `reduce_variance`.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.reduce_std(inputs["x"])}
        >>> fp.fit_transform(preprocessing_fn, [{"x": [1.0, 5.0]}])[1]
        [{'y': 2.0}]
    """
    return column("reduce_std", x, _over(axis, keepdims))


def reduce_logsumexp(x: Operand, axis: Axes = None, *, keepdims: bool = False) -> Column:
    """`log(sum(exp(x)))` within each row, without overflowing on the way.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.reduce_logsumexp(inputs["x"])}
        >>> fp.fit_transform(preprocessing_fn, [{"x": [1000.0, 1000.0]}])[1]
        [{'y': 1000.6931471805599}]
    """
    return column("reduce_logsumexp", x, _over(axis, keepdims))


def count_nonzero(x: Operand, axis: Axes = None, *, keepdims: bool = False) -> Column:
    """How many elements within each row are other than zero, false or the empty string.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.count_nonzero(inputs["x"])}
        >>> fp.fit_transform(preprocessing_fn, [{"x": [0, 4, 7]}])[1]
        [{'y': 2}]
    """
    return column("count_nonzero", x, _over(axis, keepdims))


def argmin(x: Operand, axis: int = -1, *, keepdims: bool = False) -> Column:
    """The first position of the smallest element, ignoring NaN. An empty list is an error.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.argmin(inputs["x"])}
        >>> fp.fit_transform(preprocessing_fn, [{"x": [3, 1, 1]}])[1]
        [{'y': 1}]
    """
    return column("reduce", x, "argmin", _over(axis, keepdims))


def argmax(x: Operand, axis: int = -1, *, keepdims: bool = False) -> Column:
    """The first position of the largest element, ignoring NaN. An empty list is an error.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.argmax(inputs["x"])}
        >>> fp.fit_transform(preprocessing_fn, [{"x": [3, 9, 9]}])[1]
        [{'y': 1}]
    """
    return column("reduce", x, "argmax", _over(axis, keepdims))


def norm(x: Operand, order: float = 2, axis: Axes = None, *, keepdims: bool = False) -> Column:
    """The vector norm within each row. `order` is positive, and may be infinite.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.norm(inputs["x"])}
        >>> fp.fit_transform(preprocessing_fn, [{"x": [3.0, 4.0]}])[1]
        [{'y': 5.0}]
    """
    return column("norm", x, None if order == math.inf else order, _over(axis, keepdims))


def l2_normalize(x: Operand, axis: Axes = None, *, epsilon: float = 1e-12) -> Column:
    """Divides by the Euclidean norm, or by the root of `epsilon` if that is larger.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.l2_normalize(inputs["x"])}
        >>> fp.fit_transform(preprocessing_fn, [{"x": [0.0, 2.0]}])[1]
        [{'y': [0.0, 1.0]}]
    """
    return column("l2_normalize", x, _listed(axis), epsilon)


def softmax(x: Operand, axis: int = -1) -> Column:
    """Each list as probabilities in proportion to `exp(x)`.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.softmax(inputs["x"])}
        >>> fp.fit_transform(preprocessing_fn, [{"x": [7.0, 7.0]}])[1]
        [{'y': [0.5, 0.5]}]
    """
    return column("softmax", x, axis)


def log_softmax(x: Operand, axis: int = -1) -> Column:
    """The logarithm of `softmax`, which stays finite where that rounds to 0.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.log_softmax(inputs["x"])}
        >>> fp.fit_transform(preprocessing_fn, [{"x": [0.0, -1000.0]}])[1]
        [{'y': [0.0, -1000.0]}]
    """
    return column("log_softmax", x, axis)


def cumsum(x: Operand, axis: int = -1, *, exclusive: bool = False, reverse: bool = False) -> Column:
    """The running sum along each list; if `exclusive`, without the element at each position.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.cumsum(inputs["x"])}
        >>> fp.fit_transform(preprocessing_fn, [{"x": [1, 2, 3]}])[1]
        [{'y': [1, 3, 6]}]
    """
    return column("cumsum", x, axis, {"exclusive": exclusive, "reverse": reverse})


def cumprod(
    x: Operand, axis: int = -1, *, exclusive: bool = False, reverse: bool = False
) -> Column:
    """The running product along each list; if `exclusive`, without the element at each position.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.cumprod(inputs["x"])}
        >>> fp.fit_transform(preprocessing_fn, [{"x": [2, 3, 4]}])[1]
        [{'y': [2, 6, 24]}]
    """
    return column("cumprod", x, axis, {"exclusive": exclusive, "reverse": reverse})


def sort(x: Operand, axis: int = -1, *, descending: bool = False) -> Column:
    """Sorts each list. Text goes by its bytes, NaN is the largest number, and nulls come last.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.sort(inputs["x"])}
        >>> fp.fit_transform(preprocessing_fn, [{"x": [3, None, 1]}])[1]
        [{'y': [1, 3, None]}]
    """
    return column("sort", x, axis, descending)


def argsort(x: Operand, axis: int = -1, *, descending: bool = False) -> Column:
    """The positions that would `sort` each list. Equal elements keep their order.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.argsort(inputs["x"])}
        >>> fp.fit_transform(preprocessing_fn, [{"x": [30, 10, 20]}])[1]
        [{'y': [1, 2, 0]}]
    """
    return column("argsort", x, axis, descending)


def top_k(x: Operand, k: Operand) -> tuple[Column, Column]:
    """The `k` largest elements along the last axis, largest first, and their positions.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     values, positions = fp.top_k(inputs["x"], 2)
        ...     return {"values": values, "positions": positions}
        >>> fp.fit_transform(preprocessing_fn, [{"x": [3, 9, 5]}])[1]
        [{'values': [9, 5], 'positions': [1, 2]}]
    """
    values, positions = call_many("top_k", x, k)
    return Column(values), Column(positions)


def searchsorted(
    sorted_values: Operand, x: Operand, side: Literal["left", "right"] = "left"
) -> Column:
    """Where each element of `x` would go in a rising list, before or after its equals.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.searchsorted([10, 20, 30], inputs["x"])}
        >>> fp.fit_transform(preprocessing_fn, [{"x": 5}, {"x": 20}, {"x": 99}])[1]
        [{'y': 0}, {'y': 1}, {'y': 3}]
    """
    return column("search_sorted", sorted_values, x, side)


def matmul(a: Operand, b: Operand) -> Column:
    """The matrix product within each row, also written `a @ b`. Either may be a constant.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.matmul(fp.stack([inputs["a"], inputs["b"]]), [[1, 1], [1, -1]])}
        >>> fp.fit_transform(preprocessing_fn, [{"a": 5, "b": 2}])[1]
        [{'y': [7, 3]}]
    """
    return column("matmul", a, b)


def bincount(ids: Operand, size: Operand, weights: Operand = None) -> Column:
    """How often each id below `size` occurs in each list, or the sum of its `weights`.

    An id that is null or out of range counts for nothing, as does a missing list.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.bincount(inputs["ids"], 3)}
        >>> fp.fit_transform(preprocessing_fn, [{"ids": [0, 2, 2, 7]}])[1]
        [{'y': [1, 0, 2]}]
    """
    return column("bincount", ids, size, weights)


def multi_hot(ids: Operand, size: Operand = None, *, dtype: DTypeLike = "float32") -> Column:
    """1 for each id below `size` that occurs in the list and 0 for the others, as `bincount`.

    By default `size` is the number of ids of the vocabulary, buckets or hash that gave them.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.multi_hot(fp.compute_and_apply_vocabulary(inputs["tags"]))}
        >>> fp.fit_transform(preprocessing_fn, [{"tags": ["a", "b", "a"]}, {"tags": ["a"]}])[1]
        [{'y': [1.0, 1.0]}, {'y': [1.0, 0.0]}]
    """
    return column("multi_hot", ids, given_or_fitted(size, ids), dtype_name(dtype))
