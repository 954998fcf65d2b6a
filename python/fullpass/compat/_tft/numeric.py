"""tf.Transform's analyzers, scalers and bucketizers of numbers."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

from fullpass._errors import TraceError
from fullpass._native import Expr
from fullpass._trace import call, current_trace, is_tracing
from fullpass.compat._registry import export
from fullpass.compat._scopes import name_scope
from fullpass.compat._tensors import (
    AnyTensor,
    Dense,
    Lead,
    analyzed,
    as_dtype,
    constant_expr,
    convert,
    known,
)


def _cast(x: Expr, dtype: str) -> Expr:
    return call("cast_with", x, dtype, "wrap")


def _float_dtype(x: Expr, output_dtype: Any) -> str:
    if output_dtype is not None:
        return as_dtype(output_dtype).name
    return "float64" if x.dtype == "float64" else "float32"


def _result(value: Expr, name: str | None) -> Dense:
    if name and is_tracing():
        with suppress(TraceError):
            current_trace().pipeline.value(name, value)
    return Dense(value, Lead.NONE)


def _pooled(is_pooled: bool) -> None:
    if not is_pooled:
        raise TraceError("an elementwise fit is not supported")


def _define_plain(function: str) -> None:
    @export(f"tft.{function}")
    def analyzer(x: Any, reduce_instance_dims: bool = True, name: str | None = None) -> Dense:
        _pooled(reduce_instance_dims)
        with name_scope(name or function):
            return _result(call(function, analyzed(x)), name)


def _define_moment(function: str) -> None:
    @export(f"tft.{function}")
    def analyzer(
        x: Any, reduce_instance_dims: bool = True, name: str | None = None, output_dtype: Any = None
    ) -> Dense:
        _pooled(reduce_instance_dims)
        with name_scope(name or function):
            x = analyzed(x)
            return _result(call(function, _cast(x, _float_dtype(x, output_dtype))), name)


for _function in ("min", "max", "sum", "size"):
    _define_plain(_function)
for _function in ("mean", "var"):
    _define_moment(_function)


@export("tft.quantiles")
def quantiles(
    x: Any,
    num_buckets: int,
    epsilon: float | None,
    weights: Any = None,
    reduce_instance_dims: bool = True,
    name: str | None = None,
) -> Dense:
    _pooled(reduce_instance_dims)
    with name_scope(name or "quantiles"):
        weights = None if weights is None else analyzed(weights)
        x = _cast(analyzed(x), "float32")
        boundaries = call("quantiles", x, known(num_buckets, "num_buckets"), epsilon, weights)
        return _result(call("expand_dims", boundaries, 0), name)


@export("tft.scale_to_z_score")
def scale_to_z_score(
    x: Any, elementwise: bool = False, name: str | None = None, output_dtype: Any = None
) -> AnyTensor:
    _pooled(not elementwise)
    with name_scope(name or "scale_to_z_score"):
        values = analyzed(x)
        dtype = _float_dtype(values, output_dtype)
        return convert(x).with_elements(call("z_score", _cast(values, dtype), dtype))


@export("tft.scale_by_min_max")
def scale_by_min_max(
    x: Any,
    output_min: float = 0.0,
    output_max: float = 1.0,
    elementwise: bool = False,
    name: str | None = None,
) -> AnyTensor:
    _pooled(not elementwise)
    with name_scope(name or "scale_by_min_max"):
        scaled = call("scale_by_min_max", _cast(analyzed(x), "float32"), output_min, output_max)
        return convert(x).with_elements(scaled)


@export("tft.scale_to_0_1")
def scale_to_0_1(x: Any, elementwise: bool = False, name: str | None = None) -> AnyTensor:
    return scale_by_min_max(x, elementwise=elementwise, name=name or "scale_to_0_1")


@export("tft.bucketize")
def bucketize(
    x: Any,
    num_buckets: int,
    epsilon: float | None = None,
    weights: Any = None,
    elementwise: bool = False,
    name: str | None = None,
) -> AnyTensor:
    with name_scope(name or "bucketize"):
        return apply_buckets(x, quantiles(x, num_buckets, epsilon, weights, not elementwise))


@export("tft.apply_buckets")
def apply_buckets(x: Any, bucket_boundaries: Any, name: str | None = None) -> AnyTensor:
    with name_scope(name or "apply_buckets"):
        tensor, boundaries = convert(x), constant_expr(bucket_boundaries, "bucket_boundaries")
        wider = max(tensor.dtype, as_dtype(boundaries.dtype), key=lambda dtype: dtype.max).name
        ids = call("apply_buckets", _cast(tensor.elements, wider), _cast(boundaries, wider), "last")
        return tensor.with_elements(ids)
