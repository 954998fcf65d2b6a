"""Repeating and reordering the entries of a tensor."""

from __future__ import annotations

from typing import Any

from fullpass._errors import TraceError
from fullpass._trace import call
from fullpass.compat._registry import export
from fullpass.compat._tensors import (
    AnyTensor,
    Count,
    Dense,
    Lead,
    Partition,
    RowNumbers,
    as_rows,
    constant_expr,
    convert,
    known,
    mixes_rows,
    row_axis,
    sizes_of,
    wrap,
)
from fullpass.compat._tensors.arguments import count_entries, known_list, not_sparse, own_entries
from fullpass.compat._tensors.stacked import Stacked
from fullpass.compat._tf.reshaping import expand_dims, reshape


@export("tf.tile")
def tile(input: Any, multiples: Any, name: str | None = None) -> AnyTensor:
    x, counts = not_sparse(input), sizes_of(multiples)
    if len(counts) != x.ndim:
        raise TraceError(f"multiples needs one entry for each axis of {x.shape}")
    for axis, count in reversed(list(enumerate(counts))):
        if axis == 0 and isinstance(count, Count):
            x = _for_every_entry(x, count)
        elif not (isinstance(count, int) and count == 1):
            x = wrap(call("tile", x.expr, row_axis(x, axis), count), x.lead)
    return x


def _for_every_entry(x: AnyTensor, count: Count) -> AnyTensor:
    """A constant whose axis 0 has one entry, repeated along the axis that `count` measures."""
    if x.lead is not Lead.NONE or x.shape[0] != 1:
        raise mixes_rows()
    if count.of is Lead.ROWS:
        return wrap(call("per_row", call("squeeze", x.expr, 0)), Lead.ROWS)
    return wrap(call("repeat", x.expr, 0, count_entries(count.of)), count.of)


@export("tf.repeat")
def repeat(input: Any, repeats: Any, axis: Any = None, name: str | None = None) -> AnyTensor:
    x, counts = not_sparse(input), convert(repeats)
    if axis is None and x.ndim != 1:
        x = reshape(x, [-1])
    x, axis = x if x.ndim else expand_dims(x, 0), known(axis or 0, "the axis")
    if isinstance(x, RowNumbers) and x.of is Lead.ROWS and counts.lead is Lead.ROWS:
        return RowNumbers(Partition(call("range", 0, counts.expr, 1))).cast(x.dtype)
    if axis not in (0, -x.ndim) or not (x.lead is not Lead.NONE or isinstance(counts, Count)):
        counted = constant_expr(counts, "repeats")
        return wrap(call("repeat", x.expr, row_axis(x, axis), counted), x.lead)
    if isinstance(counts, Count):
        return _for_every_entry(x, counts)
    if counts.lead is Lead.NONE and counts.shape not in ([], [1]):
        raise mixes_rows()
    each = as_rows(counts).expr if x.lead is Lead.ROWS else counts.expr
    if x.lead is not Lead.ROWS and counts.lead is Lead.ROWS:
        x = as_rows(x)
    repeated = call("repeat", own_entries(x), 0, each)
    return wrap(repeated, Lead.BAG if x.lead is Lead.BAG else Partition(repeated))


@export("tf.broadcast_to")
def broadcast_to(input: Any, shape: Any, name: str | None = None) -> AnyTensor:
    x, sizes = as_rows(not_sparse(input)), sizes_of(shape)
    if not sizes or not isinstance(sizes[0], Count):
        if x.lead is not Lead.NONE:
            raise mixes_rows()
        return Dense(call("broadcast_to", x.expr, sizes), Lead.NONE)
    if x.lead is Lead.NONE:
        return _for_every_entry(broadcast_to(x, [1, *sizes[1:]]), sizes[0])
    if x.ndim != len(sizes) or sizes[0].of is not Lead.ROWS:
        raise mixes_rows()
    return Dense(call("broadcast_to", x.expr, sizes[1:]), Lead.ROWS)


@export("tf.transpose")
def transpose(
    a: Any, perm: Any = None, conjugate: bool = False, name: str | None = None
) -> AnyTensor:
    x = not_sparse(a)
    order = list(range(x.ndim))[::-1] if perm is None else known_list(perm, "perm")
    if sorted(axis % x.ndim for axis in order if -x.ndim <= axis < x.ndim) != [*range(x.ndim)]:
        raise TraceError(f"{order} is not an order of the axes of {x.shape}")
    order = [axis % x.ndim for axis in order]
    if isinstance(x, Stacked):
        order, x = [x.swapped_axis(axis) for axis in order], x.swapped
    if x.lead is not Lead.NONE and order[0] != 0:
        if order[1] != 0:
            raise mixes_rows()
        return Stacked(transpose(x, [0, order[0], *order[2:]]))
    within = [axis - 1 for axis in order[1:]] if x.lead is Lead.ROWS else order
    return wrap(call("transpose", x.expr, within).without_ids(), x.lead)


@export(v1=["tf.transpose"])
def transpose_v1(
    a: Any, perm: Any = None, name: str | None = None, conjugate: bool = False
) -> AnyTensor:
    return transpose(a, perm)


@export("tf.linalg.matrix_transpose", v1=["tf.matrix_transpose", "tf.linalg.transpose"])
def matrix_transpose(a: Any, name: str | None = None, conjugate: bool = False) -> AnyTensor:
    x = convert(a)
    return transpose(x, [*range(x.ndim - 2), x.ndim - 1, x.ndim - 2])


@export("tf.reverse", v1=["tf.reverse_v2", "tf.manip.reverse"])
def reverse(tensor: Any, axis: Any, name: str | None = None) -> AnyTensor:
    x = not_sparse(tensor)
    for each in known_list(axis, "the axis"):
        x = wrap(call("reverse", x.expr, row_axis(x, each)), x.lead)
    return x


@export("tf.reverse_sequence")
def reverse_sequence(
    input: Any,
    seq_lengths: Any,
    seq_axis: Any = None,
    batch_axis: Any = None,
    name: str | None = None,
    seq_dim: Any = None,
    batch_dim: Any = None,
) -> AnyTensor:
    x, lengths = as_rows(not_sparse(input)), as_rows(convert(seq_lengths))
    axis = seq_dim if seq_axis is None else seq_axis
    if batch_axis or batch_dim or lengths.lead is not x.lead:
        raise TraceError("seq_lengths must give one length for each entry of axis 0")
    within = row_axis(x, axis)
    ends, positions = expand_dims(lengths, -1).expr, call("range", 0, x.sizes()[axis], 1)
    mirrored = call(
        "binary", call("binary", ends, "subtract", 1, "fail"), "subtract", positions, "fail"
    )
    sources = call("choose", call("compare", positions, "less", ends), mirrored, positions)
    options = {"axis": within, "batch_dims": int(x.lead is Lead.NONE)}
    return wrap(call("gather_with", x.expr, sources, options), x.lead)


@export("tf.roll", v1=["tf.manip.roll"])
def roll(input: Any, shift: Any, axis: Any, name: str | None = None) -> AnyTensor:
    x, shifts, axes = not_sparse(input), sizes_of(shift), known_list(axis, "the axis")
    if len(shifts) != len(axes):
        raise TraceError("shift and axis must be equally long")
    for places, each in zip(shifts, axes, strict=True):
        x = wrap(call("roll", x.expr, row_axis(x, each), places), x.lead)
    return x
