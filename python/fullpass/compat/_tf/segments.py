"""Segment reductions, which stay within a row when their segments are the rows."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from fullpass._errors import TraceError
from fullpass._native import Expr
from fullpass._trace import call
from fullpass.compat._registry import export
from fullpass.compat._tensors import Count, Lead, Partition, RowNumbers, mixes_rows, wrap
from fullpass.compat._tensors.arguments import not_sparse
from fullpass.compat._tf.arithmetic import binary


def _define(name: str, reduce: Callable[[Expr], Expr]) -> None:
    name = f"unsorted_segment_{name}"

    @export(f"tf.math.{name}", v1=[f"tf.{name}"])
    def by_row(data: Any, segment_ids: Any, num_segments: Any, name: str | None = None) -> Any:
        x = not_sparse(data)
        if not (isinstance(segment_ids, RowNumbers) and isinstance(segment_ids.of, Partition)):
            raise mixes_rows()
        if not (isinstance(num_segments, Count) and num_segments.of is Lead.ROWS):
            raise TraceError("num_segments must be the batch size")
        if not isinstance(x.lead, Partition):
            raise mixes_rows()
        return wrap(reduce(x.expr), Lead.ROWS)


def _folding(function: str) -> Callable[[Expr], Expr]:
    return lambda x: call("reduce", x, function, {"axes": [0], "overflow": "wrap"})


def _sum_over(scale: Callable[[Expr], Expr]) -> Callable[[Expr], Expr]:
    """The sum over a function of the count, and 0 for no values."""

    def reduce(x: Expr) -> Expr:
        count = call("cast_with", binary(call("lengths", x, 0), "maximum", 1), x.dtype, "wrap")
        return binary(_folding("sum")(x), "divide", scale(count))

    return reduce


_define("sum", _folding("sum"))
_define("prod", _folding("product"))
_define("min", _folding("min"))
_define("max", _folding("max"))
_define("mean", _sum_over(lambda count: count))
_define("sqrt_n", _sum_over(lambda count: call("float_function", "sqrt", count)))
