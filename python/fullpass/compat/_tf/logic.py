"""Comparisons, truth values, bits, and choosing."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from fullpass._errors import TraceError
from fullpass._native import Expr
from fullpass._trace import call
from fullpass.compat._registry import export
from fullpass.compat._tensors import (
    AnyTensor,
    Dense,
    Lead,
    convert,
    convert_alike,
    dtypes,
    elementwise,
)
from fullpass.compat._tensors.arguments import not_sparse
from fullpass.compat._tf.casts import cast
from fullpass.compat._tf.reshaping import expand_dims
from fullpass.compat._tf.sparse import from_dense


def _define(function: str, variant: str, *names: str) -> Callable[..., Any]:
    @export(*names)
    def apply(x: Any, y: Any, name: str | None = None) -> Any:
        return elementwise(lambda a, b: call(function, a, variant, b), *convert_alike(x, y))

    return apply


for _name in ("equal", "not_equal", "less", "less_equal", "greater", "greater_equal"):
    _define("compare", _name, f"tf.{_name}", f"tf.math.{_name}")
for _name in ("and", "or", "xor"):
    _short = "tf.compat.v1.logical_xor" if _name == "xor" else f"tf.logical_{_name}"
    _define("logic", _name, f"tf.math.logical_{_name}", _short)
    _define("logic", _name, f"tf.bitwise.bitwise_{_name}")
for _name in ("left", "right"):
    _define("logic", f"shift_{_name}", f"tf.bitwise.{_name}_shift")


@export("tf.logical_not", "tf.math.logical_not")
def logical_not(x: Any, name: str | None = None) -> Any:
    return elementwise(lambda x: call("logical_not", x), x)


@export("tf.bitwise.invert")
def invert(x: Any, name: str | None = None) -> Any:
    x = convert(x)
    all_bits = x.dtype.max if x.dtype.is_unsigned else -1
    return elementwise(lambda x: call("logic", x, "xor", all_bits), x)


@export("tf.where", v1=["tf.where_v2"])
def where(condition: Any, x: Any = None, y: Any = None, name: str | None = None) -> Any:
    if x is None and y is None:
        return _true_positions(not_sparse(condition))
    if x is None or y is None:
        raise TraceError("x and y must both be given, or neither")
    condition, branches = convert(condition, dtypes.bool), convert_alike(x, y)
    optional = [side for side, branch in enumerate(branches) if branch.is_optional]

    def choose(flags: Expr, *sides: Expr) -> Expr:
        chosen = call("choose", flags, *sides)
        if optional and not condition.is_optional and not chosen.dims:
            # A value that is absent must not take one from the other side.
            return call("choose", call("is_missing", sides[optional[0]]), None, chosen)
        return chosen

    return elementwise(choose, condition, *branches)


def _true_positions(condition: AnyTensor) -> AnyTensor:
    """Where `condition` holds: for a column, as the indices of a sparse tensor."""
    flags = cast(condition, dtypes.bool)
    if condition.lead is Lead.NONE and condition.ndim == 1:
        positions = call("boolean_mask", call("positions", flags.expr, 0), flags.expr, 0)
        return Dense(call("expand_dims", positions, -1), Lead.NONE)
    if condition.lead is not Lead.ROWS or condition.ndim < 2:
        raise TraceError(
            "without x and y it lists positions across the rows of a batch; tf.boolean_mask picks "
            "values for an analyzer, and tf.ragged.boolean_mask picks them within each row"
        )
    return from_dense(cast(flags, dtypes.int64)).indices


@export(v1=["tf.where"])
def where_v1(condition: Any, x: Any = None, y: Any = None, name: str | None = None) -> Any:
    """A condition of rank 1 chooses whole rows."""
    condition = convert(condition, dtypes.bool)
    if x is not None and condition.ndim == 1:
        for _ in range(convert(x).ndim - 1):
            condition = expand_dims(condition, -1)
    return where(condition, x, y)
