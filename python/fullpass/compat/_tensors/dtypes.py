"""`tf.DType` and its instances."""

from __future__ import annotations

import builtins
from typing import Any

from fullpass._errors import TraceError
from fullpass.compat._registry import export

_LARGEST_FLOATS = {
    "float16": 65504.0,
    "bfloat16": float.fromhex("0x1.fep127"),
    "float32": float.fromhex("0x1.fffffep127"),
    "float64": float.fromhex("0x1.fffffffffffffp1023"),
}


@export("tf.DType", "tf.dtypes.DType")
class DType:
    """The type of a tensor's elements. It equals its name and its NumPy type."""

    def __init__(self, name: str, size: int, number: int) -> None:
        self.name = name
        self.size = size
        self.as_datatype_enum = number
        self.base_dtype = self.real_dtype = self
        self.is_bool = name == "bool"
        self.is_integer = "int" in name
        self.is_unsigned = name.startswith("uint")
        self.is_floating = name in _LARGEST_FLOATS
        self.is_complex = name.startswith("complex")
        self.is_numeric = self.is_integer or self.is_floating or self.is_complex
        self.is_quantized = False
        self.is_numpy_compatible = True

    @property
    def as_numpy_dtype(self) -> Any:
        import numpy as np

        return np.dtype(object if self.name == "string" else self.name).type

    @property
    def max(self) -> float:
        if self.is_integer:
            return (1 << (8 * self.size - (not self.is_unsigned))) - 1
        if not self.is_floating:
            raise TraceError(f"{self.name} has no smallest or largest value")
        return _LARGEST_FLOATS[self.name]

    @property
    def min(self) -> float:
        return 0 if self.is_unsigned else -self.max - self.is_integer

    def is_compatible_with(self, other: object) -> builtins.bool:
        return self is as_dtype(other)

    def __eq__(self, other: object) -> builtins.bool:
        return self is _find(other)

    def __hash__(self) -> int:
        return self.as_datatype_enum

    def __reduce__(self) -> tuple[object, ...]:
        return as_dtype, (self.name,)

    def __repr__(self) -> str:
        return f"tf.{self.name}"

    def __str__(self) -> str:
        return f"<dtype: {self.name!r}>"


_BY_NAME: dict[str, DType] = {}


def _define(name: str, size: int, number: int, *aliases: str) -> DType:
    dtype = DType(name, size, number)
    for spelling in (name, *aliases):
        _BY_NAME[spelling] = export(f"tf.{spelling}", f"tf.dtypes.{spelling}")(dtype)
    return dtype


bool = _define("bool", 1, 10)
int8 = _define("int8", 1, 6)
int16 = _define("int16", 2, 5)
int32 = _define("int32", 4, 3)
int64 = _define("int64", 8, 9)
uint8 = _define("uint8", 1, 4)
uint16 = _define("uint16", 2, 17)
uint32 = _define("uint32", 4, 22)
float32 = _define("float32", 4, 1)
float64 = _define("float64", 8, 2, "double")
string = _define("string", 0, 7)

#: No tensor can have these, but modules name them in tests of a dtype.
UNSUPPORTED = (
    _define("uint64", 8, 23),
    _define("float16", 2, 19, "half"),
    _define("bfloat16", 2, 14),
    _define("complex64", 8, 8),
    _define("complex128", 16, 18),
)

_BY_NAME |= {"float": float32, "int": int64, "bool_": bool}
_BY_NAME |= dict.fromkeys(("bytes", "bytes_", "str", "str_", "object", "object_"), string)


def _find(value: object) -> DType | None:
    if isinstance(value, DType):
        return value
    if isinstance(value, str):
        return _BY_NAME.get(value)
    name = getattr(getattr(value, "type", value), "__name__", None)
    return _BY_NAME.get(name) if isinstance(name, str) else None


@export("tf.as_dtype", "tf.dtypes.as_dtype")
def as_dtype(type_value: object) -> DType:
    """The dtype that a name, a NumPy dtype or a Python type stands for."""
    dtype = _find(type_value)
    if dtype is None:
        raise TraceError(f"{type_value!r} is not a dtype")
    return dtype
