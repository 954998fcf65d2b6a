"""What tf.Transform's numeric analyzers and mappers share in reading their arguments."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

from fullpass._errors import TraceError
from fullpass._native import Expr
from fullpass._strata import Strata, required_key, strata
from fullpass._trace import call, current_trace, is_tracing
from fullpass.compat._tensors import (
    Dense,
    Lead,
    SparseTensor,
    Tensor,
    Width,
    analyzed,
    as_dtype,
    as_rows,
    convert,
)
from fullpass.compat._tensors.stacked import Stacked


def cast(x: Expr, dtype: str | None) -> Expr:
    """`x` in `dtype`, if one is given."""
    return x if dtype is None else call("cast_with", x, dtype, "wrap")


def float_dtype(x: Any, output_dtype: Any = None) -> str:
    """The float that tf.Transform casts `x` to before it takes moments."""
    if output_dtype is not None:
        return as_dtype(output_dtype).name
    return "float64" if convert(x).dtype.name == "float64" else "float32"


def by_position(x: Any, elementwise: bool, dtype: str | None = None) -> Strata:
    """`x` as `dtype`, either whole or with each position after axis 0 apart."""
    tensor = convert(x)
    tensor = tensor.swapped if isinstance(tensor, Stacked) and not elementwise else tensor
    values = analyzed(tensor)
    if elementwise and isinstance(tensor, SparseTensor):
        is_open = any(isinstance(size, Width) for size in tensor.row_sizes)
        values = values if is_open else tensor.with_positions()
    return strata(
        cast(values, dtype),
        elementwise=elementwise,
        example_axes=int(tensor.lead is not Lead.ROWS),
        unseen="blank",
    )


def by_key(
    x: Any, key: Any, dtype: str, *, elementwise: bool = False, for_file: bool = False
) -> Strata:
    """`x` as `dtype`, with the values of each key apart."""
    tensor, keys = convert(x), convert(required_key(key))
    if isinstance(tensor, Tensor) and not isinstance(keys, Tensor):
        raise TraceError("the key of a dense tensor must be dense; use tf.sparse.to_dense")
    if tensor.lead is Lead.ROWS:
        keys = as_rows(keys)
    values, key_values = analyzed(tensor), analyzed(keys)
    if keys.is_optional or (tensor.is_optional and not isinstance(keys, Tensor)):
        # As lists, so that a value without a key is an error rather than a null.
        values, key_values = tensor.expr, keys.expr
    return strata(
        cast(values, dtype),
        key_values,
        elementwise=elementwise,
        example_axes=int(tensor.lead is not Lead.ROWS),
        unseen="blank",
        for_file=for_file,
    )


def weights_of(weights: Any) -> Expr | None:
    """The column that a `weights` argument stands for, if any."""
    return None if weights is None else analyzed(weights)


def result(value: Expr, name: str | None = None) -> Dense:
    """An analyzer's result. Names may repeat, so it is kept under `name` only if that is free."""
    if name and is_tracing():
        with suppress(TraceError):
            current_trace().pipeline.value(name, value)
    return Dense(value, Lead.NONE)
