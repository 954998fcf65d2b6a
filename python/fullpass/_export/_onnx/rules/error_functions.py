"""The error functions and their inverses in float64, which scaling to a normal needs.

ONNX Runtime's own `Erf` is float32 only. These come from the midpoint rule for
erfc(x) = (2x / π) exp(-x²) ∫ exp(-t²) / (t² + x²) dt, with a term for the integrand's pole.
"""

from __future__ import annotations

import math

import numpy as np

from fullpass._export._onnx.step import RULES, Step
from fullpass._export._onnx.tensor import Tensor, clip, tensor, where
from fullpass._export._onnx.value import Value

# The rule's error is exp(-(π / spacing)²), which is below a float64's last digit.
_SPACING = 0.5
_SQUARES = ((np.arange(13) + 0.5) * _SPACING) ** 2
_POLE = math.pi / _SPACING

_SLOPE_AT_ZERO = 2 / math.sqrt(math.pi)
_NEWTON_STEPS = 4


def _midpoint_sum(x: Tensor) -> Tensor:
    x = clip(x, -30, 30)
    terms = tensor(np.exp(-_SQUARES), np.float64) / ((x * x).unsqueeze(-1) + _SQUARES)
    total = terms.indexed("ReduceSum", [-1], keepdims=0)
    return x * (2 / _POLE) * total * (-x * x).apply("Exp")


def erf(x: Tensor) -> Tensor:
    return (x * _POLE).apply("Tanh") - _midpoint_sum(x)


def erfc(x: Tensor) -> Tensor:
    pole = 2 / ((x * (2 * _POLE)).apply("Exp") + 1)
    return _midpoint_sum(x) + where(x > _POLE, 0, pole)


def _slope(x: Tensor) -> Tensor:
    return (-x * x).apply("Exp") * _SLOPE_AT_ZERO


def _inverse(y: Tensor, tail: Tensor) -> Tensor:
    """The `x` whose erf is `y`. `tail` is 1 - |y|, given apart so that it keeps its digits."""
    size = abs(y)
    thinnest = np.finfo(np.float64).tiny
    target = where((tail > 0) & (tail < thinnest), thinnest, tail)
    x = abs((target * (size + 1)).apply("Log")).apply("Sqrt") * 0.9
    for _ in range(_NEWTON_STEPS):
        beyond = erfc(x)
        x = x + (beyond / target).apply("Log") * beyond / _slope(x)
    # Near zero, `tail` has lost the digits that `y` still has.
    start = where(size < 1e-8, size / _SLOPE_AT_ZERO, x)
    x = where(size < 0.5, start - (erf(start) - size) / _slope(start), x)
    x = where(tail.equals(0), np.inf, x)
    return where(y < 0, -x, x)


@RULES.rule("special_function", limits="All but `erfinv` and `erfcinv`")
def special_function(step: Step, *arguments: Value) -> Value:
    name = step.params["function"]
    if name not in ("erfinv", "erfcinv"):
        step.refuse(f"ONNX has no {name}; compute it before the transform")
    step.allow_rounding(name)
    y = arguments[0].data.cast(np.float64)
    x = _inverse(y, 1 - abs(y)) if name == "erfinv" else _inverse(1 - y, where(y > 1, 2 - y, y))
    return step.each(x.cast(step.dtype))
