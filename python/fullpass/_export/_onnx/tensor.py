"""ONNX operators as Python expressions. Only those that an output needs reach the model."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray
from onnx.helper import np_dtype_to_tensor_dtype

Operand: TypeAlias = "Tensor | bool | int | float | bytes | Sequence[int] | NDArray[Any]"


@dataclass(frozen=True, eq=False, repr=False)
class Tensor:
    """The result of the operator `kind`, a `constant` with its `array`, or an `input`.

    A plain operand beside a tensor takes its dtype. Text has the dtype `object`. A tensor is always
    true to Python, so `mask and f(mask)` passes on a mask that is `None`.
    """

    kind: str
    dtype: np.dtype[Any]
    inputs: tuple[Tensor, ...] = ()
    attributes: dict[str, Any] = field(default_factory=dict)
    array: NDArray[Any] | None = None
    name: str = ""

    def apply(self, kind: str, *others: Operand, **attributes: Any) -> Tensor:
        """An operator whose operands and result all have this dtype."""
        return self.giving(self.dtype, kind, *others, **attributes)

    def giving(self, dtype: DTypeLike, kind: str, *others: Operand, **attributes: Any) -> Tensor:
        """An operator whose operands have this dtype, and whose result has another."""
        operands = (self, *(tensor(other, self.dtype) for other in others))
        return Tensor(kind, np.dtype(dtype), operands, attributes)

    def indexed(self, kind: str, *integers: Operand, **attributes: Any) -> Tensor:
        """An operator whose other operands are positions, axes or sizes."""
        operands = (self, *(tensor(other, np.int64) for other in integers))
        return Tensor(kind, self.dtype, operands, attributes)

    def result(self, position: int, dtype: DTypeLike) -> Tensor:
        """A later result of the operator that gives this one."""
        return Tensor("result", np.dtype(dtype), (self,), {"position": position})

    def cast(self, dtype: DTypeLike) -> Tensor:
        if self.dtype == dtype:
            return self
        return self.giving(dtype, "Cast", to=np_dtype_to_tensor_dtype(np.dtype(dtype)))

    def __add__(self, other: Operand) -> Tensor:
        return self.apply("StringConcat" if self.dtype == object else "Add", other)

    def __sub__(self, other: Operand) -> Tensor:
        return self.apply("Sub", other)

    def __rsub__(self, other: Operand) -> Tensor:
        return tensor(other, self.dtype) - self

    def __mul__(self, other: Operand) -> Tensor:
        return self.apply("Mul", other)

    def __truediv__(self, other: Operand) -> Tensor:
        """Of integers, this rounds toward zero."""
        return self.apply("Div", other)

    def __rtruediv__(self, other: Operand) -> Tensor:
        return tensor(other, self.dtype) / self

    def __floordiv__(self, positive: Operand) -> Tensor:
        """For integers only, as is `%`."""
        quotient = self / positive
        return quotient - (quotient * positive > self).cast(self.dtype)

    def __mod__(self, positive: Operand) -> Tensor:
        return self.apply("Mod", positive)

    def __neg__(self) -> Tensor:
        return self.apply("Neg")

    def __abs__(self) -> Tensor:
        return self.apply("Abs")

    def __invert__(self) -> Tensor:
        return self.apply("Not")

    def __and__(self, other: Operand) -> Tensor:
        return self.apply("And" if self.dtype == bool else "BitwiseAnd", other)

    def __or__(self, other: Operand) -> Tensor:
        return self.apply("Or" if self.dtype == bool else "BitwiseOr", other)

    def __xor__(self, other: Operand) -> Tensor:
        return self.apply("Xor" if self.dtype == bool else "BitwiseXor", other)

    def __lt__(self, other: Operand) -> Tensor:
        return self.giving(bool, "Less", other)

    def __le__(self, other: Operand) -> Tensor:
        return self.giving(bool, "LessOrEqual", other)

    def __gt__(self, other: Operand) -> Tensor:
        return self.giving(bool, "Greater", other)

    def __ge__(self, other: Operand) -> Tensor:
        return self.giving(bool, "GreaterOrEqual", other)

    def equals(self, other: Operand) -> Tensor:
        return self.giving(bool, "Equal", other)

    def is_nan(self) -> Tensor:
        return self.giving(bool, "IsNaN")

    def is_inf(self) -> Tensor:
        return self.giving(bool, "IsInf")

    def shape(self, start: int = 0, end: int | None = None) -> Tensor:
        return self.giving(np.int64, "Shape", start=start, end=end)

    def size(self, axis: int) -> Tensor:
        """The length of an axis, as a list of one."""
        return self.shape(axis, axis + 1 or None)

    def reshape(self, *sizes: Operand) -> Tensor:
        """The shape is these lists, joined."""
        return self.indexed("Reshape", shape_of(*sizes), allowzero=1)

    def merged_from(self, axis: int) -> Tensor:
        """With this axis and all later ones, of which there may be none, as one."""
        size = shape_of(self.shape(axis), [1]).apply("ReduceProd", keepdims=1)
        return self.reshape(self.shape(0, axis), size)

    def expand(self, *sizes: Operand) -> Tensor:
        """Broadcast against the shape that these lists make."""
        return self.indexed("Expand", shape_of(*sizes))

    def unsqueeze(self, *axes: int) -> Tensor:
        return self.indexed("Unsqueeze", axes) if axes else self

    def take(self, positions: Operand, axis: int = 0) -> Tensor:
        if self.array is not None and isinstance(positions, int):
            return tensor(self.array.take([positions], axis).squeeze(axis), self.dtype)
        takes_elements = axis == -1 or (self.array is not None and self.array.ndim == 1)
        if self.dtype != object or takes_elements:
            return self.indexed("Gather", positions, axis=axis)
        # Of each block of strings that it gathers, ONNX Runtime copies only the first.
        flat = self.merged_from(0)
        places = counting(flat.size(0)).reshape(self.shape())
        return flat.take(places.take(positions, axis), -1)

    def take_along(self, positions: Tensor, axis: int) -> Tensor:
        return self.indexed("GatherElements", positions, axis=axis)

    def first(self, count: Operand, axis: int) -> Tensor:
        """The leading items along an axis. `count` is a list of one."""
        return self.indexed("Slice", [0], count, [axis])

    def count(self, *axes: int) -> Tensor:
        """How many are true along some axes, or along all."""
        return self.cast(np.int64).indexed("ReduceSum", *([axes] if axes else []), keepdims=0)


def tensor(value: Operand, dtype: DTypeLike) -> Tensor:
    """A tensor as it is, or a plain value as a constant."""
    if isinstance(value, Tensor):
        return value
    array = np.asarray(value, dtype)
    return Tensor("constant", array.dtype, array=array)


def concat(parts: Sequence[Tensor], axis: int) -> Tensor:
    return parts[0].apply("Concat", *parts[1:], axis=axis) if parts[1:] else parts[0]


def shape_of(*sizes: Operand) -> Tensor:
    return concat([tensor(part, np.int64) for part in sizes], 0)


def counting(size: Tensor) -> Tensor:
    """0, 1, 2, ... up to `size`, a list of one."""
    return tensor(0, np.int64).apply("Range", size.take(0), 1)


def where(condition: Tensor, if_true: Operand, if_false: Operand) -> Tensor:
    """One of the two must be a tensor."""
    dtype = next(side.dtype for side in (if_true, if_false) if isinstance(side, Tensor))
    a, b = tensor(if_true, dtype), tensor(if_false, dtype)
    if dtype.kind == "b":
        return (condition & a) | (~condition & b)
    if dtype.kind != "f" or _lacks_negative_zero(a):
        return Tensor("Where", dtype, (condition, a, b))
    # ONNX Runtime turns -0 into 0 on the true side, and would undo a swap that used `Not`.
    opposite = condition ^ True
    if _lacks_negative_zero(b):
        return where(opposite, b, a)
    return where(condition, 1, b) * where(opposite, 1, a)


def _lacks_negative_zero(x: Tensor) -> bool:
    return x.array is not None and not np.signbit(x.array[x.array == 0]).any()


def clip(x: Tensor, lowest: Operand, highest: Operand) -> Tensor:
    """NaN stays."""
    return where(x < lowest, lowest, where(x > highest, highest, x))


def either(*masks: Tensor | None) -> Tensor | None:
    """Where any of them is true. `None` stands for nowhere."""
    union = None
    for mask in dict.fromkeys(masks):
        if mask is not None:
            union = mask if union is None else union | mask
    return union


def replacing(mask: Tensor | None, replacement: Operand, x: Tensor) -> Tensor:
    return x if mask is None else where(mask, replacement, x)


def unless(fails: Tensor, message: str, x: Tensor) -> Tensor:
    """`x`, or an error from the runtime if anything `fails`.

    ONNX has no assertion, but a position out of range is an error that quotes the node's name.
    """
    if x.dtype == object:
        return x.reshape(unless(fails, message, x.shape()))
    operands = (x.unsqueeze(0), fails.count())
    return Tensor("Gather", x.dtype, operands, {"axis": 0}, name=message)
