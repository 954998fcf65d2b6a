"""`x[...]`."""

from __future__ import annotations

from typing import Any

from fullpass._errors import TraceError
from fullpass._trace import call
from fullpass.compat._registry import resolve
from fullpass.compat._tensors import (
    AnyTensor,
    Count,
    Dense,
    Indices,
    Packed,
    Padded,
    RowNumbers,
    RowSplits,
    Size,
    SparseTensor,
    Width,
    constant_expr,
    convert,
    known,
    row_axis,
    sizes_of,
)
from fullpass.compat._tensors.stacked import Stacked
from fullpass.compat._tf.arithmetic import maximum, minimum
from fullpass.compat._tf.reshaping import expand_dims, squeeze, unchanged


def subscript(x: Any, key: Any) -> Any:
    """`x[key]`."""
    if isinstance(x, SparseTensor):
        raise TraceError("a sparse tensor cannot be indexed; use tf.sparse.to_dense first")
    if isinstance(key, AnyTensor) and key.dtype.is_bool:
        return resolve("tf.boolean_mask")(x, key)
    entries = _without_ellipsis(tuple(key) if isinstance(key, tuple | list) else (key,), x.ndim)
    if isinstance(x, Packed):
        return _of_packed(x, entries)
    if isinstance(x, Stacked) and isinstance(entries[0], int):
        return x.swapped[:, entries[0]][(*entries[1:], ...)]
    if isinstance(x, Indices) and len(entries) == 2 and _is_whole(x, 0, entries[0]):
        return _of_indices(x, entries[1])
    if isinstance(x, RowSplits) and not x.part and entries in ([x.STARTS], [x.LIMITS]):
        return RowSplits(x.partition, x.outer, entries[0]).cast(x.dtype)
    axis = 0
    for entry in entries:
        if entry is None:
            x = expand_dims(x, axis)
        elif not isinstance(entry, slice):
            x = _item(x, axis, *sizes_of([entry]))
            continue
        elif not _is_whole(x, axis, entry):
            x = _slice(x, axis, entry)
        axis += 1
    return unchanged(x)


def _without_ellipsis(entries: tuple[Any, ...], rank: int) -> list[Any]:
    spare = rank - sum(entry is not None and entry is not ... for entry in entries)
    if spare < 0:
        raise TraceError(f"too many indices for a tensor of rank {rank}")
    expanded = ([slice(None)] * spare if entry is ... else [entry] for entry in entries)
    return [entry for group in expanded for entry in group]


def _is_whole(x: AnyTensor, axis: int, entry: Any) -> bool:
    if not isinstance(entry, slice) or known(entry.step, "the step") not in (None, 1):
        return False
    if not (entry.start is None or (isinstance(entry.start, int) and entry.start == 0)):
        return False
    if isinstance(entry.stop, Count):
        own = x.sizes()[axis]
        return isinstance(own, Count) and own.of == entry.stop.of
    return entry.stop is None


def _of_packed(x: Packed, entries: list[Any]) -> Any:
    first, *rest = entries
    if first is None:
        return Packed([subscript(x, tuple(rest)) if rest else x])
    if not isinstance(first, slice):
        item = x.items[known(first, "the index")]
        return subscript(item, tuple(rest)) if rest else item
    part = x.items[slice(*known([first.start, first.stop, first.step], "a bound"))]
    return convert([subscript(item, tuple(rest)) if rest else item for item in part], x.dtype)


def _of_indices(x: Indices, entry: Any) -> AnyTensor:
    columns = range(x.shape[1])[entry if isinstance(entry, slice) else known(entry, "the index")]
    if isinstance(columns, int):
        if columns == 0:
            return RowNumbers(x.partition).cast(x.dtype)
        positions = x.positions()[columns - 1]
    elif 0 in columns:
        return x if columns == range(x.shape[1]) else x.elements
    else:
        positions = call("stack", [x.positions()[column - 1] for column in columns], 1)
    return Dense(call("cast_with", positions, x.dtype.name, "wrap"), x.partition)


def _item(x: Any, axis: int, position: Size) -> Any:
    within = row_axis(x, axis)
    if isinstance(x, Padded) and within in x.widths:
        if not isinstance(position, int) or position < 0:
            return x.elements
        x = x.with_width(within, position + 1, truncate=True)
    if x.shape[axis] == 1 and isinstance(position, int) and position in (0, -1):
        return squeeze(x, axis)
    at = constant_expr(position, "an index")
    if isinstance(x, Padded):
        moved = {later: later - 1 for later in x.widths if later > within}
        return x.with_lists(call("index", x.lists, within, at), moved=moved)
    return x.with_expr(call("index", x.expr, within, at))


def _slice(x: Any, axis: int, entry: slice) -> Any:
    within, step = row_axis(x, axis), known(entry.step, "the step")
    step = 1 if step is None else step
    start, stop = (None if end is None else sizes_of([end])[0] for end in (entry.start, entry.stop))
    if isinstance(x, Padded) and within in x.widths:
        return _slice_width(x, within, start, stop) if step == 1 else x.elements
    bounds = [None if end is None else constant_expr(end, "a bound") for end in (start, stop)]
    if isinstance(x, Padded):
        return x.with_lists(call("slice", x.lists, within, *bounds, step))
    return x.with_expr(call("slice", x.expr, within, *bounds, step))


def _slice_width(x: Padded, axis: int, start: Size | None, stop: Size | None) -> AnyTensor:
    """Counting from the start of a list is the same at any width; from its end it is not."""
    if isinstance(stop, Width):
        # As in `x[:, :tf.minimum(tf.shape(x)[1], n)]`.
        limit = stop.bounds()[1]
        clipped = x.widths[axis].combine(min, limit)
        if stop.partition == x.widths[axis].partition and _agree(clipped, stop):
            stop = limit
    start = 0 if start is None else start
    if not isinstance(start, int) or not isinstance(stop, int | None) or min(start, stop or 0) < 0:
        return x.elements
    end = x.widths[axis] if stop is None else minimum(x.widths[axis], stop)
    (width,) = sizes_of(maximum(end - start, 0))
    lists = call("slice", x.lists, axis, start, stop, 1)
    return Padded.of(lists, x.lead, x.pad, {**x.widths, axis: width})


def _agree(size: Size, width: Width) -> bool:
    return isinstance(size, Width) and size.agrees_with(width)
