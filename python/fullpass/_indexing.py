"""Python's square brackets, applied within each row."""

from __future__ import annotations

from fullpass._errors import TraceError
from fullpass._native import Expr
from fullpass._trace import call


def index_rows(x: Expr, key: object) -> Expr:
    """`x[key]`, where each part of `key` takes one axis and acts on it alone.

    A part is a slice, `None`, an ellipsis, a mask, or positions that may count from the end.
    """
    parts = [
        part if part is None or part is ... or isinstance(part, slice) else call("expr", part)
        for part in (key if isinstance(key, tuple) else (key,))
    ]
    spare = len(x.dims) - sum(_axes_taken(part) for part in parts)
    if spare < 0:
        raise TraceError(f"too many indices for {x}; axes count within the row")
    if sum(part is ... for part in parts) > 1:
        raise TraceError("an index may hold only one ellipsis")
    axis = 0
    for part in parts:
        if part is ...:
            axis += spare
            continue
        below = len(x.dims) - axis - _axes_taken(part)
        x = _index_axis(x, axis, part)
        axis = len(x.dims) - below
    return x


def _axes_taken(part: object) -> int:
    if isinstance(part, Expr) and part.dtype == "bool":
        return len(part.dims)
    return 0 if part is None or part is ... else 1


def _index_axis(x: Expr, axis: int, part: Expr | slice | None) -> Expr:

    if part is None:
        indexed = call("expand_dims", x, axis)
    elif isinstance(part, slice) and all(n is None for n in (part.start, part.stop, part.step)):
        indexed = x
    elif isinstance(part, slice):
        step = 1 if part.step is None else part.step
        indexed = call("slice", x, axis, part.start, part.stop, step)
    elif part.dtype == "bool":
        indexed = call("boolean_mask", x, part, axis + len(part.dims) - 1)
    else:
        indexed = call("index", x, axis, part)
    return indexed
