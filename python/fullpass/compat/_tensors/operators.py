"""Python's operators on tensors, each of which stands for a function of `tf`."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from fullpass.compat._registry import resolve


def _operator(name: str) -> Callable[..., Any]:
    return lambda *operands: resolve(name)(*operands)


def _both_ways(name: str) -> tuple[Callable[..., Any], Callable[..., Any]]:
    return _operator(name), lambda self, other: resolve(name)(other, self)


def _connective(name: str) -> Callable[..., Any]:
    def apply(self: Any, other: object) -> Any:
        family = "math.logical" if self.dtype.is_bool else "bitwise.bitwise"
        return resolve(f"tf.{family}_{name}")(self, other)

    return apply


class Operators:
    """What every kind of tensor can be written with."""

    __array_ufunc__ = None  # so that `array + tensor` comes here

    __add__, __radd__ = _both_ways("tf.add")
    __sub__, __rsub__ = _both_ways("tf.subtract")
    __mul__, __rmul__ = _both_ways("tf.multiply")
    __truediv__, __rtruediv__ = _both_ways("tf.truediv")
    __floordiv__, __rfloordiv__ = _both_ways("tf.math.floordiv")
    __mod__, __rmod__ = _both_ways("tf.math.floormod")
    __pow__, __rpow__ = _both_ways("tf.pow")
    __matmul__, __rmatmul__ = _both_ways("tf.matmul")

    __lt__ = _operator("tf.less")
    __le__ = _operator("tf.less_equal")
    __gt__ = _operator("tf.greater")
    __ge__ = _operator("tf.greater_equal")

    __and__ = __rand__ = _connective("and")
    __or__ = __ror__ = _connective("or")
    __xor__ = __rxor__ = _connective("xor")

    __neg__ = _operator("tf.negative")
    __abs__ = _operator("tf.abs")

    def __invert__(self: Any) -> Any:
        return resolve("tf.logical_not" if self.dtype.is_bool else "tf.bitwise.invert")(self)

    def __eq__(self, other: object) -> Any:
        return other is not None and resolve("tf.equal")(self, other)

    def __ne__(self, other: object) -> Any:
        return other is None or resolve("tf.not_equal")(self, other)

    __hash__ = object.__hash__
