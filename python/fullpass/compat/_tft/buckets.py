"""tf.Transform's bucketizers."""

from __future__ import annotations

from typing import Any

from fullpass._errors import TraceError
from fullpass._native import Expr
from fullpass._trace import call
from fullpass.compat._fitting import by_key, cast, float_dtype, weights_of
from fullpass.compat._registry import export
from fullpass.compat._scopes import name_scope
from fullpass.compat._tensors import AnyTensor, Tensor, as_dtype, constant_expr, convert, known
from fullpass.compat._tft.analyzers import quantiles


@export("tft.bucketize")
def bucketize(
    x: Any,
    num_buckets: int,
    epsilon: float | None = None,
    weights: Any = None,
    elementwise: bool = False,
    name: str | None = None,
) -> AnyTensor:
    tensor = convert(x)
    if elementwise and not isinstance(tensor, Tensor):
        raise TraceError("elementwise=True needs a dense tensor; use tf.sparse.to_dense")
    with name_scope(name or "bucketize"):
        boundaries = quantiles(tensor, num_buckets, epsilon, weights, not elementwise, name)
        if not elementwise:
            return apply_buckets(tensor, boundaries)
        lists = boundaries.expr if tensor.ndim > 1 else call("squeeze", boundaries.expr, 0)
        return tensor.with_elements(call("search_buckets", *_comparable(tensor, lists), "last"))


@export("tft.bucketize_per_key")
def bucketize_per_key(
    x: Any,
    key: Any,
    num_buckets: int,
    epsilon: float | None = None,
    weights: Any = None,
    name: str | None = None,
) -> AnyTensor:
    with name_scope(name or "bucketize_per_key"):
        parts, count = by_key(x, key, "float32"), known(num_buckets, "num_buckets")
        ids = call("bucketize_by", *parts, count, epsilon, weights_of(weights), "last")
        return convert(x).with_elements(ids)


@export("tft.apply_buckets")
def apply_buckets(x: Any, bucket_boundaries: Any, name: str | None = None) -> AnyTensor:
    tensor = convert(x)
    with name_scope(name or "apply_buckets"):
        operands = _comparable(tensor, constant_expr(bucket_boundaries, "bucket_boundaries"))
        return tensor.with_elements(call("apply_buckets", *operands, "last"))


@export("tft.apply_buckets_with_interpolation")
def apply_buckets_with_interpolation(
    x: Any, bucket_boundaries: Any, name: str | None = None
) -> AnyTensor:
    tensor = convert(x)
    with name_scope(name or "buckets_with_interpolation"):
        operands = _comparable(tensor, constant_expr(bucket_boundaries, "bucket_boundaries"))
        places = call("apply_buckets_with_interpolation", *operands, "last", float_dtype(tensor))
        return tensor.with_elements(places)


def _comparable(x: AnyTensor, boundaries: Expr) -> tuple[Expr, Expr]:
    """Both in whichever of their dtypes reaches further, so that int64 meets float32 as float32."""
    wider = max(as_dtype(boundaries.dtype), x.dtype, key=lambda dtype: dtype.max).name
    return cast(x.elements, wider), cast(boundaries, wider)
