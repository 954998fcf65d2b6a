"""Descriptions of tensors, and questions about what a value is."""

from __future__ import annotations

from typing import Any

from fullpass.compat._registry import export
from fullpass.compat._tensors import (
    AnyTensor,
    Dense,
    RaggedTensor,
    SparseTensor,
    Tensor,
    TensorShape,
    as_dtype,
    convert,
    dtypes,
)


@export("tf.TypeSpec")
class TypeSpec:
    """A kind of tensor, with its shape and dtype."""

    value_type: type[AnyTensor]

    def __init__(self, shape: Any = None, dtype: Any = dtypes.float32) -> None:
        self.shape = TensorShape(shape)
        self.dtype = as_dtype(dtype)

    @classmethod
    def from_value(cls, value: Any) -> TypeSpec:
        return type_spec_from_value(value)

    def is_compatible_with(self, spec_or_value: Any) -> bool:
        other = spec_or_value
        other = other if isinstance(other, TypeSpec) else type_spec_from_value(other)
        is_alike = type(self) is type(other) and self.dtype is other.dtype
        return is_alike and self.shape.is_compatible_with(other.shape)

    def __eq__(self, other: object) -> bool:
        return type(self) is type(other) and vars(self) == vars(other)

    def __hash__(self) -> int:
        return hash((self.shape, self.dtype))

    def __repr__(self) -> str:
        return f"{type(self).__name__}(shape={self.shape}, dtype={self.dtype!r})"


@export("tf.TensorSpec")
class TensorSpec(TypeSpec):
    """A dense tensor's shape and dtype."""

    value_type = Tensor

    def __init__(self, shape: Any, dtype: Any = dtypes.float32, name: str | None = None) -> None:
        super().__init__(shape, dtype)
        self.name = name

    @classmethod
    def from_tensor(cls, tensor: Any, name: str | None = None) -> TensorSpec:
        return cls(tensor.shape, tensor.dtype, name)


@export("tf.SparseTensorSpec")
class SparseTensorSpec(TypeSpec):
    """A sparse tensor's shape and dtype."""

    value_type = SparseTensor


@export("tf.RaggedTensorSpec")
class RaggedTensorSpec(TypeSpec):
    """A ragged tensor's shape, dtype and number of ragged axes."""

    value_type = RaggedTensor

    def __init__(
        self,
        shape: Any = None,
        dtype: Any = dtypes.float32,
        ragged_rank: int | None = None,
        row_splits_dtype: Any = dtypes.int64,
        flat_values_spec: None = None,
    ) -> None:
        super().__init__(shape, dtype)
        self.ragged_rank = (self.shape.rank or 1) - 1 if ragged_rank is None else ragged_rank
        self.row_splits_dtype = as_dtype(row_splits_dtype)


@export("tf.type_spec_from_value")
def type_spec_from_value(value: Any) -> TypeSpec:
    x = convert(value)
    if isinstance(x, RaggedTensor):
        return RaggedTensorSpec(x.shape, x.dtype, x.ragged_rank)
    return (SparseTensorSpec if isinstance(x, SparseTensor) else TensorSpec)(x.shape, x.dtype)


@export("tf.is_tensor")
def is_tensor(x: object) -> bool:
    return isinstance(x, AnyTensor)


@export("tf.debugging.is_numeric_tensor", v1=["tf.is_numeric_tensor"])
def is_numeric_tensor(tensor: object) -> bool:
    return isinstance(tensor, Tensor) and tensor.dtype.is_numeric


@export("tf.get_static_value")
def get_static_value(tensor: Any, partial: bool = False) -> Any:
    if not isinstance(tensor, AnyTensor):
        return tensor
    return tensor.numpy() if isinstance(tensor, Dense) and tensor.expr.is_known else None
