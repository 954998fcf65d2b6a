"""Functions of one number. Outside its domain each gives NaN, and a null stays null."""

from __future__ import annotations

from fullpass._column import Column, Operand, column


def abs(x: Operand) -> Column:
    """The magnitude of each value.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.abs(inputs["x"])}
        >>> fp.fit_transform(preprocessing_fn, [{"x": -3}, {"x": 2}])[1]
        [{'y': 3}, {'y': 2}]
    """
    return column("unary", x, "abs", "fail")


def sign(x: Operand) -> Column:
    """-1, 0 or 1 for each value.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.sign(inputs["x"])}
        >>> fp.fit_transform(preprocessing_fn, [{"x": -3}, {"x": 0}, {"x": 2}])[1]
        [{'y': -1}, {'y': 0}, {'y': 1}]
    """
    return column("unary", x, "sign", "fail")


def floor(x: Operand) -> Column:
    """Each value rounded down.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.floor(inputs["x"])}
        >>> fp.fit_transform(preprocessing_fn, [{"x": 1.5}, {"x": -1.5}])[1]
        [{'y': 1.0}, {'y': -2.0}]
    """
    return column("unary", x, "floor", "fail")


def ceil(x: Operand) -> Column:
    """Each value rounded up.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.ceil(inputs["x"])}
        >>> fp.fit_transform(preprocessing_fn, [{"x": 1.5}, {"x": -1.5}])[1]
        [{'y': 2.0}, {'y': -1.0}]
    """
    return column("unary", x, "ceil", "fail")


def round(x: Operand) -> Column:
    """Each value rounded to the nearest whole number, and halves to the even one.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.round(inputs["x"])}
        >>> fp.fit_transform(preprocessing_fn, [{"x": 0.5}, {"x": 1.5}, {"x": 2.6}])[1]
        [{'y': 0.0}, {'y': 2.0}, {'y': 3.0}]
    """
    return column("unary", x, "round", "fail")


def is_nan(x: Operand) -> Column:
    """Whether each value is NaN.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.is_nan(inputs["x"])}
        >>> fp.fit_transform(preprocessing_fn, [{"x": 1.0}, {"x": float("nan")}, {"x": None}])[1]
        [{'y': False}, {'y': True}, {'y': None}]
    """
    return column("unary", x, "is_nan", "fail")


def is_inf(x: Operand) -> Column:
    """Whether each value is an infinity.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.is_inf(inputs["x"])}
        >>> fp.fit_transform(preprocessing_fn, [{"x": 1.0}, {"x": float("inf")}])[1]
        [{'y': False}, {'y': True}]
    """
    return column("unary", x, "is_inf", "fail")


def is_finite(x: Operand) -> Column:
    """Whether each value is neither NaN nor an infinity.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.is_finite(inputs["x"])}
        >>> rows = [{"x": 1.0}, {"x": float("inf")}, {"x": float("nan")}]
        >>> fp.fit_transform(preprocessing_fn, rows)[1]
        [{'y': True}, {'y': False}, {'y': False}]
    """
    return column("unary", x, "is_finite", "fail")


def sqrt(x: Operand) -> Column:
    """The square root of each value.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.sqrt(inputs["x"])}
        >>> fp.fit_transform(preprocessing_fn, [{"x": 9}, {"x": -1}])[1]
        [{'y': 3.0}, {'y': nan}]
    """
    return column("float_function", x, "sqrt")


def exp(x: Operand) -> Column:
    """e to the power of each value.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.exp(inputs["x"])}
        >>> fp.fit_transform(preprocessing_fn, [{"x": 0}, {"x": 2}])[1]
        [{'y': 1.0}, {'y': 7.38905609893065}]
    """
    return column("float_function", x, "exp")


def expm1(x: Operand) -> Column:
    """`exp(x) - 1`, which stays accurate near zero.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.expm1(inputs["x"])}
        >>> fp.fit_transform(preprocessing_fn, [{"x": 1e-20}])[1]
        [{'y': 1e-20}]
    """
    return column("float_function", x, "expm1")


def log(x: Operand) -> Column:
    """The natural logarithm of each value.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.log(inputs["x"])}
        >>> fp.fit_transform(preprocessing_fn, [{"x": 1}, {"x": 0}, {"x": -1}])[1]
        [{'y': 0.0}, {'y': -inf}, {'y': nan}]
    """
    return column("float_function", x, "log")


def log1p(x: Operand) -> Column:
    """`log(1 + x)`, which stays accurate near zero.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.log1p(inputs["x"])}
        >>> fp.fit_transform(preprocessing_fn, [{"x": 1e-20}])[1]
        [{'y': 1e-20}]
    """
    return column("float_function", x, "log1p")


def log2(x: Operand) -> Column:
    """The base-2 logarithm of each value.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.log2(inputs["x"])}
        >>> fp.fit_transform(preprocessing_fn, [{"x": 8}])[1]
        [{'y': 3.0}]
    """
    return column("float_function", x, "log2")


def log10(x: Operand) -> Column:
    """The base-10 logarithm of each value.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.log10(inputs["x"])}
        >>> fp.fit_transform(preprocessing_fn, [{"x": 1000}])[1]
        [{'y': 3.0}]
    """
    return column("float_function", x, "log10")


def sin(x: Operand) -> Column:
    """The sine of each value.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.sin(inputs["x"])}
        >>> fp.fit_transform(preprocessing_fn, [{"x": 0}, {"x": 1}])[1]
        [{'y': 0.0}, {'y': 0.8414709848078965}]
    """
    return column("float_function", x, "sin")


