"""`tf.sparse`: sums, reductions and products."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from fullpass._trace import call
from fullpass.compat._registry import export, resolve
from fullpass.compat._tensors import (
    Dense,
    Lead,
    SparseTensor,
    Width,
    blank,
    convert,
    convert_alike,
    dtypes,
    known,
    mixes_rows,
    row_axis,
)
from fullpass.compat._tf import nest
from fullpass.compat._tf.reshaping import expand_dims
from fullpass.compat._tf.sparse import from_dense, retain, sparse_argument, to_dense, with_sizes

_tf = resolve("tf")


def _define_reduction(function: str) -> None:
    @export(f"tf.sparse.reduce_{function}")
    def reduce(
        sp_input: Any,
        axis: Any = None,
        keepdims: bool | None = None,
        output_is_sparse: bool = False,
        name: str | None = None,
    ) -> Any:
        return _reduce(sparse_argument(sp_input), function, axis, keepdims, output_is_sparse)

    def define_v1(suffix: str) -> None:
        @export(v1=[f"tf.sparse_reduce_{function}{suffix}", f"tf.sparse.reduce_{function}{suffix}"])
        def reduce_v1(
            sp_input: Any,
            axis: Any = None,
            keepdims: bool | None = None,
            reduction_axes: Any = None,
            keep_dims: bool | None = None,
        ) -> Any:
            axis = reduction_axes if axis is None else axis
            return reduce(sp_input, axis, keepdims or keep_dims, bool(suffix))

    define_v1("")
    define_v1("_sparse")


def _reduce(x: SparseTensor, function: str, axis: Any, keepdims: Any, is_sparse: bool) -> Any:
    """Reduces the values that are present. Where there are none, the result is 0 or absent."""
    axes, instead = nest.flatten(known(axis, "the axis")), f"tft.{function}"
    if axes == [None]:
        raise mixes_rows(instead)
    within = sorted({row_axis(x, axis, instead) for axis in axes})
    if len(within) == x.ndim - 1:
        lists = x.values.expr
        total = Dense(call("reduce", lists, function, {"overflow": "wrap"}), Lead.ROWS)
        is_present = Dense(call("lengths", lists, 0), Lead.ROWS) > 0
    else:
        along = [axis + 1 for axis in within]
        lowest = 0 if function == "sum" else -float("inf") if x.dtype.is_floating else x.dtype.min
        total = resolve(f"tf.reduce_{function}")(to_dense(x, lowest), along)
        is_present = _tf.reduce_any(to_dense(_tf.ones_like(x, dtypes.bool)), along)
    for axis in within if keepdims else []:
        total, is_present = expand_dims(total, axis + 1), expand_dims(is_present, axis + 1)
    if is_sparse:
        return _where_present(total, is_present)
    return total if function == "sum" else _tf.where(is_present, total, 0)


_define_reduction("sum")
_define_reduction("max")


def _where_present(values: Any, is_present: Any) -> Any:
    """The sparse tensor that has the elements of `values` for which `is_present` is true."""
    return _tf.cast(from_dense(is_present), values.dtype) * values


@export("tf.sparse.softmax", v1=["tf.sparse_softmax"])
def softmax(sp_input: Any, name: str | None = None) -> Any:
    x = sparse_argument(sp_input)
    if x.ndim == 2:
        return x.with_elements(call("softmax", x.values.expr, 0))
    dense = _tf.nn.softmax(to_dense(x, -float("inf")))
    return _tf.ones_like(x) * dense


def _union(function: Callable[[Any, Any], Any], a: SparseTensor, b: SparseTensor) -> Any:
    """`function` wherever either has a value, with 0 for the other."""
    if a.indices.is_same(b.indices):
        return a.with_values(function(a.values, b.values))
    if a.indices.is_left_aligned and b.indices.is_left_aligned:
        lengths = [call("lengths", x.expr, 0) for x in (a, b)]
        longer = call("binary", lengths[0], "maximum", lengths[1], "fail")
        extra = [call("binary", longer, "subtract", length, "fail") for length in lengths]
        lists = [
            SparseTensor.of(call("pad", x.expr, 0, 0, count, "constant", blank(x.dtype))).values
            for x, count in zip((a, b), extra, strict=True)
        ]
        result = SparseTensor.of(function(*lists).expr)
        return result if isinstance(a.row_sizes[0], Width) else with_sizes(result.expr, a.row_sizes)
    present_a, present_b = (to_dense(_tf.ones_like(x, dtypes.bool)) for x in (a, b))
    return _where_present(function(to_dense(a), to_dense(b)), present_a | present_b)


@export("tf.sparse.add")
def add(a: Any, b: Any, threshold: Any = 0) -> Any:
    a, b = convert_alike(a, b)
    if isinstance(a, SparseTensor) and isinstance(b, SparseTensor):
        total = _union(_tf.add, a, b)
        if not known(threshold, "the threshold"):
            return total
        # The threshold applies only where two values met.
        terms = _union(_tf.add, _tf.ones_like(a), _tf.ones_like(b))
        return retain(total, (abs(total.values) >= threshold) | (terms.values == 1))
    sparse, dense = (a, b) if isinstance(a, SparseTensor) else (sparse_argument(b), a)
    return to_dense(SparseTensor(sparse.indices, sparse.values, dense.sizes())) + dense


@export(v1=["tf.sparse_add", "tf.sparse.add"])
def add_v1(a: Any, b: Any, threshold: Any = None, thresh: Any = None) -> Any:
    return add(a, b, thresh if threshold is None else threshold)


@export("tf.sparse.maximum", v1=["tf.sparse_maximum"])
def maximum(sp_a: Any, sp_b: Any, name: str | None = None) -> Any:
    return _union(_tf.maximum, sparse_argument(sp_a), sparse_argument(sp_b))


@export("tf.sparse.minimum", v1=["tf.sparse_minimum"])
def minimum(sp_a: Any, sp_b: Any, name: str | None = None) -> Any:
    return _union(_tf.minimum, sparse_argument(sp_a), sparse_argument(sp_b))


@export("tf.sparse.sparse_dense_matmul", v1=["tf.sparse_tensor_dense_matmul", "tf.sparse.matmul"])
def sparse_dense_matmul(
    sp_a: Any, b: Any, adjoint_a: bool = False, adjoint_b: bool = False, name: str | None = None
) -> Any:
    if adjoint_a:
        raise mixes_rows()
    x = sparse_argument(sp_a)
    matrix = _tf.transpose(b) if adjoint_b else convert(b, x.dtype)
    rows = _tf.gather(matrix, x.indices[:, 1]) * expand_dims(x.values, 1)
    return Dense(call("reduce", rows.expr, "sum", {"axes": [0], "overflow": "wrap"}), Lead.ROWS)


@export("tf.sparse.bincount")
def bincount(
    values: Any,
    weights: Any = None,
    axis: Any = 0,
    minlength: Any = None,
    maxlength: Any = None,
    binary_output: bool = False,
    name: str | None = None,
) -> Any:
    options = {"minlength": minlength, "maxlength": maxlength, "axis": axis, "dtype": dtypes.int64}
    is_present = _tf.math.bincount(values, **options) > 0
    counts = _tf.math.bincount(values, weights, binary_output=binary_output, **options)
    return _where_present(counts, is_present)
