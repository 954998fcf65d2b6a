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
    """The same value in every row. Without a dtype, it adapts to what it is combined with.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.constant([10, 20, 30])[inputs["i"]]}
        >>> fp.fit_transform(preprocessing_fn, [{"i": 0}, {"i": 2}])[1]
        [{'y': 10}, {'y': 30}]
    """
    return column("expr", value) if dtype is None else column("constant", value, dtype_name(dtype))


def cast(x: Operand, dtype: DTypeLike) -> Column:
    """Converts to `dtype`. Floats round toward zero; a value that does not fit is an error.

    From `bytes` to `"string"`, it checks that the values are UTF-8. For text and numbers, see
    `as_string` and `to_number`.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.cast(inputs["x"], "int32")}
        >>> fp.fit_transform(preprocessing_fn, [{"x": 2.9}, {"x": -2.9}])[1]
        [{'y': 2}, {'y': -2}]
    """
    return column("cast_with", x, dtype_name(dtype), "fail")


def where(condition: Operand, if_true: Operand, if_false: Operand) -> Column:
    """`if_true` where `condition` holds and `if_false` elsewhere; null where the condition is.

    Both branches are computed, so guard a divisor itself: `a // fp.where(b == 0, 1, b)`.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.where(inputs["x"] > 0, "gain", "loss")}
        >>> fp.fit_transform(preprocessing_fn, [{"x": 3}, {"x": -1}, {"x": None}])[1]
        [{'y': 'gain'}, {'y': 'loss'}, {'y': None}]
    """
    return column("choose", condition, if_true, if_false)


def fill_missing(x: Operand, value: Operand) -> Column:
    """Replaces each null with `value`, which may be an analyzer's result or another column.

    NaN is a value, and stays; `impute` replaces both.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.fill_missing(inputs["x"], 0)}
        >>> fp.fit_transform(preprocessing_fn, [{"x": 1.5}, {"x": None}, {"x": float("nan")}])[1]
        [{'y': 1.5}, {'y': 0.0}, {'y': nan}]
    """
    return column("fill_missing", x, value)


def is_missing(x: Operand) -> Column:
    """Whether each element is null. NaN is a value; see `is_nan`.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.is_missing(inputs["x"])}
        >>> fp.fit_transform(preprocessing_fn, [{"x": 1.0}, {"x": None}, {"x": float("nan")}])[1]
        [{'y': False}, {'y': True}, {'y': False}]
    """
    return column("is_missing", x)


def minimum(a: Operand, b: Operand) -> Column:
    """The smaller of two values. For the smallest of a dataset, see `min`.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.minimum(inputs["x"], 10)}
        >>> fp.fit_transform(preprocessing_fn, [{"x": 3}, {"x": 30}])[1]
        [{'y': 3}, {'y': 10}]
    """
    return column("binary", a, "minimum", b, "fail")


def maximum(a: Operand, b: Operand) -> Column:
    """The larger of two values. For the largest of a dataset, see `max`.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.maximum(inputs["x"], 10)}
        >>> fp.fit_transform(preprocessing_fn, [{"x": 3}, {"x": 30}])[1]
        [{'y': 10}, {'y': 30}]
    """
    return column("binary", a, "maximum", b, "fail")


def clip(x: Operand, low: Operand = None, high: Operand = None) -> Column:
    """Brings each value between `low` and `high`; either may be left out.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.clip(inputs["x"], 0, 10)}
        >>> fp.fit_transform(preprocessing_fn, [{"x": -5}, {"x": 3}, {"x": 30}])[1]
        [{'y': 0}, {'y': 3}, {'y': 10}]
    """
    raised = constant(x) if low is None else maximum(x, low)
    return raised if high is None else minimum(raised, high)


def atan2(y: Operand, x: Operand) -> Column:
    """The angle of the point (x, y), in radians.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"angle": fp.atan2(inputs["y"], inputs["x"])}
        >>> fp.fit_transform(preprocessing_fn, [{"y": 0.0, "x": -1.0}])[1]
        [{'angle': 3.141592653589793}]
    """
    return column("binary", y, "atan2", x, "fail")
