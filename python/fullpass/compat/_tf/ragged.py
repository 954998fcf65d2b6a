"""`tf.ragged`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from fullpass._errors import TraceError
from fullpass._trace import call
from fullpass.compat._registry import export
from fullpass.compat._tensors import (
    AnyTensor,
    Dense,
    Lead,
    RaggedTensor,
    RowNumbers,
    RowSplits,
    as_rows,
    convert,
    convert_alike,
    row_axis,
)
from fullpass.compat._tensors.arguments import row_by_row
from fullpass.compat._tensors.axes import with_ragged_axis
from fullpass.compat._tf import nest
from fullpass.compat._tf.casts import cast
from fullpass.compat._tf.reshaping import expand_dims


@export("tf.ragged.constant")
def constant(
    pylist: Any,
    dtype: Any = None,
    ragged_rank: int | None = None,
    inner_shape: Sequence[int] | None = None,
    name: str | None = None,
    row_splits_dtype: Any = None,
) -> AnyTensor:
    lists = _as_lists(pylist)
    leaves = convert(nest.flatten(lists), dtype)
    expr = call("constant", nest.pack_sequence_as(lists, leaves.expr.value), leaves.expr.dtype)
    if ragged_rank is None:
        ragged_rank = len(expr.dims) - 1 - len(inner_shape or ())
    if ragged_rank < 1:
        return Dense(expr, Lead.NONE)
    ragged = RaggedTensor.of(expr, Lead.NONE)
    ragged.partition.depth = max(ragged.partition.depth, ragged_rank + 1)
    return ragged


def _as_lists(value: Any) -> Any:
    value = value.tolist() if hasattr(value, "tolist") else value
    return [_as_lists(item) for item in value] if isinstance(value, list | tuple) else value


@export("tf.ragged.map_flat_values")
def map_flat_values(op: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    ragged = [x for x in nest.flatten([args, kwargs]) if isinstance(x, RaggedTensor)]
    args, kwargs = nest.map_structure(
        lambda x: x.flat_values if isinstance(x, RaggedTensor) else x, [args, kwargs]
    )
    result = op(*args, **kwargs)
    return ragged[0].with_flat_values(result) if ragged else result


@export("tf.ragged.stack")
def stack(values: Any, axis: int = 0, name: str | None = None) -> RaggedTensor:
    tensors = convert_alike(*(values if isinstance(values, list | tuple) else [values]))
    first = tensors[0]
    if any((x.lead is Lead.NONE) != (first.lead is Lead.NONE) for x in tensors):
        raise TraceError("a constant cannot be stacked with a column; tf.fill repeats it")
    new = row_axis(first, axis, is_new=True)
    stacked = call("stack", [with_ragged_axis(x.expr, new) for x in tensors], new)
    return RaggedTensor.of(
        with_ragged_axis(stacked, new) if new or first.lead is Lead.ROWS else stacked, first.lead
    )


@export("tf.ragged.range")
def range_(
    starts: Any,
    limits: Any = None,
    deltas: Any = 1,
    dtype: Any = None,
    name: str | None = None,
    row_splits_dtype: Any = None,
) -> RaggedTensor:
    bounds = [convert(x) for x in ([0, starts] if limits is None else [starts, limits]) + [deltas]]
    widest = max((x.dtype for x in bounds), key=lambda dtype: (dtype.is_floating, dtype.size))
    bounds = [cast(x, dtype or widest) for x in bounds]
    if any(x.ndim > 1 for x in bounds):
        raise TraceError("the bounds must be scalars, or have one value for each row")
    listed = row_by_row([x for x in bounds if x.ndim] or [expand_dims(bounds[0], 0)])
    exprs = [(as_rows(x) if listed[0].lead is Lead.ROWS else x).expr for x in bounds]
    lists = call("range", *exprs)
    if not any(x.ndim for x in bounds):
        lists = call("expand_dims", lists, 0)
    return RaggedTensor.of(lists, listed[0].lead)


@export("tf.ragged.row_splits_to_segment_ids")
def row_splits_to_segment_ids(splits: Any, name: str | None = None, out_type: Any = None) -> Any:
    if not isinstance(splits, RowSplits) or splits.part:
        raise TraceError("expected the row_splits of a ragged column")
    return RowNumbers(splits.partition, splits.outer)
