"""Segment reductions: those whose segments are the rows, and those within one row or constant."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from fullpass._errors import TraceError
from fullpass._native import Expr
from fullpass._trace import call
from fullpass.compat._registry import export
from fullpass.compat._tensors import (
    AnyTensor,
    Count,
    Lead,
    Partition,
    RowNumbers,
    convert,
    mixes_rows,
    wrap,
)
from fullpass.compat._tensors.arguments import not_sparse
from fullpass.compat._tf.arithmetic import binary, maximum
from fullpass.compat._tf.reductions import reduce_max

#: Reduces an axis of lists, each of which is one segment.
_Reducer = Callable[[Expr, int], Expr]


def _by_segment(reduce: _Reducer, data: Any, segment_ids: Any, num_segments: Any) -> AnyTensor:
    x, ids = not_sparse(data), convert(segment_ids)
    if isinstance(ids, RowNumbers) and isinstance(ids.of, Partition):
        if not (isinstance(num_segments, Count) and num_segments.of is Lead.ROWS):
            raise TraceError("num_segments must be the batch size")
        if isinstance(x.lead, Partition):
            return wrap(reduce(x.expr, 0), Lead.ROWS)
    if x.lead is not Lead.NONE or ids.lead is not Lead.NONE:
        raise mixes_rows("a per-key analyzer")
    entries, flat = call("flatten", x.expr, 0, ids.ndim - 1), call("flatten", ids.expr, 0, -1)
    is_kept = call("compare", flat, "greater_equal", 0)
    entries, flat = (call("boolean_mask", each, is_kept, None) for each in (entries, flat))
    in_order = call("gather", entries, call("argsort", flat, 0, False))
    segments = call("partition", in_order, call("bincount", flat, num_segments, None))
    return wrap(reduce(segments, 1), Lead.NONE)


def _define_unsorted(name: str, reduce: _Reducer) -> None:
    @export(f"tf.math.unsorted_segment_{name}", v1=[f"tf.unsorted_segment_{name}"])
    def unsorted_segment(
        data: Any, segment_ids: Any, num_segments: Any, name: str | None = None
    ) -> AnyTensor:
        return _by_segment(reduce, data, segment_ids, num_segments)


def _define_sorted(name: str, reduce: _Reducer) -> None:
    @export(f"tf.math.segment_{name}", v1=[f"tf.segment_{name}"])
    def segment(data: Any, segment_ids: Any, name: str | None = None) -> AnyTensor:
        return _by_segment(reduce, data, segment_ids, maximum(reduce_max(segment_ids), -1) + 1)


def _folding(function: str) -> _Reducer:
    return lambda x, axis: call("reduce", x, function, {"axes": [axis], "overflow": "wrap"})


def _count(x: Expr, axis: int) -> Expr:
    """How many entries each segment has, in the shape of its result."""
    count = call("lengths", x, axis)
    for _ in x.dims[axis + 1 :]:
        count = call("expand_dims", count, -1)
    return count


def _or_zero(reduce: _Reducer) -> _Reducer:
    def reduce_or_zero(x: Expr, axis: int) -> Expr:
        return call("choose", call("compare", _count(x, axis), "greater", 0), reduce(x, axis), 0)

    return reduce_or_zero


def _mean(x: Expr, axis: int) -> Expr:
    count = call("cast_with", binary(_count(x, axis), "maximum", 1), x.dtype, "wrap")
    division = "divide" if x.dtype.startswith("float") else "truncate_divide"
    return binary(_folding("sum")(x, axis), division, count)


def _sqrt_n(x: Expr, axis: int) -> Expr:
    count = call("cast_with", _count(x, axis), x.dtype, "wrap")
    return binary(_mean(x, axis), "multiply", call("float_function", count, "sqrt"))


for _name, _reduce in (("sum", _folding("sum")), ("prod", _folding("product")), ("mean", _mean)):
    _define_unsorted(_name, _reduce)
    _define_sorted(_name, _reduce)
for _name in ("min", "max"):
    _define_unsorted(_name, _folding(_name))
    _define_sorted(_name, _or_zero(_folding(_name)))
_define_unsorted("sqrt_n", _sqrt_n)