def cos(x: Operand) -> Column:
    """The cosine of each value.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.cos(inputs["x"])}
        >>> fp.fit_transform(preprocessing_fn, [{"x": 0}, {"x": 1}])[1]
        [{'y': 1.0}, {'y': 0.5403023058681398}]
    """
    return column("float_function", x, "cos")


def tan(x: Operand) -> Column:
    """The tangent of each value.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.tan(inputs["x"])}
        >>> fp.fit_transform(preprocessing_fn, [{"x": 0}, {"x": 1}])[1]
        [{'y': 0.0}, {'y': 1.5574077246549023}]
    """
    return column("float_function", x, "tan")


def asin(x: Operand) -> Column:
    """The inverse sine of each value.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.asin(inputs["x"])}
        >>> fp.fit_transform(preprocessing_fn, [{"x": 1}])[1]
        [{'y': 1.5707963267948966}]
    """
    return column("float_function", x, "asin")


def acos(x: Operand) -> Column:
    """The inverse cosine of each value.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.acos(inputs["x"])}
        >>> fp.fit_transform(preprocessing_fn, [{"x": -1}])[1]
        [{'y': 3.141592653589793}]
    """
    return column("float_function", x, "acos")


def atan(x: Operand) -> Column:
    """The inverse tangent of each value.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.atan(inputs["x"])}
        >>> fp.fit_transform(preprocessing_fn, [{"x": 1}])[1]
        [{'y': 0.7853981633974483}]
    """
    return column("float_function", x, "atan")


def sinh(x: Operand) -> Column:
    """The hyperbolic sine of each value.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.sinh(inputs["x"])}
        >>> fp.fit_transform(preprocessing_fn, [{"x": 0}, {"x": 1}])[1]
        [{'y': 0.0}, {'y': 1.1752011936438014}]
    """
    return column("float_function", x, "sinh")


def cosh(x: Operand) -> Column:
    """The hyperbolic cosine of each value.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.cosh(inputs["x"])}
        >>> fp.fit_transform(preprocessing_fn, [{"x": 0}, {"x": 1}])[1]
        [{'y': 1.0}, {'y': 1.543080634815244}]
    """
    return column("float_function", x, "cosh")


def tanh(x: Operand) -> Column:
    """The hyperbolic tangent of each value.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.tanh(inputs["x"])}
        >>> fp.fit_transform(preprocessing_fn, [{"x": 0}, {"x": 50}])[1]
        [{'y': 0.0}, {'y': 1.0}]
    """
    return column("float_function", x, "tanh")


def asinh(x: Operand) -> Column:
    """The inverse hyperbolic sine of each value.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.asinh(inputs["x"])}
        >>> fp.fit_transform(preprocessing_fn, [{"x": 0}, {"x": 1}])[1]
        [{'y': 0.0}, {'y': 0.881373587019543}]
    """
    return column("float_function", x, "asinh")


def acosh(x: Operand) -> Column:
    """The inverse hyperbolic cosine of each value.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.acosh(inputs["x"])}
        >>> fp.fit_transform(preprocessing_fn, [{"x": 1}, {"x": 2}])[1]
        [{'y': 0.0}, {'y': 1.3169578969248166}]
    """
    return column("float_function", x, "acosh")


def atanh(x: Operand) -> Column:
    """The inverse hyperbolic tangent of each value.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.atanh(inputs["x"])}
        >>> fp.fit_transform(preprocessing_fn, [{"x": 0}, {"x": 1}])[1]
        [{'y': 0.0}, {'y': inf}]
    """
    return column("float_function", x, "atanh")


def sigmoid(x: Operand) -> Column:
    """`1 / (1 + exp(-x))` of each value.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.sigmoid(inputs["x"])}
        >>> fp.fit_transform(preprocessing_fn, [{"x": 0}, {"x": 50}])[1]
        [{'y': 0.5}, {'y': 1.0}]
    """
    return column("float_function", x, "sigmoid")


def softplus(x: Operand) -> Column:
    """`log(1 + exp(x))` of each value.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.softplus(inputs["x"])}
        >>> fp.fit_transform(preprocessing_fn, [{"x": 0}, {"x": 1000}])[1]
        [{'y': 0.6931471805599453}, {'y': 1000.0}]
    """
    return column("float_function", x, "softplus")


def erf(x: Operand) -> Column:
    """The error function of each value.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.erf(inputs["x"])}
        >>> fp.fit_transform(preprocessing_fn, [{"x": 0}, {"x": 1}])[1]
        [{'y': 0.0}, {'y': 0.8427007929497149}]
    """
    return column("float_function", x, "erf")


def erfc(x: Operand) -> Column:
    """`1 - erf(x)` of each value.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.erfc(inputs["x"])}
        >>> fp.fit_transform(preprocessing_fn, [{"x": 0}, {"x": 1}])[1]
        [{'y': 1.0}, {'y': 0.15729920705028513}]
    """
    return column("float_function", x, "erfc")


def lgamma(x: Operand) -> Column:
    """`log(abs(gamma(x)))` of each value.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.lgamma(inputs["x"])}
        >>> fp.fit_transform(preprocessing_fn, [{"x": 1}, {"x": 3}])[1]
        [{'y': 0.0}, {'y': 0.6931471805599453}]
    """
    return column("float_function", x, "lgamma")
