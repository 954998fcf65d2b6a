"""The symbolic value that a preprocessing function computes with."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NoReturn, TypeAlias

from fullpass._errors import TraceError
from fullpass._indexing import index_rows
from fullpass._native import Expr
from fullpass._trace import call

#: A column, or a plain value, list or NumPy array that stands for a constant.
Operand: TypeAlias = Any

_Operator: TypeAlias = Callable[["Column", Operand], "Column"]


def _arithmetic(name: str) -> tuple[_Operator, _Operator]:
    return (
        lambda self, other: column("binary", self, name, other, "fail"),
        lambda self, other: column("binary", other, name, self, "fail"),
    )


def _operator(function: str, name: str) -> _Operator:
    return lambda self, other: column(function, self, name, other)


def _equality(name: str) -> _Operator:
    def compare(self: Column, other: Operand) -> Column:
        if other is None:
            raise TraceError("a comparison with None is null in every row; use fp.is_missing")
        return column("compare", self, name, other)

    return compare


class Column:
    """One feature of every row, or a constant such as an analyzer's result.

    A column holds no data: it records what is to be computed. Python's operators work on it as
    on one row's NumPy value, except that a null stays null and integer overflow is an error.
    Indexes and slices are within the row: `x[0]`, `x[-3:]`, `x[:n]`, `x[..., None]`, `x[x > 0]`.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     fare, stops = inputs["fare"], inputs["stops"]
        ...     return {"half": fare / 2, "dear": (fare > 5) & (fare < 99), "last": stops[-2:]}
        >>> fp.fit_transform(preprocessing_fn, [{"fare": 7, "stops": [1, 2, 3]}])[1]
        [{'half': 3.5, 'dear': True, 'last': [2, 3]}]
    """

    __slots__ = ("_expr",)
    __array_ufunc__ = None  # so that `array + column` comes here

    def __init__(self, expr: Expr) -> None:
        self._expr = expr

    def __fullpass_expr__(self) -> Expr:
        return self._expr

    @property
    def dtype(self) -> str:
        """The type of each element, such as `"float32"` or `"string"`."""
        return self._expr.dtype

    @property
    def shape(self) -> tuple[int | None, ...]:
        """The shape within one row, with `None` for a length that varies or awaits the fit."""
        return tuple(dim if isinstance(dim, int) else None for dim in self._expr.dims)

    @property
    def nullable(self) -> bool:
        """Whether a value may be missing."""
        return self._expr.nullable

    __add__, __radd__ = _arithmetic("add")
    __sub__, __rsub__ = _arithmetic("subtract")
    __mul__, __rmul__ = _arithmetic("multiply")
    __truediv__, __rtruediv__ = _arithmetic("divide")
    __floordiv__, __rfloordiv__ = _arithmetic("floor_divide")
    __mod__, __rmod__ = _arithmetic("modulo")
    __pow__, __rpow__ = _arithmetic("power")

    __eq__ = _equality("equal")  # type: ignore[assignment]
    __ne__ = _equality("not_equal")  # type: ignore[assignment]
    __lt__ = _operator("compare", "less")
    __le__ = _operator("compare", "less_equal")
    __gt__ = _operator("compare", "greater")
    __ge__ = _operator("compare", "greater_equal")

    __and__ = __rand__ = _operator("logic", "and")
    __or__ = __ror__ = _operator("logic", "or")
    __xor__ = __rxor__ = _operator("logic", "xor")

    def __matmul__(self, other: Operand) -> Column:
        return column("matmul", self, other)

    def __rmatmul__(self, other: Operand) -> Column:
        return column("matmul", other, self)

    def __getitem__(self, key: object) -> Column:
        """Indexes within the row: `x[0]`, `x[-3:]`, `x[:n]`, `x[..., None]` or `x[x > 0]`."""
        return Column(index_rows(self.__fullpass_expr__(), key))

    def __invert__(self) -> Column:
        return column("logical_not", self)

    def __neg__(self) -> Column:
        return column("unary", self, "negative", "fail")

    def __pos__(self) -> Column:
        return self

    def __abs__(self) -> Column:
        return column("unary", self, "abs", "fail")

    def __bool__(self) -> NoReturn:
        raise TraceError(
            "a column has no value while the function is traced; use fp.where in place of `if`, "
            "and &, | and ~ in place of `and`, `or` and `not`"
        )

    def __iter__(self) -> NoReturn:
        raise TraceError("a column cannot be iterated while the function is traced")

    def __format__(self, specification: str) -> NoReturn:
        raise TraceError(
            "a column has no value to format while the function is traced; build text with "
            "fp.as_string and fp.join, or write {column!r} to see its type"
        )

    if not TYPE_CHECKING:  # or a type checker would take any attribute for granted

        def __getattr__(self, name: str) -> NoReturn:
            import fullpass

            function = f"fp.{name}" if name in fullpass.__all__ else "a function such as fp.impute"
            raise AttributeError(f"a column has no '{name}'; pass the column to {function}")

    def __repr__(self) -> str:
        return f"<{'Constant' if self._expr.is_constant else 'Column'} {self._expr}>"


def column(function: str, *arguments: object) -> Column:
    """Calls a function of the Rust core, and wraps its result."""
    return Column(call(function, *arguments))
