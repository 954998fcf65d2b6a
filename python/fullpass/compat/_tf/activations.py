"""The elementwise functions of `tf.nn`."""

from __future__ import annotations

import math
from typing import Any

from fullpass.compat._registry import export, resolve
from fullpass.compat._tensors import convert, convert_alike, elementwise
from fullpass.compat._tf.arithmetic import maximum, minimum
from fullpass.compat._tf.casts import cast
from fullpass.compat._tf.logic import where
from fullpass.compat._tf.unary import floats, transcendental

_tf = resolve("tf")

_SELU_SCALE = 1.0507009873554805
_SELU_ALPHA = 1.6732632423543772


@export("tf.nn.sigmoid")
def sigmoid(x: Any, name: str | None = None) -> Any:
    return elementwise(transcendental("sigmoid"), floats(x))


@export("tf.nn.tanh")
def tanh(x: Any, name: str | None = None) -> Any:
    return elementwise(transcendental("tanh"), floats(x))


@export("tf.nn.softplus", "tf.math.softplus")
def softplus(features: Any, name: str | None = None) -> Any:
    return elementwise(transcendental("softplus"), floats(features))


@export("tf.nn.softsign", "tf.math.softsign")
def softsign(features: Any, name: str | None = None) -> Any:
    x = floats(features)
    return x / (abs(x) + 1)


@export("tf.nn.relu")
def relu(features: Any, name: str | None = None) -> Any:
    return maximum(features, 0)


@export("tf.nn.relu6")
def relu6(features: Any, name: str | None = None) -> Any:
    return minimum(relu(features), 6)


@export("tf.nn.leaky_relu")
def leaky_relu(features: Any, alpha: Any = 0.2, name: str | None = None) -> Any:
    x = convert(features)
    x = cast(x, "float32") if x.dtype.is_integer else x
    return where(x > 0, x, x * alpha)


@export("tf.nn.crelu")
def crelu(features: Any, axis: int = -1, name: str | None = None) -> Any:
    x = convert(features)
    return relu(_tf.concat([x, -x], axis))


@export("tf.nn.elu")
def elu(features: Any, name: str | None = None) -> Any:
    x = floats(features)
    return where(x < 0, _tf.math.expm1(x), x)


@export("tf.nn.selu")
def selu(features: Any, name: str | None = None) -> Any:
    x = floats(features)
    return where(x < 0, _SELU_SCALE * _SELU_ALPHA * _tf.math.expm1(x), _SELU_SCALE * x)


@export("tf.nn.silu", "tf.nn.swish")
def silu(features: Any, beta: Any = 1.0) -> Any:
    x = floats(features)
    return x * sigmoid(x * beta)


@export("tf.nn.gelu")
def gelu(features: Any, approximate: bool = False, name: str | None = None) -> Any:
    x = floats(features)
    if approximate:
        return 0.5 * x * (1 + tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x**3)))
    return 0.5 * x * _tf.math.erfc(x * -math.sqrt(0.5))


@export("tf.nn.bias_add")
def bias_add(value: Any, bias: Any, data_format: str | None = None, name: Any = None) -> Any:
    value, bias = convert_alike(value, bias)
    if data_format is not None and data_format.startswith("NC"):
        bias = _tf.reshape(bias, [-1] + [1] * (value.ndim - 2))
    return value + bias


@export("tf.nn.batch_normalization")
def batch_normalization(
    x: Any,
    mean: Any,
    variance: Any,
    offset: Any,
    scale: Any,
    variance_epsilon: Any,
    name: Any = None,
) -> Any:
    x, mean, variance = convert_alike(x, mean, variance)
    factor = _tf.math.rsqrt(variance + variance_epsilon) * (1 if scale is None else scale)
    return x * factor + ((0 if offset is None else offset) - mean * factor)
