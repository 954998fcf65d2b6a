"""Constants, conversions, and functions that work element by element."""

from __future__ import annotations

from typing import Any, TypeAlias

from fullpass._column import Column, Operand, column

#: A name such as `"float32"`, a NumPy dtype, or one of `bool`, `int`, `float`, `str` and `bytes`.
DTypeLike: TypeAlias = Any

_PYTHON_TYPES = {"int": "int64", "float": "float64", "str": "string"}


def dtype_name(dtype: DTypeLike) -> str:
    """The name by which the core knows a dtype."""
    name = str(getattr(dtype, "name", None) or getattr(dtype, "__name__", dtype))
    return _PYTHON_TYPES.get(name, name)


def constant(value: Operand, dtype: DTypeLike = None) -> Column:
    """The same value in every row. Without a dtype, it adapts to what it is combined with."""
    return column("expr", value) if dtype is None else column("constant", value, dtype_name(dtype))


def cast(x: Operand, dtype: DTypeLike) -> Column:
    """Converts to `dtype`. Floats round toward zero; a value that does not fit is an error."""
    return column("cast_with", x, dtype_name(dtype), "fail")


def where(condition: Operand, if_true: Operand, if_false: Operand) -> Column:
    """`if_true` where `condition` holds and `if_false` elsewhere; null where the condition is."""
    return column("choose", condition, if_true, if_false)


def fill_missing(x: Operand, value: Operand) -> Column:
    """Replaces each null with `value`, which may be an analyzer's result or another column."""
    return column("fill_missing", x, value)


def is_missing(x: Operand) -> Column:
    """Whether each element is null. NaN is a value; see `is_nan`."""
    return column("is_missing", x)


def minimum(a: Operand, b: Operand) -> Column:
    """The smaller of two values. For the smallest of a dataset, see `min`."""
    return column("binary", a, "minimum", b, "fail")


def maximum(a: Operand, b: Operand) -> Column:
    """The larger of two values. For the largest of a dataset, see `max`."""
    return column("binary", a, "maximum", b, "fail")


def clip(x: Operand, low: Operand = None, high: Operand = None) -> Column:
    """Brings each value between `low` and `high`; either may be left out."""
    raised = constant(x) if low is None else maximum(x, low)
    return raised if high is None else minimum(raised, high)


def atan2(y: Operand, x: Operand) -> Column:
    """The angle of the point (x, y), in radians."""
    return column("binary", y, "atan2", x, "fail")
