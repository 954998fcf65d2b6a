"""Functions of one number. Outside its domain each gives NaN, and a null stays null."""

from __future__ import annotations

from fullpass._column import Column, Operand, column


def abs(x: Operand) -> Column:
    """The magnitude of each value."""
    return column("unary", "abs", x, "fail")


def sign(x: Operand) -> Column:
    """-1, 0 or 1 for each value."""
    return column("unary", "sign", x, "fail")


def floor(x: Operand) -> Column:
    """Each value rounded down."""
    return column("unary", "floor", x, "fail")


def ceil(x: Operand) -> Column:
    """Each value rounded up."""
    return column("unary", "ceil", x, "fail")


def round(x: Operand) -> Column:
    """Each value rounded to the nearest whole number, and halves to the even one."""
    return column("unary", "round", x, "fail")


def is_nan(x: Operand) -> Column:
    """Whether each value is NaN."""
    return column("unary", "is_nan", x, "fail")


def is_inf(x: Operand) -> Column:
    """Whether each value is an infinity."""
    return column("unary", "is_inf", x, "fail")


def is_finite(x: Operand) -> Column:
    """Whether each value is neither NaN nor an infinity."""
    return column("unary", "is_finite", x, "fail")


def sqrt(x: Operand) -> Column:
    """The square root of each value."""
    return column("float_function", "sqrt", x)


def exp(x: Operand) -> Column:
    """e to the power of each value."""
    return column("float_function", "exp", x)


def expm1(x: Operand) -> Column:
    """`exp(x) - 1`, accurate near zero, of each value."""
    return column("float_function", "expm1", x)


def log(x: Operand) -> Column:
    """The natural logarithm of each value."""
    return column("float_function", "log", x)


def log1p(x: Operand) -> Column:
    """`log(1 + x)`, accurate near zero, of each value."""
    return column("float_function", "log1p", x)


def log2(x: Operand) -> Column:
    """The base-2 logarithm of each value."""
    return column("float_function", "log2", x)


def log10(x: Operand) -> Column:
    """The base-10 logarithm of each value."""
    return column("float_function", "log10", x)


def sin(x: Operand) -> Column:
    """The sine of each value."""
    return column("float_function", "sin", x)


def cos(x: Operand) -> Column:
    """The cosine of each value."""
    return column("float_function", "cos", x)


def tan(x: Operand) -> Column:
    """The tangent of each value."""
    return column("float_function", "tan", x)


def asin(x: Operand) -> Column:
    """The inverse sine of each value."""
    return column("float_function", "asin", x)


def acos(x: Operand) -> Column:
    """The inverse cosine of each value."""
    return column("float_function", "acos", x)


def atan(x: Operand) -> Column:
    """The inverse tangent of each value."""
    return column("float_function", "atan", x)


def sinh(x: Operand) -> Column:
    """The hyperbolic sine of each value."""
    return column("float_function", "sinh", x)


def cosh(x: Operand) -> Column:
    """The hyperbolic cosine of each value."""
    return column("float_function", "cosh", x)


def tanh(x: Operand) -> Column:
    """The hyperbolic tangent of each value."""
    return column("float_function", "tanh", x)


def asinh(x: Operand) -> Column:
    """The inverse hyperbolic sine of each value."""
    return column("float_function", "asinh", x)


def acosh(x: Operand) -> Column:
    """The inverse hyperbolic cosine of each value."""
    return column("float_function", "acosh", x)


def atanh(x: Operand) -> Column:
    """The inverse hyperbolic tangent of each value."""
    return column("float_function", "atanh", x)


def sigmoid(x: Operand) -> Column:
    """`1 / (1 + exp(-x))` of each value."""
    return column("float_function", "sigmoid", x)


def softplus(x: Operand) -> Column:
    """`log(1 + exp(x))` of each value."""
    return column("float_function", "softplus", x)


def erf(x: Operand) -> Column:
    """The error function of each value."""
    return column("float_function", "erf", x)


def erfc(x: Operand) -> Column:
    """`1 - erf(x)` of each value."""
    return column("float_function", "erfc", x)


def lgamma(x: Operand) -> Column:
    """The logarithm of the gamma function's magnitude of each value."""
    return column("float_function", "lgamma", x)
