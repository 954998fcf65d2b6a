"""Cutting and padding by lists of bounds."""

from __future__ import annotations

import builtins
import operator
from typing import Any

from fullpass._errors import TraceError
from fullpass._trace import call
from fullpass.compat._registry import export
from fullpass.compat._tensors import (
    AnyTensor,
    Count,
    Padded,
    Size,
    Width,
    constant_expr,
    convert,
    known,
    row_axis,
    sizes_of,
    wrap,
)
from fullpass.compat._tensors.arguments import not_sparse
from fullpass.compat._tensors.sizes import is_exactly
from fullpass.compat._tf.constants import zero


@export("tf.slice")
def slice(input_: Any, begin: Any, size: Any, name: str | None = None) -> Any:
    x, starts, sizes = not_sparse(input_), sizes_of(begin), sizes_of(size)
    if not len(starts) == len(sizes) == x.ndim:
        raise TraceError(f"begin and size need one entry for each axis of {x.shape}")
    return x[tuple(map(_stretch, starts, sizes, x.shape))]


def _stretch(start: Any, size: Any, length: int | None) -> builtins.slice:
    if is_exactly(size, -1) or (isinstance(size, Count) and is_exactly(start, 0)):
        return builtins.slice(None if is_exactly(start, 0) else start, None)
    stop = size if is_exactly(start, 0) else start + size
    if isinstance(stop, int) and not 0 <= start <= stop <= (stop if length is None else length):
        raise TraceError(f"cannot take {size} from position {start} of an axis of {length}")
    return builtins.slice(start, stop)


@export("tf.strided_slice")
def strided_slice(
    input_: Any,
    begin: Any,
    end: Any,
    strides: Any = None,
    begin_mask: int = 0,
    end_mask: int = 0,
    ellipsis_mask: int = 0,
    new_axis_mask: int = 0,
    shrink_axis_mask: int = 0,
    var: None = None,
    name: str | None = None,
) -> Any:
    starts, stops = sizes_of(begin), sizes_of(end)
    steps = [1] * len(starts) if strides is None else known(strides, "strides")
    if not len(starts) == len(stops) == len(steps):
        raise TraceError("begin, end and strides must be equally long")

    def entry(axis: int) -> object:
        bit, start, stop, step = 1 << axis, starts[axis], stops[axis], steps[axis]
        if (ellipsis_mask | new_axis_mask) & bit:
            return ... if ellipsis_mask & bit else None
        if shrink_axis_mask & bit:
            return start
        from_edge = begin_mask & bit or (is_exactly(start, 0) and step > 0)
        to_edge = end_mask & bit or isinstance(stop, Count)
        return builtins.slice(
            None if from_edge else start, None if to_edge else stop, None if step == 1 else step
        )

    return not_sparse(input_)[tuple(map(entry, range(len(starts))))]


@export("tf.pad")
def pad(
    tensor: Any,
    paddings: Any,
    mode: str = "CONSTANT",
    constant_values: Any = 0,
    name: str | None = None,
) -> AnyTensor:
    x, pairs = not_sparse(tensor), [sizes_of(pair) for pair in paddings]
    if len(pairs) != x.ndim or any(len(pair) != 2 for pair in pairs):
        raise TraceError(f"paddings needs a pair for each axis of {x.shape}")
    is_default = isinstance(constant_values, int) and constant_values == 0
    value = zero(x.dtype) if is_default else convert(constant_values, x.dtype)
    fill = constant_expr(value, "constant_values")
    for axis, (before, after) in enumerate(pairs):
        if is_exactly(before, 0) and is_exactly(after, 0):
            continue
        within = row_axis(x, axis)
        if isinstance(x, Padded) and mode.lower() == "constant" and x.pad is not None:
            if x.pad.key != fill.key:
                raise TraceError(
                    "the rows were first padded to the longest of their batch with another "
                    "value, so the result would depend on the other rows; use one value for both"
                )
            x = _widen(x, within, before, after)
        else:
            x = wrap(call("pad", x.expr, within, before, after, mode.lower(), fill), x.lead)
    return x


def _widen(x: Padded, axis: int, before: Size, after: Size) -> AnyTensor:
    """Pads with the value that `x` is padded with already."""
    if axis not in x.widths:
        return x.with_lists(call("pad", x.lists, axis, before, after, "constant", x.pad))
    width: Size = x.widths[axis]
    for more in (before, after):
        width = width.combine(operator.add, more) if isinstance(width, Width) else width + more
    lists = call("pad", x.lists, axis, before, 0, "constant", x.pad)
    return x.with_lists(lists).with_width(axis, width)


@export(v1=["tf.pad"])
def pad_v1(
    tensor: Any,
    paddings: Any,
    mode: str = "CONSTANT",
    name: str | None = None,
    constant_values: Any = 0,
) -> AnyTensor:
    return pad(tensor, paddings, mode, constant_values)
