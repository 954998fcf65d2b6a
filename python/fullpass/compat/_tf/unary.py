"""Functions of one number."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from fullpass._errors import TraceError
from fullpass._native import Expr
from fullpass._trace import call
from fullpass.compat._registry import export, resolve
from fullpass.compat._tensors import AnyTensor, convert, dtypes, elementwise
from fullpass.compat._tf.arithmetic import binary

# Those that TensorFlow 2 has only under `tf.math`.
_MOVED = {"ceil", "erf", "erfc", "expm1", "is_finite", "is_inf", "is_nan", "lgamma", "log", "log1p"}
_MOVED |= {"log_sigmoid", "reciprocal", "rint", "rsqrt"}


def floats(x: Any) -> AnyTensor:
    """An argument that must hold floats."""
    tensor = convert(x, hint=None if hasattr(x, "dtype") else dtypes.float32)
    if not tensor.dtype.is_floating:
        raise TraceError(f"expected floats, found {tensor.dtype.name}; use tf.cast")
    return tensor


def _define(name: str, function: Callable[[Expr], Expr], read: Callable[[Any], Any]) -> None:
    def apply(x: Any, name: str | None = None) -> Any:
        return elementwise(function, read(x))

    if name in _MOVED:
        export(f"tf.math.{name}", v1=[f"tf.{name}"])(apply)
    else:
        export(f"tf.math.{name}", f"tf.{name}")(apply)


def exact(name: str) -> Callable[[Expr], Expr]:
    """One of the core's functions that apply to integers too."""
    return lambda x: call("unary", x, name, "wrap")


def transcendental(name: str) -> Callable[[Expr], Expr]:
    """One of the core's functions of a float."""
    return lambda x: call("float_function", x, name)


for _name in ("abs", "negative", "sign", "round"):
    _define(_name, exact(_name), convert)
for _name in ("floor", "ceil", "is_nan", "is_inf", "is_finite"):
    _define(_name, exact(_name), floats)
for _name in (
    *(
        "sqrt",
        "exp",
        "expm1",
        "log",
        "log1p",
        "sigmoid",
        "erf",
        "erfc",
        "lgamma",
    ),
    *("sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh"),
    *("asinh", "acosh", "atanh"),
):
    _define(_name, transcendental(_name), floats)

_negative = exact("negative")
_define("rint", exact("round"), floats)
_define("square", lambda x: binary(x, "multiply", x), convert)
_define("reciprocal", lambda x: binary(1, "divide", x), floats)
_define("rsqrt", lambda x: binary(1, "divide", transcendental("sqrt")(x)), floats)
_define("log_sigmoid", lambda x: _negative(transcendental("softplus")(_negative(x))), floats)


@export("tf.math.real", "tf.math.conj", v1=["tf.real", "tf.conj"])
def real(input: Any, name: str | None = None) -> Any:
    return elementwise(lambda x: x, input)


@export("tf.math.imag", v1=["tf.imag"])
def imag(input: Any, name: str | None = None) -> Any:
    return resolve("tf.zeros_like")(input)


@export("tf.math.angle", v1=["tf.angle"])
def angle(input: Any, name: str | None = None) -> Any:
    x = floats(input)
    return resolve("tf.where")(x < 0, convert(math.pi, x.dtype), 0)
