"""The special functions of statistics."""

from __future__ import annotations

import math
from typing import Any

from fullpass._trace import call
from fullpass.compat._registry import export, resolve
from fullpass.compat._tensors import convert_alike, dtypes, elementwise
from fullpass.compat._tf.casts import cast
from fullpass.compat._tf.logic import where

_tf = resolve("tf")


def _apply(function: str, *arguments: Any) -> Any:
    tensors = convert_alike(*arguments, hint=dtypes.float32)
    return elementwise(lambda *exprs: call("special", function, exprs), *tensors)


@export("tf.math.erfinv")
def erfinv(x: Any, name: str | None = None) -> Any:
    return _apply("erfinv", x)


@export("tf.math.erfcinv")
def erfcinv(x: Any, name: str | None = None) -> Any:
    return _apply("erfcinv", x)


@export("tf.math.ndtri")
def ndtri(x: Any, name: str | None = None) -> Any:
    return erfcinv(_tf.multiply(x, 2)) * -math.sqrt(2)


@export("tf.math.digamma", v1=["tf.digamma"])
def digamma(x: Any, name: str | None = None) -> Any:
    return _apply("digamma", x)


@export("tf.math.polygamma", v1=["tf.polygamma"])
def polygamma(a: Any, x: Any, name: str | None = None) -> Any:
    a, x = convert_alike(a, x, hint=dtypes.float32)
    order, at = cast(a, dtypes.float64), cast(x, dtypes.float64)
    # A power of -1 is NaN unless the order is whole, as it should be.
    factor = _tf.pow(-1.0, order + 1) * _tf.exp(_tf.math.lgamma(order + 1))
    return cast(where(order == 0, digamma(at), factor * zeta(order + 1, at)), x.dtype)


@export("tf.math.zeta", v1=["tf.zeta"])
def zeta(x: Any, q: Any, name: str | None = None) -> Any:
    return _apply("zeta", x, q)


@export("tf.math.igamma", v1=["tf.igamma"])
def igamma(a: Any, x: Any, name: str | None = None) -> Any:
    return _apply("igamma", a, x)


@export("tf.math.igammac", v1=["tf.igammac"])
def igammac(a: Any, x: Any, name: str | None = None) -> Any:
    return _apply("igammac", a, x)


@export("tf.math.betainc", v1=["tf.betainc"])
def betainc(a: Any, b: Any, x: Any, name: str | None = None) -> Any:
    return _apply("betainc", a, b, x)


@export("tf.math.nextafter")
def nextafter(x1: Any, x2: Any, name: str | None = None) -> Any:
    return _apply("nextafter", x1, x2)


def _define_bessel(order: int) -> None:
    name = f"bessel_i{order}"

    @export(f"tf.math.{name}e", f"tf.math.special.{name}e")
    def scaled(x: Any, name: str | None = None) -> Any:
        return _apply(f"bessel_i{order}e", x)

    @export(f"tf.math.{name}", f"tf.math.special.{name}")
    def plain(x: Any, name: str | None = None) -> Any:
        return scaled(x) * _tf.exp(_tf.abs(x))


_define_bessel(0)
_define_bessel(1)
