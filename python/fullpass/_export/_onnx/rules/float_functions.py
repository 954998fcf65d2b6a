"""Roots, logarithms and trigonometry, all in float64.

ONNX Runtime has few of them at that precision, so the others are built from those few, in forms
that lose no digits near zero.
"""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np

from fullpass._export._graph import Node
from fullpass._export._onnx.rules.error_functions import erf, erfc
from fullpass._export._onnx.step import RULES, Step
from fullpass._export._onnx.tensor import Tensor, clip, tensor, where
from fullpass._export._onnx.value import Value

# From here on, adding 1 to a square changes nothing.
_HUGE = 1e9


def _sqrt(x: Tensor) -> Tensor:
    return x.apply("Sqrt")


def _exp(x: Tensor) -> Tensor:
    return x.apply("Exp")


def _log(x: Tensor) -> Tensor:
    return x.apply("Log")


def _sin(x: Tensor) -> Tensor:
    return x.apply("Sin")


def _cos(x: Tensor) -> Tensor:
    """Older runtimes have no Cos in float64. The quotient keeps the digits near its zeros."""
    half_sine = _sin(x * 0.5)
    by_halves = 1 - half_sine * half_sine * 2
    return where((abs(by_halves) < 0.5) & (abs(x) < 1e300), _sin(x * 2) / (_sin(x) * 2), by_halves)


def _expm1(x: Tensor) -> Tensor:
    power = _exp(x)
    # The logarithm measures the rounding of `power`, which the quotient then cancels.
    near_zero = where(power.equals(1), x, (power - 1) * (x / _log(power)))
    return where(abs(x) < 1, near_zero, power - 1)


def _log1p(x: Tensor) -> Tensor:
    total = x + 1
    return where(total.equals(1) | x.equals(np.inf), x, _log(total) * (x / (total - 1)))


def _atan(x: Tensor) -> Tensor:
    """The float32 angle, plus the tangent of what it misses by."""
    rough = x.cast(np.float32).apply("Atan").cast(np.float64)
    x, sin, cos = clip(x, -1e100, 1e100), _sin(rough), _cos(rough)
    return rough + (x * cos - sin) / (cos + x * sin)


def atan2(y: Tensor, x: Tensor) -> Tensor:
    def is_negative(value: Tensor) -> Tensor:
        return (value < 0) | (1 / value < 0)

    slope = where(x.is_inf() & y.is_inf(), clip(y, -1, 1) * clip(x, -1, 1), y / x)
    angle = _atan(where(x.equals(0) & y.equals(0), y, slope))
    half_turn = where(is_negative(y), -math.pi, tensor(math.pi, np.float64))
    return where(is_negative(x), angle + half_turn, angle)


def _half_exp(x: Tensor) -> Tensor:
    """Finite even where `exp` itself just overflows."""
    root = _exp(x * 0.5)
    return root * 0.5 * root


def _sinh(x: Tensor) -> Tensor:
    return where(abs(x) < 1, (_expm1(x) - _expm1(-x)) * 0.5, _half_exp(x) - _half_exp(-x))


def _asinh(x: Tensor) -> Tensor:
    size, square = abs(x), x * x
    moderate = _log1p(size + square / (_sqrt(square + 1) + 1))
    result = where(size > _HUGE, _log(size) + math.log(2), moderate)
    return where(x < 0, -result, result)


def _acosh(x: Tensor) -> Tensor:
    moderate = _log1p(x - 1 + _sqrt(x - 1) * _sqrt(x + 1))
    return where(x > _HUGE, _log(x) + math.log(2), moderate)


def _engine_log(x: Tensor) -> Tensor:
    """The engine's logarithm of a float32, step for step, and so bit for bit."""
    rough = _log(x)
    exponent = (rough / math.log(2)).apply("Round")
    mantissa = x * tensor(0.5, np.float64).apply("Pow", exponent)
    s = (mantissa - 1) / (mantissa + 1)
    square, series = s * s, tensor(2 / 13, np.float64)
    for power in (11, 9, 7, 5, 3, 1):
        series = series * square + 2 / power
    return where(abs(rough) < np.inf, exponent * math.log(2) + s * series, rough)


_FUNCTIONS: dict[str, Callable[[Tensor], Tensor]] = {
    "sqrt": _sqrt,
    "exp": _exp,
    "expm1": _expm1,
    "log": _log,
    "log1p": _log1p,
    "log2": lambda x: _log(x) / math.log(2),
    "log10": lambda x: _log(x) / math.log(10),
    "sin": _sin,
    "cos": _cos,
    "tan": lambda x: _sin(x) / _cos(x),
    "asin": lambda x: _atan(x / _sqrt((1 - x) * (x + 1))),
    "acos": lambda x: _atan(_sqrt((1 - x) / (x + 1))) * 2,
    "atan": _atan,
    "sinh": _sinh,
    "cosh": lambda x: _half_exp(x) + _half_exp(-x),
    "tanh": lambda x: x.apply("Tanh"),
    "asinh": _asinh,
    "acosh": _acosh,
    "atanh": lambda x: (_log1p(x) - _log1p(-x)) * 0.5,
    "sigmoid": lambda x: 1 / (_exp(-x) + 1),
    "softplus": lambda x: where(x < 0, 0, x) + _log1p(_exp(-abs(x))),
    "erf": erf,
    "erfc": erfc,
}

# These give the engine's bits. The longer ones are used only where that matters.
_EXACT: dict[tuple[str, str], Callable[[Tensor], Tensor]] = {
    ("sqrt", "float32"): _sqrt,
    ("sqrt", "float64"): _sqrt,
    ("log", "float32"): _engine_log,
    ("log1p", "float32"): lambda x: where(abs(x) < 2.0**-27, x, _engine_log(x + 1)),
}


def rounds(node: Node) -> bool:
    """Whether it is one of these functions, and cannot be given the engine's bits."""
    return (
        node.name == "float_function" and (node.params["function"], node.type.dtype) not in _EXACT
    )


@RULES.rule("float_function", limits="`lgamma`")
def float_function(step: Step, x: Value) -> Value:
    name = step.params["function"]
    if name not in _FUNCTIONS:
        step.refuse(f"ONNX has no {name}; compute it before the transform")
    function = _EXACT.get((name, step.dtype)) if step.threshold else None
    if function is None:
        step.allow_rounding(name)
        function = _FUNCTIONS[name]
    return step.each(function(x.data.cast(np.float64)).cast(step.dtype))
