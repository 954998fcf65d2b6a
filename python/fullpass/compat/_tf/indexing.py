"""`x[...]`."""

from __future__ import annotations

from typing import Any

from fullpass._errors import TraceError
from fullpass._trace import call
from fullpass.compat._tensors import AnyTensor, Packed, convert, known, row_axis, wrap
from fullpass.compat._tf.reshaping import expand_dims, squeeze


def subscript(x: AnyTensor, key: Any) -> Any:
    """`x[key]`."""
    if isinstance(x, Packed):
        return convert(x.items[key if isinstance(key, slice) else known(key, "the index")])
    axis = 0
    for entry in key if isinstance(key, tuple) else (key,):
        if entry is None:
            x = expand_dims(x, axis)
        elif not isinstance(entry, slice):
            if x.shape[axis] == 1 and isinstance(entry, int) and entry in (0, -1):
                x = squeeze(x, axis)
            else:
                x = wrap(call("index", x.expr, row_axis(x, axis), entry), x.lead)
            continue
        elif entry != slice(None):
            raise TraceError("slices are not supported")
        axis += 1
    return x
