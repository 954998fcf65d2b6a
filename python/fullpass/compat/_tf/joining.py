"""Joining tensors and taking them apart."""

from __future__ import annotations

import operator
from typing import Any

from fullpass._errors import TraceError
from fullpass._native import Expr
from fullpass._trace import call, call_many
from fullpass.compat._registry import export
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
    Symbolic,
    convert,
    convert_alike,
    known,
    mixes_rows,
    row_axis,
    wrap,
)
from fullpass.compat._tensors.arguments import not_sparse, own_entries, row_by_row
from fullpass.compat._tensors.stacked import Stacked
from fullpass.compat._tf.constants import fill
from fullpass.compat._tf.slicing import pad


@export("tf.concat")
def concat(values: Any, axis: Any, name: str | None = None) -> AnyTensor:
    tensors = _operands(values if isinstance(values, list | tuple) else [values])
    axis = known(axis, "the axis")
    if len(tensors) == 1:
        return tensors[0]
    if any(isinstance(tensor, Packed) for tensor in tensors) and axis in (0, -tensors[0].ndim):
        return convert([item for tensor in tensors for item in tensor])
    if axis in (0, -tensors[0].ndim) and any(x.lead is not Lead.NONE for x in tensors):
        return _bag(tensors)
    *heads, last = row_by_row(tensors)
    if axis in (1, -1) and (padded := _with_more_padding(heads[-1], last)) is not None:
        return concat([*heads[:-1], padded], axis)
    within, exprs = row_axis(last, axis), [tensor.expr for tensor in heads]
    if isinstance(last, Padded) and list(last.widths) == [within]:
        width = last.widths[within].combine(operator.add, _total_size(heads, axis))
        lists = call("concat", [*exprs, last.lists], within)
        return last.with_lists(lists).with_width(within, width)
    return wrap(call("concat", [*exprs, last.expr], within), last.lead)


def _with_more_padding(x: AnyTensor, tail: AnyTensor) -> AnyTensor | None:
    """`x` joined to `tail`, if it is a padded matrix and `tail` is filled with its padding."""
    if not isinstance(x, Padded) or x.pad is None or (x.ndim, tail.ndim) != (2, 2):
        return None
    if isinstance(tail, RaggedTensor) or _held(tail).key != _held(fill(tail.sizes(), x.pad)).key:
        return None
    if isinstance(tail, Padded) and (tail.pad is None or tail.pad.key != x.pad.key):
        return None
    return pad(x, [[0, 0], [0, tail.sizes()[1]]], constant_values=x.pad)


def _held(x: AnyTensor) -> Expr:
    return x.lists if isinstance(x, Padded) else x.expr


def _total_size(tensors: list[AnyTensor], axis: int) -> int:
    sizes = [tensor.shape[axis] for tensor in tensors]
    if None in sizes:
        raise TraceError("only tensors of fixed width can be joined to a padded one")
    return sum(sizes)


def _bag(tensors: list[AnyTensor]) -> AnyTensor:
    """The entries of several columns together, which in each row are that row's own."""
    lists = [call("as_list", own_entries(tensor)) for tensor in tensors]
    if any(tensor.lead is Lead.NONE for tensor in tensors):
        raise mixes_rows()
    return wrap(call("concat", lists, 0), Lead.BAG)


@export("tf.stack")
def stack(values: Any, axis: Any = 0, name: str | None = None) -> AnyTensor:
    if isinstance(values, AnyTensor) and known(axis, "the axis") == 0:
        return values
    tensors, axis = _operands(list(values)), known(axis, "the axis")
    first = tensors[0]
    if isinstance(first, RowNumbers) and axis in (1, -1):
        return _indices(first, tensors[1:])
    is_outermost = axis in (0, -first.ndim - 1)
    if is_outermost and any(isinstance(tensor, Symbolic) for tensor in tensors):
        return convert(tensors)
    tensors = row_by_row(tensors)
    if is_outermost and first.lead is not Lead.NONE:
        return Stacked(stack(tensors, 1))
    within = row_axis(tensors[0], axis, is_new=True)
    return wrap(call("stack", [tensor.expr for tensor in tensors], within), tensors[0].lead)


def _indices(rows: RowNumbers, positions: list[AnyTensor]) -> Indices:
    """Row numbers beside positions within those rows, as a sparse tensor has them."""
    if not positions or any(not isinstance(x, Dense) or x.ndim != 1 for x in positions):
        raise TraceError(rows.refusal)
    if isinstance(rows.of, Partition):
        flat = [Dense(x.expr, x.lead) for x in positions]
        lists = [call("as_list", rows.of.refill(along)) for along in flat]
        return Indices(rows.of, [call("cast_with", x, "int64", "wrap") for x in lists])
    if any(x.lead is not Lead.ROWS for x in positions):
        raise TraceError(rows.refusal)
    lists = [call("as_list", call("cast_with", x.expr, "int64", "wrap")) for x in positions]
    return Indices(Partition(lists[0]), lists)


def _operands(values: Any) -> list[AnyTensor]:
    if not values:
        raise TraceError("expected at least one tensor")
    return [not_sparse(tensor) for tensor in convert_alike(*values)]


@export("tf.unstack")
def unstack(value: Any, num: Any = None, axis: Any = 0, name: str | None = None) -> list[Any]:
    x, axis = not_sparse(value), known(axis, "the axis")
    if isinstance(x, Stacked):
        axis, x = x.swapped_axis(axis), x.swapped
    if isinstance(x, Packed) and axis == 0:
        return list(x.items)
    if isinstance(x, Indices) and axis in (1, -1):
        return [x[:, column] for column in range(x.shape[1])]
    within = row_axis(x, axis)
    if isinstance(x, Padded) and within in x.widths and num is not None:
        x = x.with_width(within, num)
    expr = x.expr if num is None else call("resize", x.expr, within, num, None, "fail")
    return [wrap(item, x.lead) for item in call_many("unstack", expr, within)]


@export("tf.split")
def split(
    value: Any, num_or_size_splits: Any, axis: Any = 0, num: Any = None, name: str | None = None
) -> list[AnyTensor]:
    x, parts = not_sparse(value), known(num_or_size_splits, "num_or_size_splits")
    within = row_axis(x, axis)
    if isinstance(x, Padded) and within in x.widths and isinstance(parts, list) and -1 not in parts:
        x = x.with_width(within, sum(parts))
    function = "split_sizes" if isinstance(parts, list) else "split_evenly"
    return [wrap(part, x.lead) for part in call_many(function, x.expr, within, parts)]
