"""Lists from a dense tensor, for `RaggedTensor.from_tensor`."""

from __future__ import annotations

from typing import Any

from fullpass._errors import TraceError
from fullpass._native import Expr
from fullpass._trace import call
from fullpass.compat._tensors.axes import row_axis, with_ragged_axis
from fullpass.compat._tensors.base import AnyTensor, Lead
from fullpass.compat._tensors.conversion import blank, convert
from fullpass.compat._tensors.padded import Padded


def unpadded(x: AnyTensor, lengths: Any, padding: Any, ragged_rank: int) -> Expr:
    """`x` with `ragged_rank` ragged axes, the last cut to `lengths` or of trailing `padding`."""
    if lengths is not None and (padding is not None or ragged_rank != 1):
        raise TraceError("from_tensor takes lengths only for one ragged axis, and without padding")
    last = row_axis(x, ragged_rank)
    pad = None if padding is None else blank(x.dtype, padding)
    lists = _lists(x, last, pad, lengths is not None)
    for axis in range(x.lead is not Lead.ROWS, last + 1):
        lists = with_ragged_axis(lists, axis)
    if pad is not None:
        return _first(lists, last, _length_without(lists, last, pad))
    if lengths is None:
        return lists
    counts = convert(lengths).expr
    if isinstance(x, Padded):
        fits = call("compare", counts, "less_equal", call("lengths", lists, last))
        lists = call("require", lists, fits, "from_tensor was given a length past the row's own")
    return _first(lists, last, counts)


def _lists(x: AnyTensor, axis: int, pad: Expr | None, has_lengths: bool) -> Expr:
    """The elements of `x`, less any pad that is about to be dropped."""
    if isinstance(x, Padded) and list(x.widths) == [axis]:
        drops_pad = pad is not None and x.pad is not None and pad.key == x.pad.key
        if drops_pad or has_lengths:
            return x.lists
    return x.expr


def _length_without(lists: Expr, axis: int, pad: Expr) -> Expr:
    is_real = call("compare", lists, "not_equal", pad)
    if inner := list(range(axis + 1, len(lists.dims))):
        is_real = call("reduce_any", is_real, {"axes": inner})
    ends = call("binary", call("positions", lists, axis), "add", 1, "fail")
    return call("reduce", call("choose", is_real, ends, 0), "max", {"axes": [axis]})


def _first(lists: Expr, axis: int, counts: Expr) -> Expr:
    keep = call("compare", call("positions", lists, axis), "less", call("expand_dims", counts, -1))
    return call("boolean_mask", lists, keep, None)
