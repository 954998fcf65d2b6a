"""Functions that fill a column's gaps, or bring its numbers to a common scale."""

from __future__ import annotations

from fullpass._column import Column, Operand, column
from fullpass._functions.math import DTypeLike, dtype_name


def impute(x: Operand, strategy: Operand = "mean") -> Column:
    """Replaces each null and NaN with the column's `"mean"` or `"median"`, or with a constant."""
    is_fitted = isinstance(strategy, str) and strategy in ("mean", "median")
    return column("impute", x, column(strategy, x) if is_fitted else strategy)


def scale_to_z_score(x: Operand, *, output_dtype: DTypeLike = "float32") -> Column:
    """`x` less its mean, over its standard deviation. With no variance it is only centred."""
    return column("z_score", x, dtype_name(output_dtype))


def scale_to_0_1(x: Operand) -> Column:
    """`x` moved and stretched so that its fitted range becomes 0 to 1."""
    return scale_by_min_max(x)


def scale_by_min_max(x: Operand, output_min: float = 0.0, output_max: float = 1.0) -> Column:
    """`x` moved and stretched so that its fitted range becomes the one given."""
    return column("scale_by_min_max", x, output_min, output_max)
