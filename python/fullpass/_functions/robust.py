"""Functions that scale or clip a column that is skewed, or has outliers.

Each leaves NaN and the infinities out of its fit, and passes NaN through. With `elementwise=True`
each position within the row is fitted on its own.

Quantiles are interpolated, as in NumPy. Their ranks are off by at most `epsilon`, by default 0.001,
and up to `64 / epsilon` distinct values they are exact.
"""

from __future__ import annotations

from typing import Literal

from fullpass._column import Column, Operand, column
from fullpass._functions.analyzers import named
from fullpass._functions.math import DTypeLike, dtype_name
from fullpass._strata import strata
from fullpass._trace import call_many


def scale_robust(
    x: Operand,
    lower: float = 0.25,
    upper: float = 0.75,
    *,
    epsilon: float | None = None,
    elementwise: bool = False,
    output_dtype: DTypeLike = "float32",
) -> Column:
    """`x` less its median, over the distance from its `lower` quantile to its `upper`.

    Where those are equal it is only centred. This is scikit-learn's `RobustScaler`.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.scale_robust(inputs["x"])}
        >>> rows = [{"x": 1}, {"x": 2}, {"x": 3}, {"x": 4}, {"x": 99}]
        >>> fp.fit_transform(preprocessing_fn, rows)[1]
        [{'y': -1.0}, {'y': -0.5}, {'y': 0.0}, {'y': 0.5}, {'y': 48.0}]
    """
    parts = strata(x, elementwise=elementwise)
    return column("scale_robust_by", *parts, [lower, upper], epsilon, dtype_name(output_dtype))


def winsorize(
    x: Operand,
    lower: float = 0.01,
    upper: float = 0.99,
    *,
    epsilon: float | None = None,
    elementwise: bool = False,
) -> Column:
    """`x` clipped to its `lower` and `upper` quantiles, which are rounded if it is integers.

    It keeps the dtype of `x`, and brings an infinity to its bounds.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.winsorize(inputs["x"], 0.25, 0.75)}
        >>> rows = [{"x": 1}, {"x": 2}, {"x": 3}, {"x": 4}, {"x": 99}]
        >>> fp.fit_transform(preprocessing_fn, rows)[1]
        [{'y': 2}, {'y': 2}, {'y': 3}, {'y': 4}, {'y': 4}]
    """
    return column("winsorize_by", *strata(x, elementwise=elementwise), [lower, upper], epsilon)


def scale_to_quantile(
    x: Operand,
    distribution: Literal["uniform", "normal"] = "uniform",
    *,
    num_quantiles: int = 1000,
    epsilon: float | None = None,
    elementwise: bool = False,
    output_dtype: DTypeLike = "float32",
) -> Column:
    """Each value's rank in the fit, from 0 to 1, or the normal score of that, within about ±5.2.

    The rank is interpolated between `num_quantiles` fitted ones, as by scikit-learn's
    `QuantileTransformer`. Equal values share their middle rank, except that the smallest give 0
    and the largest 1, as does whatever lies beyond them. A constant column gives the middle.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.scale_to_quantile(inputs["x"], num_quantiles=3)}
        >>> fp.fit_transform(preprocessing_fn, [{"x": 1}, {"x": 2}, {"x": 1000}])[1]
        [{'y': 0.0}, {'y': 0.5}, {'y': 1.0}]
    """
    options = {
        "distribution": distribution,
        "num_quantiles": num_quantiles,
        "epsilon": epsilon,
        "elementwise": bool(elementwise),
        "dtype": dtype_name(output_dtype),
    }
    return column("scale_to_quantile", x, options)


def scale_by_power(
    x: Operand,
    method: Literal["yeo_johnson", "box_cox"] = "yeo_johnson",
    *,
    standardize: bool = True,
    elementwise: bool = False,
    output_dtype: DTypeLike = "float32",
    name: str | None = None,
) -> Column:
    """`x` under the power transform that makes it likeliest to be normal.

    This is scikit-learn's `PowerTransformer`. Its λ is exact up to 8,192 distinct values, and then
    comes from that many bins.

    Args:
        x: Numbers, in any shape.
        method: For `"box_cox"`, a value that is not positive is an error, in the fit or later.
        standardize: Whether the result is then z-scored, which takes another pass.
        elementwise: Whether each position within the row is fitted on its own.
        output_dtype: The float that the result is given in.
        name: Keeps λ in `fitted.values`.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.scale_by_power(inputs["x"], "box_cox")}
        >>> rows = fp.fit_transform(preprocessing_fn, [{"x": 10**n} for n in range(4)])[1]
        >>> [round(row["y"], 2) for row in rows]
        [-1.34, -0.45, 0.45, 1.34]
    """
    parts = strata(x, elementwise=elementwise)
    if name is not None:
        named(Column(call_many("power_exponent_by", *parts, method)[0]), name)
    options = {
        "method": method,
        "standardize": bool(standardize),
        "dtype": dtype_name(output_dtype),
    }
    return column("scale_by_power_by", *parts, options)
