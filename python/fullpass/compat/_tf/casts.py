"""Conversion between dtypes."""

from __future__ import annotations

from typing import Any

from fullpass._errors import TraceError
from fullpass._trace import call
from fullpass.compat._registry import export, resolve
from fullpass.compat._tensors import Packed, Symbolic, as_dtype, convert, dtypes, elementwise


@export("tf.cast", "tf.dtypes.cast")
def cast(x: Any, dtype: Any, name: str | None = None) -> Any:
    x, target = convert(x), as_dtype(dtype)
    if x.dtype is target:
        return x
    if target in dtypes.UNSUPPORTED:
        raise TraceError(f"{target!r} is not supported; use tf.int64, tf.float32 or tf.float64")
    if isinstance(x, Packed):
        return Packed([cast(item, target) for item in x.items])
    if isinstance(x, Symbolic) and target.is_integer:
        return x.cast(target)
    return elementwise(lambda x: call("cast_with", x, target.name, "wrap"), x)


@export("tf.saturate_cast", "tf.dtypes.saturate_cast")
def saturate_cast(value: Any, dtype: Any, name: str | None = None) -> Any:
    x, target = convert(value), as_dtype(dtype)
    least, most = max(x.dtype.min, target.min), min(x.dtype.max, target.max)
    if x.dtype.is_floating and target.is_integer:
        # The largest integer may round up to a float that is out of range.
        spare_bits = max(int(most).bit_length() - (24 if x.dtype.size == 4 else 53), 0)
        least, most = float(least), float(int(most) >> spare_bits << spare_bits)
    return cast(resolve("tf.clip_by_value")(x, least, most), target)


def _define_shorthand(name: str, dtype: str) -> None:
    @export(v1=[f"tf.to_{name}"])
    def shorthand(x: Any, name: str | None = None) -> Any:
        return cast(x, dtype)


_define_shorthand("float", "float32")
_define_shorthand("double", "float64")
_define_shorthand("int32", "int32")
_define_shorthand("int64", "int64")
