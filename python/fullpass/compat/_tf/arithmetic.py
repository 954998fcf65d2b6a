"""Functions of two numbers."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

from fullpass._errors import TraceError
from fullpass._native import Expr
from fullpass._trace import call
from fullpass.compat._registry import export, resolve
from fullpass.compat._tensors import (
    Count,
    Dense,
    Packed,
    RowSplits,
    Symbolic,
    Width,
    convert,
    convert_alike,
    dtypes,
    elementwise,
    sizes_of,
)
from fullpass.compat._tf.casts import cast

_OF_WIDTHS: dict[str, Callable[[int, int], int]] = {
    "add": operator.add,
    "subtract": operator.sub,
    "minimum": min,
    "maximum": max,
}

_NEUTRAL = {"add": 0, "subtract": 0, "multiply": 1, "maximum": 0}


def binary(a: Any, function: str, b: Any) -> Expr:
    """The core's arithmetic on expressions, with integers wrapping as they do in TensorFlow."""
    return call("binary", a, function, b, "wrap")


def _apply(function: str, x: Any, y: Any) -> Any:
    x, y = convert_alike(x, y)
    if isinstance(x, Symbolic) or isinstance(y, Symbolic):
        result = _of_symbols(function, x, y)
        if result is not None:
            return convert(result, x.dtype)
    if not x.dtype.is_numeric:
        raise TraceError(f"expected numbers, found {x.dtype.name}")
    return elementwise(lambda a, b: binary(a, function, b), x, y)


def _of_symbols(function: str, x: Any, y: Any) -> Any:
    """The arithmetic that can be done on sizes and offsets without knowing the batch."""
    if isinstance(x, Packed) or isinstance(y, Packed):
        count = len(x if isinstance(x, Packed) else y)
        xs, ys = (list(side) if side.ndim else [side] * count for side in (x, y))
        return [_apply(function, a, b) for a, b in zip(xs, ys, strict=True)]
    if isinstance(x, RowSplits) and isinstance(y, RowSplits):
        return x.minus(y) if function == "subtract" else None
    if x.ndim or y.ndim:
        return None
    if isinstance(x, Count) and isinstance(y, Dense) and y.expr.is_known:
        return x if int(y) == _NEUTRAL.get(function) else None
    if (of_sizes := _OF_WIDTHS.get(function)) and isinstance(x, Width):
        return x.combine(of_sizes, *sizes_of(y))
    if of_sizes and isinstance(y, Width):
        return y.combine(lambda b, a: of_sizes(a, b), *sizes_of(x))
    return None


def _define(function: str, *names: str, v1: tuple[str, ...] = ()) -> Callable[..., Any]:
    @export(*names, v1=v1)
    def apply(x: Any, y: Any, name: str | None = None) -> Any:
        return _apply(function, x, y)

    return apply


subtract = _define("subtract", "tf.subtract", "tf.math.subtract")
multiply = _define("multiply", "tf.multiply", "tf.math.multiply")
power = _define("power", "tf.pow", "tf.math.pow")
minimum = _define("minimum", "tf.minimum", "tf.math.minimum")
maximum = _define("maximum", "tf.maximum", "tf.math.maximum")
floordiv = _define("floor_divide", "tf.math.floordiv", v1=("tf.floordiv", "tf.floor_div"))
_define("modulo", "tf.math.floormod", "tf.math.mod", v1=("tf.floormod", "tf.mod"))
_define("truncate_divide", "tf.truncatediv")
_define("truncate_modulo", "tf.truncatemod")


@export("tf.add", "tf.math.add")
def add(x: Any, y: Any, name: str | None = None) -> Any:
    x, y = convert_alike(x, y)
    if x.dtype is dtypes.string:
        return resolve("tf.strings.join")([x, y])
    return _apply("add", x, y)


@export("tf.divide", "tf.math.divide", "tf.truediv", "tf.math.truediv", "tf.realdiv")
def divide(x: Any, y: Any, name: str | None = None) -> Any:
    x, y = convert_alike(x, y)
    if x.dtype.is_integer:
        dtype = dtypes.float32 if x.dtype.size <= 2 else dtypes.float64
        x, y = cast(x, dtype), cast(y, dtype)
    return _apply("divide", x, y)


@export(v1=["tf.div"])
def div(x: Any, y: Any, name: str | None = None) -> Any:
    x, y = convert_alike(x, y)
    return floordiv(x, y) if x.dtype.is_integer else divide(x, y)


@export("tf.atan2", "tf.math.atan2")
def atan2(y: Any, x: Any, name: str | None = None) -> Any:
    return _apply("atan2", y, x)
