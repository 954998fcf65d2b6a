"""tf.Transform's analyzers of numbers."""

from __future__ import annotations

from typing import Any

from fullpass._errors import TraceError
from fullpass._native import Expr
from fullpass._trace import call, call_many
from fullpass.compat._fitting import by_position, float_dtype, result, weights_of
from fullpass.compat._registry import export
from fullpass.compat._scopes import name_scope
from fullpass.compat._tensors import Dense, SparseTensor, Tensor, analyzed, as_dtype, convert, known


@export("tft.min")
def min(x: Any, reduce_instance_dims: bool = True, name: str | None = None) -> Dense:
    with name_scope(name or "min"):
        return result(_extrema(x, reduce_instance_dims)[0], name)


@export("tft.max")
def max(x: Any, reduce_instance_dims: bool = True, name: str | None = None) -> Dense:
    with name_scope(name or "max"):
        return result(_extrema(x, reduce_instance_dims)[1], name)


def _extrema(x: Any, is_pooled: bool) -> list[Expr]:
    bounds = call_many("extrema_by", *by_position(x, not is_pooled), "include")
    if is_pooled or not (isinstance(x, SparseTensor) and x.dtype.is_floating):
        return bounds
    is_never_filled = call("compare", bounds[0], "greater", bounds[1])
    return [call("choose", is_never_filled, float("nan"), bound) for bound in bounds]


@export("tft.sum")
def sum(x: Any, reduce_instance_dims: bool = True, name: str | None = None) -> Dense:
    with name_scope(name or "sum"):
        return result(call_many("sum_by", *by_position(x, not reduce_instance_dims))[0], name)


@export("tft.size")
def size(x: Any, reduce_instance_dims: bool = True, name: str | None = None) -> Dense:
    with name_scope(name or "size"):
        return result(call_many("size_by", *by_position(x, not reduce_instance_dims))[0], name)


@export("tft.mean")
def mean(
    x: Any, reduce_instance_dims: bool = True, name: str | None = None, output_dtype: Any = None
) -> Dense:
    with name_scope(name or "mean"):
        return result(_moments(x, reduce_instance_dims, output_dtype)[0], name)


@export("tft.var")
def var(
    x: Any, reduce_instance_dims: bool = True, name: str | None = None, output_dtype: Any = None
) -> Dense:
    with name_scope(name or "var"):
        return result(_moments(x, reduce_instance_dims, output_dtype)[1], name)


@export("tft.tukey_location")
def tukey_location(
    x: Any, reduce_instance_dims: bool = True, output_dtype: Any = None, name: str | None = None
) -> Dense:
    with name_scope(name or "tukey_location"):
        location, *_ = _tukey(x, reduce_instance_dims, output_dtype)
        return result(location, name)


@export("tft.tukey_scale")
def tukey_scale(
    x: Any, reduce_instance_dims: bool = True, output_dtype: Any = None, name: str | None = None
) -> Dense:
    with name_scope(name or "tukey_scale"):
        _, scale, *_ = _tukey(x, reduce_instance_dims, output_dtype)
        return result(scale, name)


@export("tft.tukey_h_params")
def tukey_h_params(
    x: Any, reduce_instance_dims: bool = True, output_dtype: Any = None, name: str | None = None
) -> tuple[Dense, Dense]:
    with name_scope(name or "tukey_h_params"):
        *_, left, right = _tukey(x, reduce_instance_dims, output_dtype)
        result(call("stack", [left, right], 0), name)
        return result(left), result(right)


def _moments(x: Any, is_pooled: bool, output_dtype: Any) -> list[Expr]:
    dtype = float_dtype(x, output_dtype)
    return call_many("moments_by", *by_position(x, not is_pooled, dtype), dtype)


def _tukey(x: Any, is_pooled: bool, output_dtype: Any) -> list[Expr]:
    dtype = float_dtype(x, output_dtype)
    return call_many("tukey_parameters_by", *by_position(x, not is_pooled, dtype), "coarse", dtype)


@export("tft.quantiles")
def quantiles(
    x: Any,
    num_buckets: int,
    epsilon: float | None,
    weights: Any = None,
    reduce_instance_dims: bool = True,
    name: str | None = None,
) -> Dense:
    with name_scope(name or "quantiles"):
        parts = by_position(x, not reduce_instance_dims, "float32")
        count = known(num_buckets, "num_buckets")
        [boundaries] = call_many("quantiles_by", *parts, count, epsilon, weights_of(weights))
        is_list = len(boundaries.dims) == 1
        return result(call("expand_dims", boundaries, 0) if is_list else boundaries, name)


@export("tft.covariance")
def covariance(x: Any, dtype: Any, name: str | None = None) -> Dense:
    with name_scope(name or "covariance"):
        return result(call("covariance", _vectors(x), as_dtype(dtype).name), name)


@export("tft.pca")
def pca(x: Any, output_dim: int | None, dtype: Any, name: str | None = None) -> Dense:
    with name_scope(name or "pca"):
        count = known(output_dim, "output_dim")
        return result(call("pca", _vectors(x), count, as_dtype(dtype).name), name)


def _vectors(x: Any) -> Expr:
    tensor = convert(x)
    if not isinstance(tensor, Tensor) or tensor.ndim != 2:
        raise TraceError(f"expected a dense tensor of rank 2, found {tensor!r}")
    return analyzed(tensor)
