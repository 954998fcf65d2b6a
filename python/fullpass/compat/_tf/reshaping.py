"""Reading a tensor's shape, and giving its elements another."""

from __future__ import annotations

import functools
import math
from typing import Any

from fullpass._errors import TraceError
from fullpass._trace import call
from fullpass.compat._registry import export, resolve
from fullpass.compat._tensors import (
    AnyTensor,
    Count,
    Dense,
    Lead,
    Packed,
    Padded,
    Partition,
    RaggedTensor,
    Size,
    SparseTensor,
    Symbolic,
    TensorShape,
    Width,
    as_dtype,
    as_rows,
    convert,
    elementwise,
    known,
    mixes_rows,
    pack,
    row_axis,
    sizes_of,
)
from fullpass.compat._tensors.arguments import not_sparse
from fullpass.compat._tensors.sizes import is_exactly
from fullpass.compat._tensors.unshaped import Unshaped


@export("tf.shape")
def shape(input: Any, out_type: Any = None, name: str | None = None) -> AnyTensor:
    return pack(convert(input).sizes(), as_dtype(out_type or "int32"))


@export("tf.size")
def size(input: Any, out_type: Any = None, name: str | None = None) -> AnyTensor:
    x = convert(input)
    x = x.flat_values if isinstance(x, RaggedTensor) else x
    sizes = [size for size in x.sizes() if not is_exactly(size, 1)] or [1]
    factors = pack(sizes, as_dtype(out_type or "int32"))
    product: AnyTensor = functools.reduce(resolve("tf.multiply"), factors)
    return product


@export("tf.shape_n")
def shape_n(input: Any, out_type: Any = None, name: str | None = None) -> list[AnyTensor]:
    return [shape(x, out_type) for x in input]


@export(v1=["tf.shape"])
def shape_v1(input: Any, name: str | None = None, out_type: Any = None) -> AnyTensor:
    return shape(input, out_type)


@export(v1=["tf.size"])
def size_v1(input: Any, name: str | None = None, out_type: Any = None) -> AnyTensor:
    return size(input, out_type)


@export("tf.rank")
def rank(input: Any, name: str | None = None) -> AnyTensor:
    return convert(convert(input).ndim)


def unchanged(x: AnyTensor) -> Any:
    """A new tensor with the same value, which declares no range of ids."""
    return x if isinstance(x, Symbolic) else elementwise(lambda x: x, x)


@export("tf.ensure_shape")
def ensure_shape(x: Any, shape: Any, name: str | None = None) -> AnyTensor:
    tensor = convert(x)
    if isinstance(tensor, Unshaped):
        return tensor.declared(shape)
    wanted = tensor.shape.merge_with(TensorShape(known(shape, "the shape")))
    result: AnyTensor = unchanged(tensor)
    if isinstance(result, SparseTensor):
        result.set_shape(wanted)
        return result
    for axis, (old, new) in enumerate(zip(tensor.shape, wanted, strict=True)):
        if old is None and new is not None:
            within = row_axis(result, axis)
            if isinstance(result, Padded) and within in result.widths:
                result = result.with_width(within, new)
            else:
                checked = call("resize", result.expr, within, new, None, "fail")
                result = not_sparse(result).with_expr(checked)
    return result


@export("tf.expand_dims")
def expand_dims(input: Any, axis: Any = None, name: str | None = None, dim: Any = None) -> Any:
    x, axis = convert(input), known(dim if axis is None else axis, "the axis")
    axis = axis[0] if isinstance(axis, list) else axis
    if isinstance(x, Symbolic) and x.ndim == 0:
        return Packed([x])
    new = row_axis(x, axis, is_new=True)
    if isinstance(x, Padded):
        moved = {old: old + 1 for old in x.widths if old >= new}
        return x.with_lists(call("expand_dims", x.lists, new), moved=moved)
    x = not_sparse(x)
    return x.with_expr(call("expand_dims", x.expr, new))


