"""Lists made from single numbers: ranges, masks, one-hot rows and counts."""

from __future__ import annotations

from typing import Any

from fullpass._errors import TraceError
from fullpass._native import Expr
from fullpass._trace import call
from fullpass.compat._registry import export
from fullpass.compat._tensors import (
    AnyTensor,
    Count,
    Dense,
    Lead,
    Padded,
    Partition,
    RowNumbers,
    SparseTensor,
    Width,
    as_dtype,
    constant_expr,
    convert,
    convert_alike,
    dtypes,
    known,
    mixes_rows,
    row_axis,
    sizes_of,
    wrap,
)
from fullpass.compat._tensors.arguments import not_sparse, row_by_row
from fullpass.compat._tf.arithmetic import maximum, minimum
from fullpass.compat._tf.casts import cast
from fullpass.compat._tf.constants import zero
from fullpass.compat._tf.logic import where
from fullpass.compat._tf.rearranging import broadcast_to
from fullpass.compat._tf.reductions import reduce_max
from fullpass.compat._tf.reshaping import expand_dims, reshape

_RANGE_DTYPES = [dtypes.int32, dtypes.int64, dtypes.float32, dtypes.float64]


@export("tf.range")
def range(
    start: Any, limit: Any = None, delta: Any = 1, dtype: Any = None, name: str | None = None
) -> AnyTensor:
    bounds = [0, start, delta] if limit is None else [start, limit, delta]
    tensors = [convert(bound, hint=dtype and as_dtype(dtype)) for bound in bounds]
    ranks = [_RANGE_DTYPES.index(x.dtype) for x in tensors if x.dtype in _RANGE_DTYPES]
    common = as_dtype(dtype) if dtype else _RANGE_DTYPES[max(ranks, default=0)]
    count = tensors[1]
    if (
        isinstance(count, Count)
        and count.of is Lead.ROWS
        and known(bounds[::2], "a bound") == [0, 1]
    ):
        return RowNumbers(Lead.ROWS).cast(common)
    if any(tensor.ndim for tensor in tensors):
        raise TraceError("the bounds must be scalars; tf.ragged.range takes one for each row")
    return Dense(call("range", *(cast(tensor, common).expr for tensor in tensors)), Lead.NONE)


@export("tf.sequence_mask")
def sequence_mask(
    lengths: Any, maxlen: Any = None, dtype: Any = dtypes.bool, name: str | None = None
) -> Any:
    x = not_sparse(lengths)
    if maxlen is None and x.lead is not Lead.NONE:
        positions = call("range", 0, x.expr, 1)
        axis = len(positions.dims) - 1
        widths = {axis: Width(Partition(positions, axis + 1))}
        trues = call("broadcast", True, positions)
        return cast(Padded(trues, x.lead, zero(dtypes.bool).expr, widths), dtype)
    size = maximum(reduce_max(x), 0) if maxlen is None else maxlen
    return cast(wrap(call("sequence_mask", x.expr, constant_expr(size, "maxlen")), x.lead), dtype)


@export("tf.one_hot")
def one_hot(
    indices: Any,
    depth: Any,
    on_value: Any = None,
    off_value: Any = None,
    axis: Any = None,
    dtype: Any = None,
    name: str | None = None,
) -> AnyTensor:
    x, size = not_sparse(indices), constant_expr(depth, "depth")
    given = [value for value in (on_value, off_value) if value is not None]
    dtype = as_dtype(dtype or (convert_alike(*given)[0].dtype if given else dtypes.float32))
    on = cast(1, dtype) if on_value is None else convert(on_value, dtype)
    off = zero(dtype) if off_value is None else convert(off_value, dtype)
    marks = constant_expr(on, "on_value"), constant_expr(off, "off_value")
    new = row_axis(x, -1 if axis is None else axis, is_new=True)
    if not isinstance(x, Padded):
        return wrap(call("one_hot", x.expr, size, *marks, new), x.lead)
    # Padding with an id that is in range gives a list, which no single pad value stands for.
    pad = x.pad.value if x.pad is not None and x.pad.is_known else None
    marks_nothing = pad is not None and (pad < 0 or (size.is_known and pad >= size.value))
    widths = {old + (old >= new): width for old, width in x.widths.items()}
    lists = call("one_hot", x.lists, size, *marks, new)
    return Padded(lists, x.lead, marks[1] if marks_nothing else None, widths)


