"""tf.Transform's helpers for sparse tensors, and for what an output declares."""

from __future__ import annotations

from typing import Any

from fullpass._errors import TraceError
from fullpass._trace import call
from fullpass.compat._registry import export
from fullpass.compat._tensors import (
    AnyTensor,
    Dense,
    Indices,
    Lead,
    Partition,
    RowNumbers,
    SparseTensor,
    convert,
    dtypes,
    mixes_rows,
    sizes_of,
)
from fullpass.compat._tf.casts import cast
from fullpass.compat._tf.sparse import sparse_argument, to_dense
from fullpass.compat._tf.sparse_shape import reorder


@export("tft.sparse_tensor_to_dense_with_shape")
def sparse_tensor_to_dense_with_shape(x: Any, shape: Any, default_value: Any = 0) -> AnyTensor:
    x, wanted = sparse_argument(x), list(shape)
    if len(wanted) != x.ndim:
        raise TraceError(f"the shape {wanted} does not have the {x.ndim} axes of {x!r}")
    sizes = [old if new is None else new for old, new in zip(x.sizes(), wanted, strict=True)]
    return to_dense(SparseTensor(x.indices, x.values, sizes), default_value)


@export("tft.sparse_tensor_left_align")
def sparse_tensor_left_align(sparse_tensor: Any) -> SparseTensor:
    x = reorder(sparse_tensor)
    if x.ndim != 2:
        raise TraceError(f"expected a sparse tensor of rank 2, found {x!r}")
    return SparseTensor.of_parts(x.values.elements, Indices(x.indices.partition), x.row_sizes)


@export("tft.segment_indices")
def segment_indices(segment_ids: Any, name: str | None = None) -> Any:
    ids = convert(segment_ids)
    if isinstance(ids, RowNumbers) and isinstance(ids.of, Partition):
        return cast(ids.of.positions(), ids.dtype)
    if ids.lead is not Lead.NONE:
        raise mixes_rows()
    starts = call("search_sorted", ids.expr, ids.expr, "left")
    positions = call("binary", call("positions", ids.expr, 0), "subtract", starts, "fail")
    return cast(Dense(positions, Lead.NONE), ids.dtype)


@export("tft.get_num_buckets_for_transformed_feature")
def get_num_buckets_for_transformed_feature(transformed_feature: Any) -> Any:
    ids = convert(transformed_feature).elements.ids
    if ids is None:
        raise TraceError(
            "this tensor declares no range of ids; pass the very result of tft.bucketize, "
            "tft.apply_buckets or a vocabulary mapper"
        )
    return cast(Dense(ids[1], Lead.NONE), dtypes.int64) + 1


@export("tft.experimental.annotate_sparse_output_shape")
def annotate_sparse_output_shape(tensor: Any, shape: Any) -> None:
    x, sizes = sparse_argument(tensor), sizes_of(shape)
    pairs = zip(x.shape[1:], sizes, strict=False)
    if len(sizes) != x.ndim - 1 or any(isinstance(b, int) and (a or 0) > b for a, b in pairs):
        raise TraceError(f"rows of the shape {sizes} cannot hold {x!r}")
    x.row_sizes, x.is_annotated = sizes, True


@export("tft.experimental.annotate_true_sparse_output")
def annotate_true_sparse_output(tensor: Any) -> None:
    sparse_argument(tensor).is_annotated = True
