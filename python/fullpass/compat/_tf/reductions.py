"""Making one value of many, within a row."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from fullpass._native import Expr
from fullpass._trace import call
from fullpass.compat._registry import export
from fullpass.compat._tensors import (
    AnyTensor,
    Lead,
    Padded,
    RaggedTensor,
    Symbolic,
    convert,
    dtypes,
    mixes_rows,
    row_axis,
    wrap,
)
from fullpass.compat._tensors.arguments import known_list, not_sparse
from fullpass.compat._tensors.stacked import Stacked
from fullpass.compat._tf.arithmetic import binary
from fullpass.compat._tf.casts import cast

_Options = dict[str, object]


@dataclass(frozen=True)
class Reduction:
    """A function of the core, and what is needed to apply it to a tensor of any kind.

    Attributes:
        apply: Reduces an expression, given the core's options.
        analyzer: What to use instead across the rows of a dataset.
        neutral: The padding, if any, that leaves the result as it is.
        prevails: For an extreme, how it must compare with the padding for that not to matter.
    """

    apply: Callable[[Expr, _Options], Expr]
    analyzer: str | None = None
    neutral: tuple[object, ...] = ()
    prevails: str | None = None

    def __call__(self, value: Any, axis: Any, keepdims: Any) -> AnyTensor:
        x = not_sparse(value)
        axes = list(range(x.ndim)) if axis is None else known_list(axis, "the axis")
        if isinstance(x, Stacked):
            swapped = [x.swapped_axis(each) for each in axes]
            result = self(x.swapped, swapped, keepdims)
            return result if 1 in swapped and not keepdims else Stacked(result)
        within = sorted({row_axis(x, each, self.analyzer) for each in axes})
        options: _Options = {"axes": within, "keepdims": bool(keepdims), "overflow": "wrap"}
        if isinstance(x, Padded):
            return self._of_padded(x, within, options)
        return wrap(self.apply(x.expr, options), x.lead)

    def _of_padded(self, x: Padded, axes: list[int], options: _Options) -> AnyTensor:
        result, pad = self.apply(x.lists, options), x.pad
        widths = {
            old if options["keepdims"] else old - sum(axis < old for axis in axes): width
            for old, width in x.widths.items()
            if old not in axes
        }
        if len(widths) == len(x.widths):
            sizes = [call("size_of_axis", x.lists, axis) for axis in axes]
            pad = pad and self.apply(call("broadcast_to", pad, sizes), {"overflow": "wrap"})
        elif pad is not None and self.prevails:
            result = self._past_padding(result, x, options)
        elif pad is None or not pad.is_known or pad.value not in self.neutral:
            return x.elements
        else:
            pad = self.apply(pad, {})
        return Padded(result, x.lead, pad, widths) if widths else wrap(result, x.lead)

    def _past_padding(self, extreme: Expr, x: Padded, options: _Options) -> Expr:
        """An extreme that is the same whether or not its row was padded."""
        count = call("count_nonzero", call("broadcast", True, x.lists), options)
        found = call("choose", call("compare", count, "greater", 0), extreme, x.pad)
        beaten = call("compare", x.pad, self.prevails, found)
        return call(
            "require",
            found,
            call("logical_not", beaten),
            "the padding of this row would be its extreme, so the result would depend on the "
            "longest row of the batch; reduce a ragged tensor, or pad with another value",
        )


def _folding(function: str) -> Callable[[Expr, _Options], Expr]:
    return lambda x, options: call("reduce", x, function, options)


def _calling(function: str) -> Callable[[Expr, _Options], Expr]:
    return lambda x, options: call(function, x, options)


def _truncated_mean(x: Expr, options: _Options) -> Expr:
    total = call("reduce", call("cast_with", x, "int64", "wrap"), "sum", options)
    count = call("count_nonzero", call("broadcast", True, x), options)
    mean = binary(total, "truncate_divide", binary(count, "maximum", 1))
    return call("cast_with", mean, x.dtype, "wrap")


def _euclidean_norm(x: Expr, options: _Options) -> Expr:
    return call("cast_with", call("norm", x, 2, options), x.dtype, "wrap")


def _mean(value: Any, axis: Any, keepdims: Any) -> AnyTensor:
    """The mean of dense integers is an integer, and that of ragged ones a float."""
    x = convert(value)
    truncates = x.dtype.is_integer and not isinstance(x, RaggedTensor)
    return Reduction(_truncated_mean if truncates else _folding("mean"), "tft.mean")(
        x, axis, keepdims
    )


class EveryRow(Symbolic):
    """`tf.reduce_all` of a whole batch. Only `tf.Assert` can use it, by checking each row."""

    refusal = f"tf.reduce_all: {mixes_rows('tft.min')}"

    def __init__(self, holds: AnyTensor) -> None:
        super().__init__(dtypes.bool)
        self.holds = holds


def _all(value: Any, axis: Any, keepdims: Any) -> AnyTensor:
    x = not_sparse(value)
    if axis is None and not keepdims and x.lead is not Lead.NONE:
        return EveryRow(convert(x, dtypes.bool))
    return Reduction(_calling("reduce_all"), "tft.min", (True,))(x, axis, keepdims)


def _define(
    reduction: Callable[[Any, Any, Any], AnyTensor], name: str, *, is_old: bool = True
) -> Callable[..., AnyTensor]:
    """Exports `tf.math.<name>`, and if it `is_old` also `tf.<name>` and version 1's forms."""
    names = [f"tf.math.{name}", f"tf.{name}"] if is_old else [f"tf.math.{name}"]

    @export(*names)
    def reduce(
        input_tensor: Any, axis: Any = None, keepdims: Any = False, name: str | None = None
    ) -> AnyTensor:
        return reduction(input_tensor, axis, keepdims)

    @export(v1=names if is_old else [])
    def reduce_v1(
        input_tensor: Any,
        axis: Any = None,
        keepdims: Any = None,
        name: str | None = None,
        reduction_indices: Any = None,
        keep_dims: Any = None,
    ) -> AnyTensor:
        axes = reduction_indices if axis is None else axis
        return reduction(input_tensor, axes, keepdims or keep_dims)

    return reduce


