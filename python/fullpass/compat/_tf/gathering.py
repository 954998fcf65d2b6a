"""Picking entries by position or by a mask."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from fullpass._errors import TraceError
from fullpass._native import Expr
from fullpass._trace import call, call_many
from fullpass.compat._registry import export, resolve
from fullpass.compat._tensors import (
    AnyTensor,
    Dense,
    Indices,
    Lead,
    Packed,
    Padded,
    Partition,
    RaggedTensor,
    RowNumbers,
    SparseTensor,
    constant_expr,
    convert,
    dtypes,
    elementwise,
    known,
    mixes_rows,
    row_axis,
    wrap,
)
from fullpass.compat._tensors.arguments import count_entries, not_sparse, own_entries, row_by_row


@export("tf.gather")
def gather(
    params: Any,
    indices: Any,
    validate_indices: None = None,
    axis: Any = None,
    batch_dims: int = 0,
    name: str | None = None,
) -> Any:
    x, at = not_sparse(params), not_sparse(indices)
    batch_dims += at.ndim if batch_dims < 0 else 0
    axis = batch_dims if axis is None else known(axis, "the axis")
    is_outermost = axis in (0, -x.ndim)
    if isinstance(x, Packed) and is_outermost:
        chosen = known(at, "indices")
        return convert([x.items[n] for n in chosen] if at.ndim else x.items[chosen])
    if isinstance(at, RowNumbers) and is_outermost and x.lead is Lead.ROWS:
        if at.of is Lead.ROWS:
            return x
        return wrap(call("repeat", own_entries(x), 0, count_entries(at.of)), at.of)
    if x.lead is Lead.NONE and at.lead is not Lead.NONE and is_outermost and not batch_dims:
        return _look_up(x.expr, at)
    if batch_dims:
        x, at = row_by_row([x, at])
        batch_dims -= x.lead is Lead.ROWS
    elif at.lead is not Lead.NONE:
        raise TraceError(
            "this would pick from every row at the positions of all rows; with batch_dims=1, "
            "each row is picked from at its own"
        )
    elif isinstance(x, Padded) and row_axis(x, axis) in x.widths:
        positions = known(resolve("tf.reshape")(at, [-1]), "indices")
        x = x.with_width(row_axis(x, axis), max([0, *positions]) + 1, truncate=True)
    options = {"axis": row_axis(x, axis), "batch_dims": batch_dims}
    return wrap(call("gather_with", x.expr, at.expr, options), x.lead)


def _look_up(table: Expr, at: AnyTensor) -> Any:
    """The entries of a constant `table`, in the layout of the column `at`."""
    if len(table.dims) == 1:
        return elementwise(lambda positions: call("gather", table, positions), at)
    if isinstance(at, Padded):
        return Padded(call("gather", table, at.lists), at.lead, None, at.widths)
    return wrap(call("gather", table, at.expr), at.lead)


@export(v1=["tf.gather"])
def gather_v1(
    params: Any,
    indices: Any,
    validate_indices: None = None,
    name: str | None = None,
    axis: Any = None,
    batch_dims: int = 0,
) -> Any:
    return gather(params, indices, axis=axis, batch_dims=batch_dims)


@export(v1=["tf.batch_gather"])
def batch_gather(params: Any, indices: Any, name: str | None = None) -> Any:
    return gather(params, indices, batch_dims=-1)


@export("tf.nn.embedding_lookup")
def embedding_lookup(params: Any, ids: Any, max_norm: Any = None, name: str | None = None) -> Any:
    if isinstance(params, list | tuple) and any(isinstance(part, AnyTensor) for part in params):
        if len(params) > 1:
            raise TraceError("a table in several parts is not supported; use tf.concat")
        (params,) = params
    table = convert(params)
    if max_norm is not None:
        table = resolve("tf.clip_by_norm")(table, max_norm, list(range(1, table.ndim)))
    return gather(table, ids)


@export("tf.gather_nd")
def gather_nd(params: Any, indices: Any, batch_dims: int = 0, name: str | None = None) -> Any:
    x, at = not_sparse(params), not_sparse(indices)
    if isinstance(at, Indices) and x.lead is Lead.ROWS and not batch_dims:
        row = x.lists if isinstance(x, Padded) and x.ndim == 2 else x.expr
        table, flat = _flattened(row, 0, at.positions())
        return wrap(call("gather", table, flat), at.partition)
    if batch_dims:
        x, at = row_by_row([x, at])
    elif x.lead is not Lead.NONE:
        raise mixes_rows()
    row_axis(at, -1)
    axis = batch_dims - (x.lead is Lead.ROWS)
    table, flat = _flattened(x.expr, axis, call_many("unstack", at.expr, -1))
    return wrap(call("gather_with", table, flat, {"axis": axis, "batch_dims": axis}), at.lead)


def _flattened(x: Expr, first: int, coordinates: Sequence[Expr]) -> tuple[Expr, Expr]:
    """`x` with an axis for each coordinate merged, from `first` on, and the position along that."""
    position = call("cast_with", coordinates[0], "int64", "fail")
    for axis, along in enumerate(coordinates[1:], first + 1):
        size = call("size_of_axis", x, axis)
        # Gathering from a range checks the bounds that the merged axis would hide.
        checked = call("gather", call("range", 0, size, 1), along)
        position = call(
            "binary", call("binary", position, "multiply", size, "fail"), "add", checked, "fail"
        )
    return call("flatten", x, first, first + len(coordinates) - 1), position


@export(v1=["tf.gather_nd", "tf.manip.gather_nd"])
def gather_nd_v1(params: Any, indices: Any, name: str | None = None, batch_dims: int = 0) -> Any:
    return gather_nd(params, indices, batch_dims)


@export("tf.scatter_nd", v1=["tf.manip.scatter_nd"])
def scatter_nd(indices: Any, updates: Any, shape: Any, name: str | None = None) -> AnyTensor:
    if not isinstance(indices, Indices):
        raise TraceError("the indices must start with each value's row, as a sparse tensor's do")
    sparse = SparseTensor(indices, updates, shape)
    if indices.explicit is None:
        filled: AnyTensor = resolve("tf.sparse.to_dense")(sparse)
        return filled
    blank = convert(0, sparse.dtype).expr
    return Dense(call("spread", sparse.with_positions(), blank, "add"), Lead.ROWS)


@export("tf.boolean_mask")
def boolean_mask(tensor: Any, mask: Any, axis: Any = None, name: str | None = None) -> AnyTensor:
    x, keep, axis = not_sparse(tensor), convert(mask, dtypes.bool), known(axis or 0, "the axis")
    if axis or keep.lead is Lead.NONE:
        first = row_axis(x, axis)
        flags = constant_expr(keep, "a mask of an inner axis")
        return wrap(_masked(x.expr, first, flags), x.lead)
    flags = own_entries(keep)
    if isinstance(x, Indices):
        positions = [_masked(along, 0, flags) for along in x.positions()]
        return Indices(Partition(positions[0]), positions)
    if isinstance(x, RowNumbers):
        return RowNumbers(Partition(_masked(flags, 0, flags))).cast(x.dtype)
    x, keep = row_by_row([x, keep])
    kept = _masked(own_entries(x), 0, own_entries(keep))
    return wrap(kept, Lead.BAG if x.lead is Lead.BAG else Partition(kept))


def _masked(x: Expr, axis: int, flags: Expr) -> Expr:
    """The entries that `flags` picks from the axes it covers, from `axis` on, along one axis."""
    entries = call("flatten", x, axis, axis + len(flags.dims) - 1)
    return call("boolean_mask", entries, call("flatten", flags, 0, -1), axis)


@export(v1=["tf.boolean_mask"])
def boolean_mask_v1(tensor: Any, mask: Any, name: str | None = None, axis: Any = None) -> AnyTensor:
    return boolean_mask(tensor, mask, axis)


@export("tf.ragged.boolean_mask")
def ragged_boolean_mask(data: Any, mask: Any, name: str | None = None) -> AnyTensor:
    x, keep = not_sparse(data), convert(mask, dtypes.bool)
    if keep.ndim == 1:
        return boolean_mask(x, keep)
    x, keep = row_by_row([x, keep])
    if isinstance(x, Padded) and isinstance(keep, Padded) and _drops_padding(keep):
        return RaggedTensor.of(call("boolean_mask", x.lists, keep.lists, None), x.lead)
    return RaggedTensor.of(call("boolean_mask", x.expr, keep.expr, None), x.lead)


def _drops_padding(mask: Padded) -> bool:
    is_innermost = list(mask.widths) == [len(mask.lists.dims) - 1]
    return is_innermost and mask.pad is not None and mask.pad.value is False
