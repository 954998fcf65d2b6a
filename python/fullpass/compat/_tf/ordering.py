"""Functions of the order within a list: running totals, sorting and searching."""

from __future__ import annotations

from typing import Any, NamedTuple

from fullpass._errors import TraceError
from fullpass._native import Expr
from fullpass._trace import call, call_many
from fullpass.compat._registry import export
from fullpass.compat._tensors import (
    AnyTensor,
    Dense,
    Lead,
    constant_expr,
    convert,
    convert_alike,
    dtypes,
    elementwise,
    mixes_rows,
    row_axis,
    wrap,
)
from fullpass.compat._tensors.arguments import not_sparse, row_by_row
from fullpass.compat._tf.casts import cast
from fullpass.compat._tf.gathering import gather
from fullpass.compat._tf.reductions import count_nonzero
from fullpass.compat._tf.reshaping import expand_dims


def _define_running(
    function: str, analyzer: str | None, *names: str, v1: tuple[str, ...] = ()
) -> None:
    @export(f"tf.math.{function}", *names, v1=v1)
    def running(
        x: Any,
        axis: Any = 0,
        exclusive: bool = False,
        reverse: bool = False,
        name: str | None = None,
    ) -> AnyTensor:
        tensor = not_sparse(x)
        within = row_axis(tensor, axis, analyzer)
        options = {"exclusive": bool(exclusive), "reverse": bool(reverse), "overflow": "wrap"}
        return wrap(call(function, tensor.expr, within, options), tensor.lead)


_define_running("cumsum", "tft.sum", "tf.cumsum")
_define_running("cumprod", None, v1=("tf.cumprod",))
_define_running("cumulative_logsumexp", None)


def _ordered(function: str, values: Any, axis: Any, direction: str) -> AnyTensor:
    if direction not in ("ASCENDING", "DESCENDING"):
        raise TraceError(f"direction is 'ASCENDING' or 'DESCENDING', not {direction!r}")
    x = not_sparse(values)
    within = row_axis(x, axis, "tft.quantiles")
    return wrap(call(function, x.expr, within, direction == "DESCENDING"), x.lead)


@export("tf.sort")
def sort(
    values: Any, axis: Any = -1, direction: str = "ASCENDING", name: str | None = None
) -> AnyTensor:
    return _ordered("sort", values, axis, direction)


@export("tf.argsort")
def argsort(
    values: Any,
    axis: Any = -1,
    direction: str = "ASCENDING",
    stable: bool = False,
    name: str | None = None,
) -> Any:
    return cast(_ordered("argsort", values, axis, direction), dtypes.int32)


class TopK(NamedTuple):
    values: AnyTensor
    indices: AnyTensor


@export("tf.math.top_k", "tf.nn.top_k")
def top_k(
    input: Any,
    k: Any = 1,
    sorted: bool = True,
    index_type: Any = dtypes.int32,
    name: str | None = None,
) -> TopK:
    x = not_sparse(input)
    row_axis(x, -1, "tft.quantiles")
    values, positions = call_many("top_k", x.expr, constant_expr(k, "k"))
    return TopK(wrap(values, x.lead), cast(wrap(positions, x.lead), index_type))


@export("tf.math.in_top_k", "tf.nn.in_top_k")
def in_top_k(targets: Any, predictions: Any, k: Any, name: str | None = None) -> Any:
    """Ties count as in. A target out of range, or a row that is not finite, is never in."""
    scores, target = row_by_row([convert(predictions), convert(targets)])
    is_class = (target >= 0) & (target < cast(scores.sizes()[1], target.dtype))
    own = gather(scores, target * cast(is_class, target.dtype), batch_dims=1)
    is_in = count_nonzero(scores > expand_dims(own, 1), 1) < cast(k, dtypes.int64)
    return is_class & is_in & (count_nonzero(scores - scores, 1) == 0)


@export(v1=["tf.math.in_top_k", "tf.nn.in_top_k"])
def in_top_k_v1(predictions: Any, targets: Any, k: Any, name: str | None = None) -> Any:
    return in_top_k(targets, predictions, k)


@export("tf.searchsorted")
def searchsorted(
    sorted_sequence: Any,
    values: Any,
    side: str = "left",
    out_type: Any = dtypes.int32,
    name: str | None = None,
) -> Any:
    edges, x = map(not_sparse, convert_alike(sorted_sequence, values))
    row_axis(edges, -1, "tft.quantiles")
    if edges.lead is not Lead.NONE or edges.ndim > 1:
        edges, x = row_by_row([edges, x])
    return cast(wrap(call("search_sorted", edges.expr, x.expr, side), x.lead), out_type)


@export("tf.raw_ops.Bucketize")
def bucketize(input: Any, boundaries: Any, name: str | None = None) -> Any:
    edges = convert(boundaries, dtypes.float32).expr
    return cast(
        elementwise(lambda x: call("search_sorted", edges, x, "right"), input), dtypes.int32
    )


def _one_list(value: Any, analyzer: str | None = None) -> Expr:
    """The elements of a tensor that has no batch axis, as a flat list."""
    x = not_sparse(value)
    if x.lead is not Lead.NONE:
        raise mixes_rows(analyzer)
    return call("flatten", x.expr, 0, -1)


def _define_order_test(name: str, relation: str) -> None:
    @export(f"tf.math.{name}", v1=[f"tf.{name}", f"tf.debugging.{name}"])
    def is_in_order(x: Any, name: str | None = None) -> AnyTensor:
        values = _one_list(x)
        earlier, later = (call("slice", values, 0, *cut, 1) for cut in ((None, -1), (1, None)))
        return Dense(call("reduce_all", call("compare", earlier, relation, later), {}), Lead.NONE)


_define_order_test("is_non_decreasing", "less_equal")
_define_order_test("is_strictly_increasing", "less")


@export("tf.math.invert_permutation", v1=["tf.invert_permutation"])
def invert_permutation(x: Any, name: str | None = None) -> Any:
    order = _one_list(x)
    inverse = call("argsort", order, 0, False)
    is_whole = call("compare", call("gather", order, inverse), "equal", call("positions", order, 0))
    checked = call("require", inverse, is_whole, "this list is not a permutation")
    return cast(Dense(checked, Lead.NONE), order.dtype)


class Unique(NamedTuple):
    y: AnyTensor
    idx: AnyTensor


class UniqueWithCounts(NamedTuple):
    y: AnyTensor
    idx: AnyTensor
    count: AnyTensor  # type: ignore[assignment]  # TensorFlow's name hides tuple.count


@export("tf.unique_with_counts")
def unique_with_counts(
    x: Any, out_idx: Any = dtypes.int32, name: str | None = None
) -> UniqueWithCounts:
    values = _one_list(x, "tft.vocabulary")
    distinct = call("deduplicate_tensor_per_row", values)
    values = call("require", values, call("compare", values, "equal", values), "cannot number NaN")
    order = call("argsort", distinct, 0, False)
    rank = call("search_sorted", call("gather", distinct, order), values, "left")
    in_order = call("sort", values, 0, False)
    first, last = (call("search_sorted", in_order, distinct, side) for side in ("left", "right"))
    numbers = call("gather", order, rank), call("binary", last, "subtract", first, "fail")
    idx, count = (cast(Dense(expr, Lead.NONE), out_idx) for expr in numbers)
    return UniqueWithCounts(Dense(distinct, Lead.NONE), idx, count)


@export("tf.unique")
def unique(x: Any, out_idx: Any = dtypes.int32, name: str | None = None) -> Unique:
    return Unique(*unique_with_counts(x, out_idx)[:2])
