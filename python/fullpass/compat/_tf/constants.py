"""Tensors made from plain values and shapes."""

from __future__ import annotations

import math
from typing import Any

from fullpass._errors import TraceError
from fullpass._native import Expr
from fullpass._trace import call
from fullpass.compat._registry import export
from fullpass.compat._tensors import (
    AnyTensor,
    Count,
    Dense,
    DType,
    Lead,
    Padded,
    Partition,
    Size,
    Symbolic,
    Width,
    as_dtype,
    blank,
    constant_expr,
    convert,
    elementwise,
    mixes_rows,
    sizes_of,
)
from fullpass.compat._tensors.axes import with_ragged_axis
from fullpass.compat._tf.reshaping import reshape

export("tf.newaxis")(None)


@export("tf.convert_to_tensor")
def convert_to_tensor(
    value: Any, dtype: Any = None, dtype_hint: Any = None, name: str | None = None
) -> AnyTensor:
    return convert(value, dtype, hint=None if dtype_hint is None else as_dtype(dtype_hint))


@export(v1=["tf.convert_to_tensor", "tf.convert_to_tensor_or_sparse_tensor"])
def convert_to_tensor_v1(
    value: Any,
    dtype: Any = None,
    name: str | None = None,
    preferred_dtype: Any = None,
    dtype_hint: Any = None,
) -> AnyTensor:
    return convert_to_tensor(value, dtype, dtype_hint or preferred_dtype)


@export("tf.constant")
def constant(
    value: Any,
    dtype: Any = None,
    shape: Any = None,
    name: str | None = None,
    verify_shape: bool = False,
) -> AnyTensor:
    tensor = convert(value, dtype)
    if shape is None:
        return tensor
    if verify_shape:
        tensor.shape.assert_is_compatible_with(shape)
    if math.prod(size or 0 for size in tensor.shape) == 1:
        return fill(shape, reshape(tensor, []))
    return reshape(tensor, shape)


@export("tf.fill")
def fill(dims: Any, value: Any, name: str | None = None, layout: None = None) -> AnyTensor:
    sizes, element = sizes_of(dims), constant_expr(value, "the value")
    if element.dims:
        raise TraceError("the value must be a scalar")
    lead: Lead | Partition = Lead.NONE
    if sizes and isinstance(first := sizes[0], Count):
        lead, sizes = first.of, sizes[1:]
    if lead is Lead.BAG or any(isinstance(size, Count) for size in sizes):
        raise mixes_rows()
    widths = {axis: size for axis, size in enumerate(sizes) if isinstance(size, Width)}
    if widths and lead is Lead.ROWS:
        if len(sizes) == 1 and not widths[0].agrees_with(Width(widths[0].partition)):
            empty = with_ragged_axis(call("per_row", _repeat(element, [0])), 0)
            return Padded(empty, lead, element, widths)
        return Padded(_repeat(element, sizes), lead, element, widths)
    row = _repeat(element, sizes)
    if not isinstance(lead, Partition):
        return Dense(row, lead)
    values = lead.positions() if lead.template.dims or sizes else Dense(lead.template, lead)
    if not sizes:
        return _same_everywhere(values, element)
    return values.with_expr(_along(row, values.expr, len(sizes)))


def _repeat(element: Expr, sizes: list[Size]) -> Expr:
    """The scalar `element` along axes of the given `sizes`."""
    result = call("reshape", element, [1] * len(sizes))
    for axis, size in enumerate(sizes):
        below = len(sizes) - axis - 1
        if isinstance(size, Width) and size.agrees_with(Width(size.partition)):
            result = _along(result, call("positions", size.partition.template, axis), below)
        elif isinstance(size, int) or size.expr.is_constant:
            result = call("resize", result, axis, size, element, "truncate")
        else:
            result = _along(result, call("range", 0, size, 1), below)
    return result


def _along(x: Expr, lists: Expr, axes_below: int) -> Expr:
    """`x` stretched along `lists`, which line up with the axis that has `axes_below` it."""
    for _ in range(axes_below):
        lists = call("expand_dims", lists, -1)
    return call("broadcast", x, lists)


def _same_everywhere(x: AnyTensor, element: Expr) -> AnyTensor:
    def replace(elements: Expr) -> Expr:
        if elements.nullable:
            return call("choose", call("is_missing", elements), None, element)
        return call("broadcast", element, elements)

    result: AnyTensor = elementwise(replace, x)
    return result


def zero(dtype: DType) -> AnyTensor:
    """The scalar that TensorFlow fills with by default."""
    return convert(blank(dtype))


def _one(dtype: DType) -> AnyTensor:
    return convert(True if dtype.is_bool else 1, dtype)


@export("tf.zeros")
def zeros(shape: Any, dtype: Any = "float32", name: str | None = None) -> AnyTensor:
    return fill(shape, zero(as_dtype(dtype)))


@export("tf.ones")
def ones(shape: Any, dtype: Any = "float32", name: str | None = None) -> AnyTensor:
    return fill(shape, _one(as_dtype(dtype)))


def _like(x: AnyTensor, element: AnyTensor) -> AnyTensor:
    if isinstance(x, Symbolic):
        return fill(x.sizes(), element)
    return _same_everywhere(x, element.expr)


@export("tf.zeros_like")
def zeros_like(input: Any, dtype: Any = None, name: str | None = None) -> AnyTensor:
    x = convert(input)
    return _like(x, zero(as_dtype(dtype or x.dtype)))


@export("tf.ones_like")
def ones_like(input: Any, dtype: Any = None, name: str | None = None) -> AnyTensor:
    x = convert(input)
    return _like(x, _one(as_dtype(dtype or x.dtype)))


@export(v1=["tf.zeros_like"])
def zeros_like_v1(
    tensor: Any, dtype: Any = None, name: str | None = None, optimize: bool = True
) -> AnyTensor:
    return zeros_like(tensor, dtype)


@export(v1=["tf.ones_like"])
def ones_like_v1(
    tensor: Any, dtype: Any = None, name: str | None = None, optimize: bool = True
) -> AnyTensor:
    return ones_like(tensor, dtype)
