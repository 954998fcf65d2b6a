"""`tf.sparse`."""

from __future__ import annotations

from typing import Any

from fullpass._errors import TraceError
from fullpass.compat._registry import export
from fullpass.compat._tensors import AnyTensor, SparseTensor, constant_expr, convert
from fullpass.compat._tf.constants import zero


def sparse_argument(value: Any) -> SparseTensor:
    """An argument that must be sparse."""
    tensor = convert(value)
    if not isinstance(tensor, SparseTensor):
        raise TraceError(f"expected a sparse tensor, found {tensor!r}")
    return tensor


@export("tf.sparse.to_dense", v1=["tf.sparse_tensor_to_dense"])
def to_dense(
    sp_input: Any, default_value: Any = None, validate_indices: bool = True, name: str | None = None
) -> AnyTensor:
    x = sparse_argument(sp_input)
    default = zero(x.dtype) if default_value is None else convert(default_value, x.dtype)
    return x.filled(constant_expr(default, "default_value"))


@export(v1=["tf.sparse_to_dense"])
def sparse_to_dense(
    sparse_indices: Any,
    output_shape: Any,
    sparse_values: Any,
    default_value: Any = 0,
    validate_indices: bool = True,
    name: str | None = None,
) -> AnyTensor:
    return to_dense(SparseTensor(sparse_indices, sparse_values, output_shape), default_value)


@export("tf.sparse.reset_shape", v1=["tf.sparse_reset_shape"])
def reset_shape(sp_input: Any, new_shape: Any = None) -> SparseTensor:
    x = sparse_argument(sp_input)
    if new_shape is None:
        raise TraceError("without new_shape, the shape would depend on the other rows of a batch")
    return SparseTensor(x.indices, x.values, new_shape)
