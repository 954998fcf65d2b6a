"""tf.Transform's helpers for sparse tensors."""

from __future__ import annotations

from typing import Any

from fullpass.compat._registry import export
from fullpass.compat._tensors import AnyTensor, SparseTensor
from fullpass.compat._tf.sparse import sparse_argument, to_dense


@export("tft.sparse_tensor_to_dense_with_shape")
def sparse_tensor_to_dense_with_shape(x: Any, shape: Any, default_value: Any = 0) -> AnyTensor:
    x = sparse_argument(x)
    sizes = [old if new is None else new for old, new in zip(x.sizes(), shape, strict=True)]
    return to_dense(SparseTensor(x.indices, x.values, sizes), default_value)
