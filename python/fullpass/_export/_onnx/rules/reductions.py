"""Totals, extremes and orders of each row's lists, along their last axis."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from fullpass._export._graph import integer_range
from fullpass._export._onnx.rules.integers import overflows, wrapped
from fullpass._export._onnx.step import RULES, Step
from fullpass._export._onnx.tensor import Operand, Tensor, concat, either, replacing, tensor, where
from fullpass._export._onnx.value import Value, each_row


@RULES.rule("reduce", limits="Products of integers")
def reduce(step: Step, x: Value) -> Value:
    function, gaps = step.params["function"], x.full(x.gaps)
    nulls = None
    if x.nulls or x.absent:
        lengths = each_row(x.lengths_along(x.rank - 1), x.rank - 1)
        only_nulls = (~gaps).count(-1).equals(0) & (lengths > 0)
        nulls = either(only_nulls, x.absent and each_row(x.absent, x.rank - 1))
    result = Value(x.data, step.dims, nulls, x.lengths if None in step.dims else None)
    if function in ("sum", "mean"):
        terms = _led_by(0, _widened(replacing(x.gaps, 0, x.data)))
        data = _running_sums(step, terms, step.params["overflow"]).take(-1, -1)
        data = data / (~gaps).count(-1).cast(np.float64) if function == "mean" else data
    elif function == "product":
        if x.data.dtype == np.int64:
            step.refuse("ONNX Runtime rounds a product of integers; cast them to floats")
        step.allow_rounding("a product")
        factors = _led_by(1, _widened(replacing(x.gaps, 1, x.data)))
        data = factors.indexed("ReduceProd", [-1], keepdims=0)
    elif function in ("min", "max"):
        data = _extreme(step, x, function == "max")
    else:
        data = _position_of_extreme(step, x, function == "argmax")
        is_empty = (~gaps).count(-1).equals(0)
        problem = "an empty list has no smallest or largest element"
        return replace(result, data=step.check(data, is_empty, problem, result.gaps))
    return replace(result, data=data.cast(x.data.dtype))


def _widened(x: Tensor) -> Tensor:
    return x.cast(np.float64 if x.dtype.kind == "f" else np.int64)


def _led_by(first: Operand, x: Tensor) -> Tensor:
    """So that no list is empty."""
    return concat([tensor(first, x.dtype).expand(x.shape(0, -1), [1]), x], -1)


def _running_sums(step: Step, terms: Tensor, overflow: str, **options: int) -> Tensor:
    """CumSum adds in the engine's order. ReduceSum does not, and rounds large integers."""
    sums = terms.indexed("CumSum", -1, **options)
    if terms.dtype != np.int64:
        return sums
    if overflow == "wrap":
        return wrapped(step.dtype, sums)
    estimates = terms.cast(np.float64).indexed("CumSum", -1, **options)
    fails = overflows(step.dtype, sums, estimates)
    skipped = step.inputs[0].gaps if options else None
    return step.check(sums, fails, f"a sum does not fit in {step.dtype}", skipped)


def _extreme(step: Step, x: Value, is_largest: bool) -> Tensor:
    ty, values = step.node.inputs[0].type, _widened(x.data)
    bounds = (-np.inf, np.inf) if ty.is_float else integer_range(ty.dtype)
    worst = bounds[not is_largest]
    skipped = either(x.gaps, values.is_nan() if ty.is_float else None)
    candidates = _led_by(worst, replacing(skipped, worst, values))
    best = candidates.indexed("ReduceMax" if is_largest else "ReduceMin", [-1], keepdims=0)
    if not ty.is_float or step.params["function"].startswith("arg"):
        return best
    if x.dims[-1] is None:
        # TensorFlow's extreme of nothing is finite on a ragged axis.
        finite = float(np.sign(worst) * np.finfo(ty.dtype).max)
        best = where(each_row(x.lengths_along(x.rank - 1), x.rank - 1).equals(0), finite, best)
    return where(replacing(x.gaps, False, values.is_nan()).count(-1) > 0, np.nan, best)


def _position_of_extreme(step: Step, x: Value, is_largest: bool) -> Tensor:
    is_best = _widened(x.data).equals(_extreme(step, x, is_largest).unsqueeze(-1))
    # A list of only NaN gives its first.
    ranks = _led_by(-1, replacing(x.gaps, 0, is_best.cast(np.int32) + 1))
    return ranks.giving(np.int64, "ArgMax", axis=-1, keepdims=0) - 1


@RULES.rule("scan", limits="All but running sums")
def scan(step: Step, x: Value) -> Value:
    if step.params["function"] != "sum":
        step.refuse("ONNX has no running total but the sum; take the cumsum of logarithms")
    options = step.params["options"]
    order = {name: int(options[name]) for name in ("exclusive", "reverse")}
    # The engine's totals start from 0, and so are never -0.
    terms = _widened(replacing(either(x.gaps, x.data.equals(0)), 0, x.data))
    return step.each(_running_sums(step, terms, options["overflow"], **order).cast(x.data.dtype))


@RULES.rule("argsort", limits="Strings")
def argsort(step: Step, x: Value) -> Value:
    if x.data.dtype == object:
        step.refuse("ONNX cannot order strings; sort their ids from a vocabulary")
    descending, values = step.params["descending"], _widened(x.data)
    is_nan = values.is_nan() if values.dtype.kind == "f" else None

    def order(keys: Tensor, largest: bool) -> Tensor:
        """Of equal keys, TopK takes the earlier first."""
        return keys.indexed("TopK", keys.size(-1), largest=int(largest)).result(1, np.int64)

    by_value = order(replacing(either(is_nan, x.gaps), 0, values), descending)
    classes = tensor(0, np.int64).expand(values.shape())
    for mask, rank in ((is_nan, -1 if descending else 1), (x.nulls, 2), (x.padding, 3)):
        classes = replacing(mask, rank, classes)
    by_class = order(classes.take_along(by_value, -1), False)
    return Value(by_value.take_along(by_class, -1), step.dims, None, x.lengths)


@RULES.rule("matmul", limits="Lists of varying length")
def matmul(step: Step, a: Value, b: Value) -> Value:
    if a.lengths or b.lengths:
        step.refuse("ONNX multiplies only matrices of one size; give the lists one with resize")

    def product(left: Tensor, right: Tensor, dtype: type = np.float64) -> Tensor:
        left, right = left.cast(dtype), right.cast(dtype)
        if step.node.inputs[1].kind == "constant":
            return left.apply("MatMul", right.take(0))
        if a.rank == 1:
            return left.unsqueeze(1).apply("MatMul", right).take(0, 1)
        return left.apply("MatMul", right.unsqueeze(*range(1, a.rank - b.rank + 1)))

    of_a = a.nulls and product(a.nulls, ~b.full(None)) > 0
    of_b = b.nulls and product(~a.full(None), b.nulls) > 0
    floats, nulls = product(a.data, b.data), either(of_a, of_b)
    if step.node.type.is_float:
        step.allow_rounding("a matrix product")
        return Value(floats.cast(step.dtype), step.dims, nulls)
    exact = product(a.data, b.data, np.int64)
    fails, problem = overflows(step.dtype, exact, floats), f"a sum does not fit in {step.dtype}"
    return Value(step.check(exact, fails, problem, nulls), step.dims, nulls)
