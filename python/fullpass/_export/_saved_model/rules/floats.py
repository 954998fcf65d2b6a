"""Functions of floats.

A last bit decides the bucket of a value that lies on a boundary, as every boundary's own value
does. So arithmetic is hidden from TensorFlow's optimizer, which would regroup sums and multiply by
reciprocals, and a `float32` function is computed in `float64`, where TensorFlow cuts no corners.
"""

from __future__ import annotations

import math
from collections.abc import Callable

import tensorflow as tf

from fullpass._export._saved_model.column import Column, Tensor
from fullpass._export._saved_model.dtypes import wide
from fullpass._export._saved_model.edges import is_square
from fullpass._export._saved_model.step import RULES, Elementwise, Step
from fullpass._export._saved_model.vectors import replaced


def settled(result: Tensor) -> Tensor:
    """`result`, which the optimizer cannot merge with the arithmetic that follows it."""
    return tf.ensure_shape(result, [None])


def opaque(operand: Tensor) -> Tensor:
    """`operand`, whose value the optimizer does not look at even if it is a constant."""
    return tf.raw_ops.GuaranteeConst(input=operand)


def truncated(x: Tensor) -> Tensor:
    return tf.where(x < 0, tf.math.ceil(x), tf.floor(x))


def _widened(function: Callable[..., Tensor]) -> Callable[..., Tensor]:
    return lambda *xs: tf.cast(function(*map(wide, xs)), xs[0].dtype)


_BINARY: dict[str, Callable[[Tensor, Tensor], Tensor]] = {
    "add": tf.add,
    "subtract": tf.subtract,
    "difference": tf.subtract,
    "multiply": tf.multiply,
    "divide": tf.realdiv,
    "floor_divide": lambda a, b: tf.floor(tf.realdiv(a, b)),
    "truncate_divide": lambda a, b: truncated(tf.realdiv(a, b)),
    "modulo": tf.math.floormod,
    "truncate_modulo": tf.truncatemod,
    "power": _widened(tf.pow),
    "minimum": lambda a, b: tf.where((a <= b) | tf.math.is_nan(a), a, b),
    "maximum": lambda a, b: tf.where((a >= b) | tf.math.is_nan(a), a, b),
    "atan2": _widened(tf.atan2),
}


def float_arithmetic(each: Elementwise) -> Tensor:
    a, b = (
        opaque(values) if x.is_shared else values
        for x, values in zip(each.inputs, each.values, strict=True)
    )
    if is_square(each.step.node):
        return settled(a * a)
    return settled(_BINARY[each.step.params["function"]](a, b))


def _logarithm(base: int) -> Callable[[Tensor], Tensor]:
    def of(x: Tensor) -> Tensor:
        rough = tf.math.log(x) / math.log(base)
        whole = tf.math.rint(rough)
        return tf.where(tf.equal(tf.pow(tf.constant(base, tf.float64), whole), x), whole, rough)

    return of


def _within(
    function: Callable[..., Tensor], domain: Callable[..., Tensor]
) -> Callable[..., Tensor]:
    """NaN outside the `domain`, where TensorFlow sometimes gives a limit."""
    return lambda *xs: replaced(function(*xs), ~domain(*xs), math.nan)


def _incomplete_gamma(function: Callable[..., Tensor], at_infinity: int) -> Callable[..., Tensor]:
    def of(a: Tensor, x: Tensor) -> Tensor:
        return replaced(function(a, x), tf.equal(x, math.inf), at_infinity)

    return _within(of, lambda a, x: (a > 0) & (x >= 0))


def _erfinv(x: Tensor) -> Tensor:
    """TensorFlow adds 1 to the argument, which loses a small one."""
    return tf.where(tf.abs(x) < 1e-6, x * (math.sqrt(math.pi) / 2), tf.math.erfinv(x))


_COMPOSED: dict[str, Callable[..., Tensor]] = {
    "log2": _logarithm(2),
    "log10": _logarithm(10),
    "sigmoid": lambda x: 1 / (1 + tf.exp(-x)),
    "softplus": lambda x: tf.maximum(x, 0) + tf.math.log1p(tf.exp(-tf.abs(x))),
    # TensorFlow's own are NaN at infinity.
    "erf": lambda x: tf.math.erf(tf.where(tf.math.is_inf(x), 30 * tf.sign(x), x)),
    "erfc": lambda x: tf.math.erfc(tf.where(tf.math.is_inf(x), 30 * tf.sign(x), x)),
    "erfcinv": _within(
        lambda x: -tf.math.ndtri(x / 2) * math.sqrt(0.5), lambda x: (x >= 0) & (x <= 2)
    ),
    "erfinv": _within(_erfinv, lambda x: tf.abs(x) <= 1),
    "igamma": _incomplete_gamma(tf.math.igamma, 1),
    "igammac": _incomplete_gamma(tf.math.igammac, 0),
}


@RULES.rule("float_function")
@RULES.rule("special_function")
def float_function(step: Step) -> Column:
    each, name = Elementwise(step), step.params["function"]
    function = _COMPOSED.get(name) or getattr(tf.math, name)
    arguments = map(each.spread, each.values)
    return each.result(
        settled((function if name == "nextafter" else _widened(function))(*arguments))
    )
