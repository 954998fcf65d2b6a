"""Exact functions of numbers, and conversions."""

from __future__ import annotations

import tensorflow as tf

from fullpass._export._graph import integer_range
from fullpass._export._saved_model.column import Column, Tensor
from fullpass._export._saved_model.dtypes import held, storage, valid_text, wide, wrap
from fullpass._export._saved_model.rules.floats import float_arithmetic, truncated
from fullpass._export._saved_model.step import RULES, Elementwise, Step
from fullpass._export._saved_model.vectors import replaced

_GROWING = {"add": tf.add, "subtract": tf.subtract, "multiply": tf.multiply, "power": tf.pow}
_DIVISIONS = {
    "floor_divide": tf.math.floordiv,
    "truncate_divide": tf.truncatediv,
    "modulo": tf.math.floormod,
    "truncate_modulo": tf.truncatemod,
}


@RULES.rule("arithmetic")
def arithmetic(step: Step) -> Column:
    each = Elementwise(step)
    return each.result(
        float_arithmetic(each) if step.node.inputs[0].type.is_float else _whole(each)
    )


def _whole(each: Elementwise) -> Tensor:
    (a, b), node = each.values, each.step.node
    function, overflow, dtype = node.params["function"], node.params["overflow"], node.type.dtype
    if function in ("minimum", "maximum"):
        return getattr(tf, function)(a, b)
    if function == "difference":
        exact, rough = wide(a - b), wide(a) - wide(b)
        return tf.where(tf.abs(exact - rough) > 2.0**62, rough, exact)
    if function == "power":
        b = each.guard(each.safe(b, 0), b < 0, "an integer cannot have a negative power")
    if grow := _GROWING.get(function):
        return held(each.guard, grow(a, b), dtype, overflow, lambda: grow(wide(a), wide(b)))
    divide, divisor = _DIVISIONS[function], node.inputs[1]
    if divisor.kind == "constant" and (divisor.array() > 0).all():
        return divide(a, b)
    # The processor traps on the lowest integer over -1.
    negates = tf.equal(b, -1)
    b = each.guard(replaced(each.safe(b, 1), negates, 1), tf.equal(b, 0), "division by zero")
    if function.endswith("modulo"):
        return divide(a, b)
    quotient, sign = divide(a, b), replaced(tf.ones_like(b), negates, -1)
    return held(each.guard, quotient * sign, dtype, overflow, lambda: wide(quotient) * wide(sign))


@RULES.rule("unary")
def unary(step: Step) -> Column:
    each, function = Elementwise(step), step.params["function"]
    (x,), apply = each.values, getattr(tf.math, function)
    if x.dtype.is_floating:
        return each.result(tf.math.rint(x) if function == "round" else apply(x))
    if function.startswith("is_"):
        return each.result(apply(wide(x)))
    if function in ("negative", "abs"):
        dtype, overflow = step.node.type.dtype, step.params["overflow"]
        return each.result(held(each.guard, apply(x), dtype, overflow, lambda: apply(wide(x))))
    return each.result(tf.sign(x) if function == "sign" else x)


@RULES.rule("logic")
def logic(step: Step) -> Column:
    each, connective, dtype = Elementwise(step), step.params["connective"], step.node.type.dtype
    a, b = each.values
    if dtype == "bool":
        of_bools = {"and": tf.logical_and, "or": tf.logical_or, "xor": tf.not_equal}
        return each.result(of_bools[connective](a, b))
    if not connective.startswith("shift"):
        return each.result(getattr(tf.bitwise, f"bitwise_{connective}")(a, b))
    shift = tf.bitwise.left_shift if connective == "shift_left" else tf.bitwise.right_shift
    top_bit = 8 * tf.as_dtype(dtype).size - 1
    return each.result(wrap(shift(a, tf.clip_by_value(b, 0, top_bit)), dtype))


@RULES.rule("cast")
def cast(step: Step) -> Column:
    each, dtype, overflow = Elementwise(step), step.params["dtype"], step.params["overflow"]
    (x,), target = each.values, storage(dtype)
    if target == tf.string:
        return each.result(valid_text(each.guard, x) if dtype == "string" else x)
    if target == tf.bool:
        return each.result(tf.not_equal(x, tf.constant(0, x.dtype)))
    if target != tf.int64 or x.dtype == tf.bool:
        return each.result(tf.cast(x, target))
    if x.dtype.is_floating:
        # Past these bounds, what the processor gives differs from one machine to another.
        lowest = integer_range("int64" if dtype in ("int64", "uint32") else "int32")[0]
        whole = truncated(wide(x))
        is_lost = ~((whole >= float(lowest)) & (whole < -float(lowest)))
        x = replaced(tf.cast(replaced(whole, is_lost, 0), tf.int64), is_lost, lowest)
        if overflow == "fail":
            x = each.guard(x, is_lost, f"a value does not fit in {dtype}")
    return each.result(held(each.guard, x, dtype, overflow))
