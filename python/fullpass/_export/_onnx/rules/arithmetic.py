"""Functions of one or two numbers, and conversion between dtypes."""

from __future__ import annotations

import operator
from collections.abc import Callable
from functools import reduce

import numpy as np

from fullpass._export._onnx.rules.float_functions import atan2
from fullpass._export._onnx.rules.integers import overflows, wrapped
from fullpass._export._onnx.step import RULES, Step, outside
from fullpass._export._onnx.tensor import Tensor, tensor, where
from fullpass._export._onnx.value import Value, held_as

_PLAIN: dict[str, Callable[[Tensor, Tensor], Tensor]] = {
    "add": operator.add,
    "subtract": operator.sub,
    "difference": operator.sub,
    "multiply": operator.mul,
}
_ROUNDINGS = {"floor": "Floor", "ceil": "Ceil", "round": "Round"}


@RULES.rule("arithmetic", limits="An integer to a power that is not a constant")
def arithmetic(step: Step, left: Value, right: Value) -> Value:
    a, b, function = left.data, right.data, step.params["function"]
    if function in ("minimum", "maximum"):
        wins = a <= b if function == "minimum" else a >= b
        return step.each(where(wins | a.is_nan() if a.dtype.kind == "f" else wins, a, b))
    of_kind = _of_floats if a.dtype.kind == "f" else _of_integers
    return step.each(of_kind(step, function, a, b))


def _of_floats(step: Step, function: str, a: Tensor, b: Tensor) -> Tensor:
    if function == "add" and "0.0" in (str(step.constant(0)), str(step.constant(1))):
        # ONNX Runtime would drop the addition, and so leave -0 as it is.
        return where((a + b).equals(0), 0, a + b)
    if function in _PLAIN:
        return _PLAIN[function](a, b)
    if function == "power" and step.constant(1) == 2:
        return a * a
    if function in ("power", "atan2"):
        step.allow_rounding(function)
        a, b = a.cast(np.float64), b.cast(np.float64)
        return (a.apply("Pow", b) if function == "power" else atan2(a, b)).cast(step.dtype)
    if function == "divide":
        # ONNX Runtime would rewrite `1 / b * c` as `c / b`, which rounds differently.
        return -(-1 / b) if step.constant(0) == 1 else a / b
    if function == "floor_divide":
        return (a / b).apply("Floor")
    if function == "truncate_divide":
        quotient = a / b
        return where(quotient < 0, quotient.apply("Ceil"), quotient.apply("Floor"))
    rest = a.apply("Mod", b, fmod=1)
    return where(_opposes(rest, b), rest + b, rest) if function == "modulo" else rest


def _of_integers(step: Step, function: str, a: Tensor, b: Tensor) -> Tensor:
    if function in _PLAIN:
        plain = _PLAIN[function]
        result, estimate = plain(a, b), plain(a.cast(np.float64), b.cast(np.float64))
        if function == "difference":
            return where(overflows("int64", result, estimate), estimate, result.cast(np.float64))
        return _fitted(step, result, estimate)
    if function == "power":
        return _power(step, a)
    divisor = step.constant(1)
    if isinstance(divisor, int) and divisor > 0 and function in ("floor_divide", "modulo"):
        return a % b if function == "modulo" else a // b
    return _divided(step, function, a, b)


def _divided(step: Step, function: str, a: Tensor, b: Tensor) -> Tensor:
    # The processor traps on both of these divisors, the second for the lowest int64.
    negates = b.equals(-1)
    quotient = where(negates, -a, a / where(negates | b.equals(0), 1, b))
    quotient = step.check_each(quotient, b.equals(0), "integer division by zero")
    rest = a - quotient * b
    if function in ("floor_divide", "modulo"):
        rounds_down = _opposes(rest, b).cast(np.int64)
        quotient, rest = quotient - rounds_down, rest + rounds_down * b
    if function.endswith("modulo"):
        return rest
    return _fitted(step, quotient, a.cast(np.float64) / b.cast(np.float64))


def _opposes(rest: Tensor, divisor: Tensor) -> Tensor:
    return ~rest.equals(0) & ((rest < 0) ^ (divisor < 0))


def _power(step: Step, base: Tensor) -> Tensor:
    exponent = step.constant(1)
    if not isinstance(exponent, int) or not 0 <= exponent < 2**32:
        step.refuse("an integer's exponent must be one constant from 0 up; cast it to a float")
    # ONNX Runtime's own Pow goes through floats.
    squares = [base]
    while len(squares) < exponent.bit_length():
        squares.append(squares[-1] * squares[-1])
    factors = [square for bit, square in enumerate(squares) if exponent >> bit & 1]
    result = reduce(operator.mul, factors or [base * 0 + 1])
    return _fitted(step, result, base.cast(np.float64).apply("Pow", exponent))


def _fitted(step: Step, result: Tensor, estimate: Tensor) -> Tensor:
    if step.params["overflow"] == "wrap":
        return wrapped(step.dtype, result)
    return _within_range(step, result, overflows(step.dtype, result, estimate))


def _within_range(step: Step, result: Tensor, fails: Tensor) -> Tensor:
    return step.check_each(result, fails, f"the result does not fit in {step.dtype}")


@RULES.rule("unary")
def unary(step: Step, value: Value) -> Value:
    x, function = value.data, step.params["function"]
    is_float = x.dtype.kind == "f"
    if function in _ROUNDINGS:
        return step.each(x.apply(_ROUNDINGS[function]) if is_float else x)
    if function == "sign":
        sign = (x > 0).cast(x.dtype) - (x < 0).cast(x.dtype)
        return step.each(where(x.is_nan(), np.nan, sign) if is_float else sign)
    if function in ("negative", "abs"):
        kind = "Abs" if function == "abs" else "Neg"
        result = x.apply(kind)
        return step.each(
            result if is_float else _fitted(step, result, x.cast(np.float64).apply(kind))
        )
    x = x if is_float else x.cast(np.float64)
    tests = {"is_nan": x.is_nan(), "is_inf": x.is_inf(), "is_finite": abs(x) < np.inf}
    return step.each(tests[function])


@RULES.rule("cast")
def cast(step: Step, value: Value) -> Value:
    x, target = value.data, held_as(step.node.type)
    wraps = step.params["overflow"] == "wrap"
    if step.dtype == "bool":
        return step.each(x if x.dtype == bool else ~x.equals(0))
    if target != np.int64 or x.dtype == bool:
        return step.each(x.cast(target))
    if x.dtype.kind == "f":
        # The engine converts as x86 does: to 32 or 64 bits, and to the lowest value if it cannot.
        limit = 2**31 if wraps and step.dtype not in ("int64", "uint32") else 2**63
        is_held = (x >= -limit) & (x < limit)
        x = where(is_held, x, tensor(-limit, x.dtype)).cast(np.int64)
        x = x if wraps else _within_range(step, x, ~is_held)
    if wraps or step.dtype == "int64":
        return step.each(wrapped(step.dtype, x))
    return step.each(_within_range(step, x, outside(step.dtype, x)))
