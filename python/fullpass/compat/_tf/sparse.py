"""`tf.sparse`: conversions, and changing which values are present."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from fullpass._errors import TraceError
from fullpass._native import Expr
from fullpass._trace import call
from fullpass.compat._registry import export, resolve
from fullpass.compat._tensors import (
    AnyTensor,
    Dense,
    Indices,
    Lead,
    Padded,
    Partition,
    Size,
    SparseTensor,
    Symbolic,
    blank,
    convert,
    dtypes,
    sizes_of,
)
from fullpass.compat._tf import nest

_tf = resolve("tf")


def sparse_argument(value: Any) -> SparseTensor:
    """An argument that must be sparse."""
    tensor = convert(value)
    if not isinstance(tensor, SparseTensor):
        raise TraceError(f"expected a sparse tensor, found {tensor!r}")
    return tensor


def with_sizes(x: Expr, sizes: list[Size]) -> SparseTensor:
    """A result of the core, which knows no size that depends on the batch, with its `sizes`."""
    tensor = SparseTensor.of(x)
    tensor.row_sizes = sizes
    return tensor


@export("tf.sparse.to_dense", v1=["tf.sparse_tensor_to_dense"])
def to_dense(
    sp_input: Any, default_value: Any = None, validate_indices: bool = True, name: str | None = None
) -> AnyTensor:
    x = sparse_argument(sp_input)
    return x.filled(blank(x.dtype, default_value))


@export(v1=["tf.sparse_to_dense"])
def sparse_to_dense(
    sparse_indices: Any,
    output_shape: Any,
    sparse_values: Any,
    default_value: Any = 0,
    validate_indices: bool = True,
    name: str | None = None,
) -> AnyTensor:
    values = convert(sparse_values)
    if values.ndim == 0 and isinstance(sparse_indices, Indices):
        values = _tf.fill(sparse_indices.sizes()[:1], values)
    return to_dense(SparseTensor(sparse_indices, values, output_shape), default_value)


@export("tf.sparse.from_dense")
def from_dense(tensor: Any, name: str | None = None) -> SparseTensor:
    x = convert(tensor)
    if x.lead is not Lead.ROWS or x.ndim < 2:
        raise TraceError(f"only a column of rank 2 or more can be sparse, not {x!r}")
    drops_pad = isinstance(x, Padded) and x.pad is not None and x.pad.is_known and not x.pad.value
    lists = x.lists if isinstance(x, Padded) and drops_pad else x.expr
    return with_sizes(call("from_dense", lists), x.sizes()[1:])


@export("tf.sparse.to_indicator", v1=["tf.sparse_to_indicator"])
def to_indicator(sp_input: Any, vocab_size: Any, name: str | None = None) -> AnyTensor:
    x = sparse_argument(sp_input)
    ids = x.expr.without_sparse() if x.ndim == 2 else x.with_positions()
    return Dense(call("to_indicator", ids, *sizes_of(vocab_size)), Lead.ROWS)


@export(v1=["tf.sparse_merge", "tf.sparse.merge"])
def merge(
    sp_ids: Any, sp_values: Any, vocab_size: Any, name: Any = None, already_sorted: bool = False
) -> SparseTensor:
    ids, values = sparse_argument(sp_ids), sparse_argument(sp_values)
    positions = [*ids.indices.positions()[:-1], ids.values.expr]
    sizes = [*ids.row_sizes[:-1], *sizes_of(vocab_size)]
    fixed = [None if isinstance(size, Symbolic) else size for size in sizes]
    return with_sizes(call("reorder", call("sparse", values.values.expr, positions, fixed)), sizes)


@export("tf.sparse.map_values")
def map_values(op: Callable[..., Any], *args: Any, **kwargs: Any) -> SparseTensor:
    sparse = [x for x in nest.flatten([args, kwargs]) if isinstance(x, SparseTensor)]
    if not sparse:
        raise TraceError("expected a sparse tensor among the arguments")
    args, kwargs = nest.map_structure(
        lambda x: x.values if isinstance(x, SparseTensor) else x, [args, kwargs]
    )
    return sparse[0].with_values(op(*args, **kwargs))


@export("tf.sparse.retain", v1=["tf.sparse_retain"])
def retain(sp_input: Any, to_retain: Any) -> SparseTensor:
    x = sparse_argument(sp_input)
    keep = x.indices.partition.refill(convert(to_retain, dtypes.bool))
    if x.is_optional and x.indices.is_left_aligned and not keep.dims:
        return with_sizes(call("choose", keep, x, None), x.row_sizes)
    keep = call("as_list", keep)
    if not x.indices.explicit and not x.indices.is_left_aligned:
        values = call("boolean_mask", x.expr, keep, None)
        return SparseTensor.of_parts(values, type(x.indices)(Partition(values)), x.row_sizes)
    return with_sizes(call("retain", x.with_positions(), keep), x.row_sizes)


@export("tf.sparse.fill_empty_rows", v1=["tf.sparse_fill_empty_rows"])
def fill_empty_rows(sp_input: Any, default_value: Any, name: Any = None) -> tuple[Any, Any]:
    x = sparse_argument(sp_input)
    default = blank(x.dtype, default_value)
    is_empty = call("compare", call("lengths", x.values.expr, 0), "equal", 0)
    missing = call("cast_with", is_empty, "int64", "fail")

    def filled(lists: Expr, value: object) -> Expr:
        return call("pad", lists, 0, 0, missing, "constant", value)

    values = (
        call("fill_missing", x.values, default) if x.is_optional else filled(x.values.expr, default)
    )
    positions = None if x.indices.is_left_aligned else [filled(p, 0) for p in x.indices.positions()]
    indices = Indices(Partition(values), positions)
    return SparseTensor.of_parts(values, indices, x.row_sizes), Dense(is_empty, Lead.ROWS)