@export("tf.math.bincount")
def bincount(
    arr: Any,
    weights: Any = None,
    minlength: Any = None,
    maxlength: Any = None,
    dtype: Any = dtypes.int32,
    name: str | None = None,
    axis: Any = None,
    binary_output: bool = False,
) -> AnyTensor:
    if weights is not None and binary_output:
        raise TraceError("weights and binary_output cannot both be given")
    tensors = [_lists(value) for value in (arr, weights) if value is not None]
    if known(axis, "the axis") in (None, 0):
        if tensors[0].lead is not Lead.NONE:
            raise mixes_rows("tft.count_per_key")
        tensors = [reshape(tensor, [-1]) for tensor in tensors]
    x, *weighted = row_by_row(tensors)
    row_axis(x, -1, "tft.count_per_key")
    ids, size = _ids_and_size(x, minlength, maxlength)
    if binary_output:
        return wrap(call("multi_hot", ids, size, as_dtype(dtype).name), x.lead)
    counts = wrap(call("bincount", ids, size, weighted[0].expr if weighted else None), x.lead)
    return counts if weighted else convert(cast(counts, dtype))


def _lists(value: Any) -> AnyTensor:
    x = convert(value)
    if isinstance(x, SparseTensor) and x.ndim == 2:
        return wrap(x.values.expr, Lead.ROWS)
    return x


def _ids_and_size(x: AnyTensor, minlength: Any, maxlength: Any) -> tuple[Expr, Expr]:
    """The ids to count, and a number of bins that is the same in every batch."""
    least, most = (None if n is None else cast(n, dtypes.int64) for n in (minlength, maxlength))
    is_countable = call("compare", x.expr, "greater_equal", 0)
    ids = call("require", x.expr, is_countable, "an id to be counted cannot be negative")
    if x.lead is Lead.NONE and x.expr.is_constant:
        least = maximum(cast(reduce_max(x), dtypes.int64) + 1, 0 if least is None else least)
    elif least is None:
        raise TraceError("the number of bins would depend on the batch; give minlength")
    size = constant_expr(least if most is None else minimum(least, most), "the number of bins")
    if most is None or not (size.is_known and most.expr.is_known and most.expr.value == size.value):
        clipped = ids if most is None else call("binary", ids, "minimum", (most - 1).expr, "fail")
        message = "an id is not below minlength, so the number of bins would depend on the batch"
        ids = call("require", ids, call("compare", clipped, "less", size), message)
    return ids, size


@export(v1=["tf.bincount", "tf.math.bincount"])
def bincount_v1(
    arr: Any,
    weights: Any = None,
    minlength: Any = None,
    maxlength: Any = None,
    dtype: Any = dtypes.int32,
) -> AnyTensor:
    return bincount(arr, weights, minlength, maxlength, dtype)


@export("tf.histogram_fixed_width_bins")
def histogram_fixed_width_bins(
    values: Any,
    value_range: Any,
    nbins: Any = 100,
    dtype: Any = dtypes.int32,
    name: str | None = None,
) -> Any:
    x, (least, most) = convert_alike(values, value_range)
    scaled = (x - least) / (most - least)
    count = cast(nbins, scaled.dtype)
    return cast(minimum(maximum(count * scaled, 0), count - 1), dtypes.int32)


@export("tf.linspace", v1=["tf.lin_space"])
def linspace(start: Any, stop: Any, num: Any, name: str | None = None, axis: Any = 0) -> Any:
    first, last = convert_alike(start, stop)
    if first.dtype.is_integer:
        first, last = cast(first, dtypes.float64), cast(last, dtypes.float64)
    if first.ndim != last.ndim:
        first, last = first + 0 * last, last + 0 * first
    first, last = expand_dims(first, axis), expand_dims(last, axis)
    later_axes = first.ndim - 1 - known(axis, "the axis") % first.ndim
    steps = cast(reshape(range(num), [-1, *[1] * later_axes]), first.dtype)
    gaps = maximum(cast(num, first.dtype) - 1, 1)
    return where(steps == gaps, last, first + (last - first) / gaps * steps)


@export("tf.eye", "tf.linalg.eye")
def eye(
    num_rows: Any,
    num_columns: Any = None,
    batch_shape: Any = None,
    dtype: Any = dtypes.float32,
    name: str | None = None,
) -> AnyTensor:
    width = num_rows if num_columns is None else num_columns
    identity = one_hot(range(num_rows), width, dtype=dtype)
    if batch_shape is None:
        return identity
    return broadcast_to(identity, [*sizes_of(batch_shape), num_rows, width])
