"""Between a tensor's axes, of which the first is the batch, and the axes within a row."""

from __future__ import annotations

from typing import Any

from fullpass._errors import TraceError
from fullpass._native import Expr
from fullpass._trace import call
from fullpass.compat._tensors.base import AnyTensor, Dense, Lead, Partition
from fullpass.compat._tensors.conversion import known


def row_axis(x: AnyTensor, axis: Any, instead: str | None = None, *, is_new: bool = False) -> int:
    """The axis of `x.expr` that is `axis` of `x`, or of `x` with one more axis if it `is_new`.

    The batch axis is refused, with a word on the analyzer to use `instead`.
    """
    axis, rank = known(axis, "the axis"), x.ndim + is_new
    if not isinstance(axis, int) or not -rank <= axis < rank:
        raise TraceError(f"a tensor of shape {x.shape} has no axis {axis}")
    axis %= rank
    if axis == 0 and x.lead is not Lead.NONE:
        raise mixes_rows(instead)
    return int(axis) - (x.lead is Lead.ROWS)


def mixes_rows(instead: str | None = None) -> TraceError:
    """The refusal of a function whose value in one row would depend on the others."""
    advice = f"{instead} reads the whole dataset, and axis" if instead else "axis"
    return TraceError(
        "this works across the rows of a batch, so its value would depend on how the data is "
        f"batched; {advice} 1 and later ones are within a row"
    )


def as_rows(x: AnyTensor) -> AnyTensor:
    """Flat values as a column, which is an error in any row that has not exactly one of them."""
    if x.lead is Lead.BAG:
        raise TraceError("columns joined along the batch axis can only be read by an analyzer")
    if not isinstance(x.lead, Partition):
        return x
    count = x.expr.dims[0]
    if isinstance(count, int) and count != 1:
        raise TraceError(f"axis 0 has {count} entries for each row; reshape it to [-1, {count}]")
    return wrap(call("squeeze", x.expr, 0), Lead.ROWS)


def with_ragged_axis(x: Expr, axis: int) -> Expr:
    """`x` with `axis`, if it has one, free to be of any length."""
    if axis >= len(x.dims) or x.dims[axis] == "ragged":
        return x
    return call("partition", call("flatten", x, 0, axis), call("lengths", x, axis))


def wrap(expr: Expr, lead: Lead | Partition) -> AnyTensor:
    """`expr` as a sparse tensor if it has positions, or a ragged one if it has lists."""
    from fullpass.compat._tensors.ragged import RaggedTensor
    from fullpass.compat._tensors.sparse import SparseTensor

    if expr.sparse is not None:
        return SparseTensor.of(expr, lead)
    if "ragged" in expr.dims[lead is not Lead.ROWS :]:
        return RaggedTensor.of(expr, lead)
    if isinstance(lead, Partition) and expr.dims and not lead.template.dims:
        lead = Partition(call("as_list", lead.template))
    return Dense(expr, lead)