@export("tf.squeeze")
def squeeze(
    input: Any, axis: Any = None, name: str | None = None, squeeze_dims: Any = None
) -> AnyTensor:
    x: Any = convert(input)
    axes = known(squeeze_dims if axis is None else axis, "the axis")
    if axes is None or axes == []:
        # A batch of one row keeps its axis, and an open width is taken to be that of a scalar.
        first = int(x.lead is not Lead.NONE)
        sizes = list(enumerate(x.sizes()))[first:]
        axes = [axis for axis, size in sizes if is_exactly(size, 1) or isinstance(size, Width)]
    if isinstance(x, Packed) and len(x.items) == 1:
        return x.items[0]
    within = {row_axis(x, axis) for axis in (axes if isinstance(axes, list) else [axes])}
    for old in sorted(within, reverse=True):
        if isinstance(x, Padded) and old in x.widths:
            x = x.with_width(old, 1)
        if isinstance(x, Padded):
            moved = {later: later - 1 for later in x.widths if later > old}
            x = x.with_lists(call("squeeze", x.lists, old), moved=moved)
        else:
            x = not_sparse(x).with_expr(call("squeeze", x.expr, old))
    result: AnyTensor = unchanged(x)
    return result


@export("tf.reshape")
def reshape(tensor: Any, shape: Any, name: str | None = None) -> AnyTensor:
    x, sizes = convert(tensor), sizes_of(shape)
    if isinstance(x, Unshaped):
        return x.reshaped(sizes)
    if isinstance(x, SparseTensor | RaggedTensor):
        raise TraceError(f"expected a dense tensor, found {x!r}")
    if x.lead is Lead.NONE:
        return Dense(call("reshape", x.expr, sizes), Lead.NONE)
    if not sizes or not (is_exactly(sizes[0], -1) or isinstance(sizes[0], Count)):
        raise mixes_rows()
    first, *rest = sizes
    if isinstance(x, Padded):
        return _reshape_padded(x, first, rest)
    assert isinstance(x, Dense)
    if isinstance(first, Count) and first.of is Lead.ROWS:
        return _to_rows(x, rest)
    have, need = _product(x.sizes()[1:]), _product(rest)
    if have is not None and need and have % need == 0:
        if have == need and x.is_optional and not rest:
            return x.with_elements(x.elements.without_ids())
        if have == need and x.lead is not Lead.ROWS:
            return x.with_expr(call("reshape_axes", x.expr, [1, len(x.expr.dims)], rest))
        if have != need:
            flat = call("reshape", x.expr, [-1, *rest])
            return Dense(flat, Lead.BAG if x.lead is Lead.BAG else Partition(flat))
    if isinstance(first, Count) or (x.lead is Lead.ROWS and have and need and have != need):
        raise mixes_rows()
    return _to_rows(x, rest)


def _to_rows(x: Dense, sizes: list[Size]) -> AnyTensor:
    """Each row's elements in the shape `sizes`, which is an error in a row that does not fit."""
    if x.lead is Lead.BAG:
        return as_rows(x)
    row = call("reshape", x.expr, sizes).without_ids()
    if "ragged" in row.dims:
        raise mixes_rows()
    return Dense(row, Lead.ROWS)


def _reshape_padded(x: Padded, first: Size, rest: list[Size]) -> AnyTensor:
    """Keeping the rows apart, the shape fixes the width; or else it leaves the width open."""
    old = x.sizes()[1:]
    opened = [
        axis for axis, size in enumerate(rest) if isinstance(size, Width) or is_exactly(size, -1)
    ]
    if len(x.widths) != 1 or len(opened) > 1 or x.lead is not Lead.ROWS:
        return x.elements
    ((axis, width),) = x.widths.items()
    others = _product([*old[:axis], *old[axis + 1 :]])
    if opened:
        (new,) = opened
        size = rest[new]
        is_same = not isinstance(size, Width) or size.partition == width.partition
        is_same = is_same and (not isinstance(size, Width) or size.agrees_with(width))
        above, below = _product(rest[:new]), _product(rest[new + 1 :])
        if not is_same or (above, below) != (_product(old[:axis]), _product(old[axis + 1 :])):
            return x.elements
        lists = call("reshape_axes", x.lists, [axis + 1, len(old)], rest[new + 1 :])
        lists = call("reshape_axes", lists, [0, axis], rest[:new])
        return x.with_lists(lists, moved={axis: new})
    need = _product(rest)
    if others == 1 and len(rest) == 1:
        return reshape(x.with_width(axis, rest[0]), [first, *rest])
    if not others or need is None or need % others:
        return x.elements
    return reshape(x.with_width(axis, need // others), [first, *rest])


def _product(sizes: list[Size]) -> int | None:
    numbers = [size for size in sizes if isinstance(size, int)]
    return math.prod(numbers) if len(numbers) == len(sizes) else None