reduce_sum = _define(Reduction(_folding("sum"), "tft.sum", (0,)), "reduce_sum")
reduce_max = _define(Reduction(_folding("max"), "tft.max", prevails="greater"), "reduce_max")
reduce_mean = _define(_mean, "reduce_mean")
_define(Reduction(_folding("min"), "tft.min", prevails="less"), "reduce_min")
_define(Reduction(_folding("product"), None, (1,)), "reduce_prod")
_define(Reduction(_calling("reduce_any"), "tft.max", (False,)), "reduce_any")
_define(_all, "reduce_all")
_define(Reduction(_calling("reduce_logsumexp"), None, (float("-inf"),)), "reduce_logsumexp")
_define(Reduction(_calling("reduce_std"), "tft.var"), "reduce_std", is_old=False)
_define(Reduction(_euclidean_norm, None, (0,)), "reduce_euclidean_norm", is_old=False)
_variance = _define(
    Reduction(_calling("reduce_variance"), "tft.var"), "reduce_variance", is_old=False
)


@export("tf.nn.moments")
def moments(
    x: Any, axes: Any, shift: None = None, keepdims: Any = False, name: str | None = None
) -> tuple[AnyTensor, AnyTensor]:
    return reduce_mean(x, axes, keepdims), _variance(x, axes, keepdims)


@export("tf.math.count_nonzero")
def count_nonzero(
    input: Any,
    axis: Any = None,
    keepdims: Any = None,
    dtype: Any = dtypes.int64,
    name: str | None = None,
) -> Any:
    counting = Reduction(_calling("count_nonzero"), "tft.sum", (0, ""))
    return cast(counting(input, axis, keepdims), dtype)


@export(v1=["tf.count_nonzero", "tf.math.count_nonzero"])
def count_nonzero_v1(
    input_tensor: Any = None,
    axis: Any = None,
    keepdims: Any = None,
    dtype: Any = dtypes.int64,
    name: str | None = None,
    reduction_indices: Any = None,
    keep_dims: Any = None,
    input: Any = None,
) -> Any:
    x = input if input_tensor is None else input_tensor
    axes = reduction_indices if axis is None else axis
    return count_nonzero(x, axes, keepdims or keep_dims, dtype)


def _define_position(extreme: str) -> None:
    names = f"tf.arg{extreme}", f"tf.math.arg{extreme}"
    finding = Reduction(_folding(f"arg{extreme}"), f"tft.{extreme}")

    @export(*names)
    def position(
        input: Any, axis: Any = None, output_type: Any = dtypes.int64, name: str | None = None
    ) -> Any:
        return cast(finding(input, 0 if axis is None else axis, False), output_type)

    @export(v1=names)
    def position_v1(
        input: Any,
        axis: Any = None,
        name: str | None = None,
        dimension: Any = None,
        output_type: Any = dtypes.int64,
    ) -> Any:
        return position(input, dimension if axis is None else axis, output_type)

    @export(v1=[f"tf.arg_{extreme}"])
    def position_op(
        input: Any, dimension: Any, output_type: Any = dtypes.int64, name: str | None = None
    ) -> Any:
        return position(input, dimension, output_type)


_define_position("min")
_define_position("max")


@export("tf.math.zero_fraction", "tf.nn.zero_fraction")
def zero_fraction(value: Any, name: str | None = None) -> AnyTensor:
    return reduce_mean(cast(convert(value) == 0, dtypes.float32))
