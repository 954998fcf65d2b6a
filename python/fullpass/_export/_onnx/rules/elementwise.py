"""Comparing, choosing and filling, element by element."""

from __future__ import annotations

import numpy as np

from fullpass._export._chains import Chain
from fullpass._export._onnx.rules.edges import exactly
from fullpass._export._onnx.rules.integers import wrapped
from fullpass._export._onnx.step import RULES, Step
from fullpass._export._onnx.tensor import Tensor, clip, either, replacing, tensor, where
from fullpass._export._onnx.value import Value

_ORDERINGS = {
    "less": "Less",
    "less_equal": "LessOrEqual",
    "greater": "Greater",
    "greater_equal": "GreaterOrEqual",
}


@RULES.rule("compare", limits="The order of strings")
def compare(step: Step, left: Value, right: Value) -> Value:
    a, b, relation = left.data, right.data, step.params["relation"]
    if relation not in _ORDERINGS:
        return step.each(a.equals(b) if relation == "equal" else ~a.equals(b))
    if a.dtype == object:
        step.refuse("ONNX cannot order strings; test them with == or regex_full_match")
    if a.dtype == bool:
        a, b = a.cast(np.int64), b.cast(np.int64)

    def of_argument(chain: Chain, argument: Tensor) -> Tensor:
        reach = np.greater_equal if relation in ("greater_equal", "less") else np.greater
        is_above = argument >= chain.first_to(reach, step.node.inputs[1].array().reshape(1))
        return is_above if relation.startswith("greater") else ~is_above

    return step.each(exactly(step, a.giving(bool, _ORDERINGS[relation], b), of_argument))


@RULES.rule("logic")
def logic(step: Step, left: Value, right: Value) -> Value:
    a, b, connective = left.data, right.data, step.params["connective"]
    if not connective.startswith("shift"):
        return step.each({"and": a & b, "or": a | b, "xor": a ^ b}[connective])
    bits = clip(b, 0, np.iinfo(step.dtype).bits - 1).cast(np.uint64)

    def shifted(x: Tensor, direction: str) -> Tensor:
        return x.cast(np.uint64).apply("BitShift", bits, direction=direction).cast(np.int64)

    if connective == "shift_left":
        return step.each(wrapped(step.dtype, shifted(a, "LEFT")))
    # ONNX shifts zeros in, so a negative number is shifted with its bits flipped.
    flips = -(a < 0).cast(np.int64)
    return step.each(shifted(a ^ flips, "RIGHT") ^ flips)


@RULES.rule("choose")
def choose(step: Step, condition: Value, a: Value, b: Value) -> Value:
    flags = condition.data
    chosen = where(flags, a.data, b.data)
    of_a = None if a.nulls is None else flags & a.nulls
    of_b = None if b.nulls is None else ~flags & b.nulls
    return step.each_with(chosen, either(condition.nulls, of_a, of_b))


@RULES.rule("fill_missing")
def fill_missing(step: Step, x: Value, fill: Value) -> Value:
    nulls = tensor(False, bool) if x.nulls is None else x.nulls
    left = None if fill.nulls is None else nulls & fill.nulls
    return step.each_with(where(nulls, fill.data, x.data), left)


@RULES.rule("is_missing")
def is_missing(step: Step, x: Value) -> Value:
    return step.each_with(x.nulls or x.full(None), None)


@RULES.rule("require")
def require(step: Step, x: Value, condition: Value) -> Value:
    result = step.each_with(x.data.expand(condition.data.shape()), x.nulls)
    fails = replacing(either(condition.nulls, result.padding), False, ~condition.data)
    fails = fails.expand(result.data.shape())
    checked = step.check(result.data, fails, step.params["message"], None)
    return step.each_with(checked, x.nulls)
