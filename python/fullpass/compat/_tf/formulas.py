"""Elementwise functions that are short formulas over the others."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any

from fullpass._errors import TraceError
from fullpass.compat._registry import export, resolve
from fullpass.compat._tensors import convert_alike
from fullpass.compat._tf.arithmetic import add, divide, maximum, minimum, multiply
from fullpass.compat._tf.logic import where
from fullpass.compat._tf.unary import floats

_tf = resolve("tf")


@export("tf.clip_by_value")
def clip_by_value(t: Any, clip_value_min: Any, clip_value_max: Any, name: Any = None) -> Any:
    return maximum(minimum(t, clip_value_max), clip_value_min)


@export("tf.add_n", "tf.math.add_n")
def add_n(inputs: Sequence[Any], name: str | None = None) -> Any:
    if not isinstance(inputs, list | tuple) or not inputs:
        raise TraceError("expected a list of at least one tensor")
    return _tf.identity(functools.reduce(add, convert_alike(*inputs)))


@export("tf.math.accumulate_n", v1=["tf.accumulate_n"])
def accumulate_n(
    inputs: Sequence[Any], shape: Any = None, tensor_dtype: Any = None, name: str | None = None
) -> Any:
    return add_n(inputs)


@export("tf.scalar_mul", "tf.math.scalar_mul")
def scalar_mul(scalar: Any, x: Any, name: str | None = None) -> Any:
    return multiply(scalar, x)


@export("tf.math.squared_difference", v1=["tf.squared_difference"])
def squared_difference(x: Any, y: Any, name: str | None = None) -> Any:
    return _tf.square(_tf.subtract(x, y))


@export("tf.math.polyval")
def polyval(coeffs: Sequence[Any], x: Any, name: str | None = None) -> Any:
    x, *terms = convert_alike(x, *coeffs)
    if not terms:
        return _tf.zeros_like(x)
    return functools.reduce(lambda total, term: term + total * x, terms)


@export("tf.math.divide_no_nan", v1=["tf.div_no_nan"])
def divide_no_nan(x: Any, y: Any, name: str | None = None) -> Any:
    x, y = convert_alike(x, y)
    return where(y == 0, 0, divide(x, y))


@export("tf.math.reciprocal_no_nan")
def reciprocal_no_nan(x: Any, name: str | None = None) -> Any:
    return divide_no_nan(1, floats(x))


@export("tf.math.multiply_no_nan")
def multiply_no_nan(x: Any, y: Any, name: str | None = None) -> Any:
    x, y = convert_alike(x, y)
    return where(y == 0, 0, x * y)


@export("tf.math.xdivy")
def xdivy(x: Any, y: Any, name: str | None = None) -> Any:
    x, y = convert_alike(x, y)
    return where(x == 0, 0, x / y)


@export("tf.math.xlogy")
def xlogy(x: Any, y: Any, name: str | None = None) -> Any:
    x, y = convert_alike(x, y)
    return where(x == 0, 0, x * _tf.math.log(y))


@export("tf.math.xlog1py")
def xlog1py(x: Any, y: Any, name: str | None = None) -> Any:
    x, y = convert_alike(x, y)
    return where(x == 0, 0, x * _tf.math.log1p(y))


@export("tf.math.lbeta", v1=["tf.lbeta"])
def lbeta(x: Any, name: str | None = None) -> Any:
    x = floats(x)
    return _tf.reduce_sum(_tf.math.lgamma(x), -1) - _tf.math.lgamma(_tf.reduce_sum(x, -1))
