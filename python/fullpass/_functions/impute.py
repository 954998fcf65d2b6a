"""Functions that find and fill the gaps of a column, which are its nulls and its NaN."""

from __future__ import annotations

from fullpass._column import Column, Operand, column
from fullpass._errors import TraceError
from fullpass._functions.analyzers import named
from fullpass._functions.math import DTypeLike, cast, constant


def impute(
    x: Operand, strategy: Operand = "mean", fill_value: Operand = None, *, name: str | None = None
) -> Column:
    """Replaces each null and NaN.

    The default strategy needs numbers. A string that is not a strategy is the fill, as in
    `impute(company, "unknown")`. One that could be meant as a strategy, such as `"mdoe"` or
    `"average"`, is refused unless it follows `"constant"`.

    Args:
        x: Numbers, strings or bools, in any shape. A missing list becomes an empty one.
        strategy: `"mean"` or `"median"`, which make integers `float64`; `"mode"`; `"constant"`;
            or the fill itself, which may be another column, such as a mean for each key.
        fill_value: The fill for `"constant"`.
        name: Keeps a constant fill in `fitted.values`.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"size": fp.impute(inputs["size"], "mode")}
        >>> fp.analyze(preprocessing_fn, [{"size": "L"}, {"size": None}]).transform_row({})
        {'size': 'L'}
    """
    word = strategy if isinstance(strategy, str) else None
    if (word == "constant") != (fill_value is not None):
        raise TraceError('fill_value goes together with the strategy "constant"')
    if word not in (None, "constant"):
        fill = column("fill_named", x, word)
    else:
        fill = constant(strategy if fill_value is None else fill_value)
    return column("impute", x, named(fill, name))


def missing_indicator(x: Operand, dtype: DTypeLike = "bool") -> Column:
    """Whether each element is null or NaN, and so is what `impute` replaces.

    For whether a whole list is missing, use `is_missing(lengths(x))`.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.missing_indicator(inputs["x"])}
        >>> fp.fit_transform(preprocessing_fn, [{"x": 1.0}, {"x": None}, {"x": float("nan")}])[1]
        [{'y': False}, {'y': True}, {'y': True}]
    """
    return cast(column("missing_indicator", x), dtype)
