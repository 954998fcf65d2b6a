"""The functions of `tf.strings` that make lists of strings, or join them."""

from __future__ import annotations

from typing import Any

from fullpass._errors import TraceError
from fullpass._trace import call
from fullpass.compat._registry import export
from fullpass.compat._tensors import (
    AnyTensor,
    Padded,
    RaggedTensor,
    SparseTensor,
    as_rows,
    convert,
    dtypes,
    known,
    row_axis,
    wrap,
)
from fullpass.compat._tensors.stacked import Stacked
from fullpass.compat._tf.strings import optional_count, renamed, text_argument


def dense_or_ragged(value: Any, dtype: Any = dtypes.string) -> AnyTensor:
    """An argument whose axes are about to change, which a sparse tensor's cannot."""
    tensor = convert(value, dtype)
    if isinstance(tensor, SparseTensor):
        raise TraceError("expected a dense or ragged tensor; use tf.sparse.to_dense or its values")
    return tensor


def _split(strings: Any, delimiter: object, max_splits: int | None = None) -> AnyTensor:
    x = dense_or_ragged(strings)
    options = {"delimiter": delimiter, "max_splits": max_splits}
    return wrap(call("split_text", x.expr, options), x.lead)


def _as_result_type(tokens: AnyTensor, result_type: str) -> AnyTensor:
    if result_type == "SparseTensor":
        rows = as_rows(tokens)
        return SparseTensor.of(rows.expr, rows.lead)
    if result_type != "RaggedTensor":
        raise TraceError(f"result_type is 'RaggedTensor' or 'SparseTensor', not {result_type!r}")
    return tokens


@export("tf.strings.split")
def split(input: Any, sep: Any = None, maxsplit: int = -1, name: str | None = None) -> AnyTensor:
    separator = "" if sep is None else text_argument(sep, "the separator")
    delimiter = {"text": separator} if separator else "ascii_whitespace"
    return _split(input, delimiter, optional_count(maxsplit, "maxsplit"))


@export(v1=["tf.strings.split"])
def split_v1(
    input: Any = None,
    sep: Any = None,
    maxsplit: int = -1,
    result_type: str = "SparseTensor",
    source: Any = None,
    name: str | None = None,
) -> AnyTensor:
    x = convert(renamed(input, source), dtypes.string)
    return _as_result_type(split(x if x.ndim else [x], sep, maxsplit), result_type)


@export(v1=["tf.string_split"])
def string_split(
    source: Any,
    sep: Any = None,
    skip_empty: bool = True,
    delimiter: Any = None,
    result_type: str = "SparseTensor",
    name: str | None = None,
) -> AnyTensor:
    x, given = convert(source, dtypes.string), renamed(sep, delimiter)
    if x.ndim != 1:
        raise TraceError(f"expected one string in each row, not shape {x.shape}; use tf.squeeze")
    cuts = " " if given is None else text_argument(given, "the separator")
    any_byte = {"any_byte": {"of": cuts, "skip_empty": skip_empty}}
    return _as_result_type(_split(x, any_byte) if cuts else bytes_split(x), result_type)


@export("tf.strings.bytes_split")
def bytes_split(input: Any, name: str | None = None) -> AnyTensor:
    return _split(input, {"every": "byte"})


@export("tf.strings.reduce_join")
def reduce_join(
    inputs: Any,
    axis: Any = None,
    keepdims: bool = False,
    separator: str = "",
    name: str | None = None,
) -> AnyTensor:
    x, between = dense_or_ragged(inputs), text_argument(separator, "the separator")
    given = known(range(x.ndim)[::-1] if axis is None else axis, "the axis")
    listed = given if isinstance(given, list) else [given]
    if isinstance(x, Stacked):
        swapped = [x.swapped_axis(each) for each in listed]
        result = reduce_join(x.swapped, swapped, keepdims, separator)
        return result if 1 in swapped and not keepdims else Stacked(result)
    axes = [row_axis(x, each) for each in listed]
    last_ragged = -1
    if isinstance(x, RaggedTensor):
        axes.sort(reverse=True)
        last_ragged = row_axis(x, x.ragged_rank)
    joined = x.lists if isinstance(x, Padded) and _padding_vanishes(x, axes, between) else x.expr
    for each in axes:
        join = "segment_join" if each <= last_ragged else "reduce_join"
        joined = call(join, call("move_axis", joined, each, -1), between)
        joined = call("expand_dims", joined, each)
    for each in [] if keepdims else sorted(set(axes), reverse=True):
        joined = call("squeeze", joined, each)
    return wrap(joined, x.lead)


def _padding_vanishes(x: Padded, axes: list[int], separator: str) -> bool:
    """Whether joining along `axes` leaves no trace of how wide the batch is."""
    is_blank = x.pad is not None and x.pad.is_known and not x.pad.value
    return is_blank and not separator and x.widths.keys() <= set(axes)


@export(v1=["tf.strings.reduce_join", "tf.reduce_join"])
def reduce_join_v1(
    inputs: Any,
    axis: Any = None,
    keep_dims: bool | None = None,
    separator: str = "",
    name: str | None = None,
    reduction_indices: Any = None,
    keepdims: bool | None = None,
) -> AnyTensor:
    keeps = bool(renamed(keepdims, keep_dims))
    return reduce_join(inputs, renamed(axis, reduction_indices), keeps, separator)


@export("tf.strings.ngrams")
def ngrams(
    data: Any,
    ngram_width: Any,
    separator: str = " ",
    pad_values: Any = None,
    padding_width: int | None = None,
    preserve_short_sequences: bool = False,
    name: str | None = None,
) -> AnyTensor:
    x, widths = dense_or_ragged(data), known(ngram_width, "ngram_width")
    row_axis(x, -1)
    padding = None
    if pad_values is not None:
        pads = pad_values if isinstance(pad_values, list | tuple) else [pad_values] * 2
        left, right = (text_argument(pad, "a pad value") for pad in pads)
        padding = {"left": left, "right": right, "width": padding_width}
    elif padding_width is not None:
        raise TraceError("padding_width needs pad_values")
    options = {
        "widths": widths if isinstance(widths, list) else [widths],
        "separator": text_argument(separator, "the separator"),
        "group_by_width": True,
        "padding": padding,
        "keep_short": preserve_short_sequences,
    }
    return wrap(call("join_windows", x.expr, options), x.lead)
