"""The result of a Python function, whose shape is declared after the call or not at all."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from enum import Enum
from typing import Any, TypeAlias

from fullpass._errors import TraceError
from fullpass._native import Expr
from fullpass._trace import call
from fullpass.compat._tensors.base import AnyTensor, Dense, Lead, Partition
from fullpass.compat._tensors.conversion import known
from fullpass.compat._tensors.padded import Padded
from fullpass.compat._tensors.ragged import RaggedTensor
from fullpass.compat._tensors.sizes import Count, Size, Width
from fullpass.compat._tensors.tensor_shape import TensorShape

#: The sizes within a row: a number, a number that awaits an analyzer, or `None` if it varies.
RowShape: TypeAlias = Sequence[int | Expr | None]


class Fit(Enum):
    """How the array that a function returns must agree with the shape that was traced."""

    GUESSED = "guessed"
    DECLARED = "declared"
    RESHAPED = "reshaped"

    def apply(self, array: Any, sizes: Sequence[int | None]) -> Any:
        """`array` in the shape `sizes`, or `None` if it does not fit."""
        if len(sizes) == array.ndim and all(
            size in (None, own) for size, own in zip(sizes, array.shape, strict=True)
        ):
            return array
        if self is Fit.GUESSED:
            fits = [size for size in sizes if size != 1] == [n for n in array.shape if n != 1]
        else:
            product = math.prod(size for size in sizes if size is not None)
            is_open = sizes.count(None) == 1 and product > 0
            divides = array.size % product == 0 if is_open else array.size == product
            fits = self is Fit.RESHAPED and divides and (is_open or None not in sizes)
        return array.reshape([-1 if size is None else size for size in sizes]) if fits else None


class Unshaped(Dense):
    """Has the shape of the function's first argument, until `set_shape` or `tf.reshape` is used.

    Every batch is checked against the shape that was traced, so a wrong guess is an error.
    """

    def __init__(
        self, build: Callable[[RowShape, Fit], Expr], guess: RowShape, like: Dense
    ) -> None:
        self._build = build
        self._guess = guess
        self._like = like
        vars(self).update(vars(like.with_expr(build(guess, Fit.GUESSED))))

    def with_elements(self, elements: Expr) -> Any:
        return Dense(elements, self.lead)

    def set_shape(self, shape: Any) -> None:
        declared: Any = self.declared(shape)
        self.__class__, self.__dict__ = declared.__class__, declared.__dict__

    def declared(self, shape: Any) -> AnyTensor:
        """The result, which must have a static shape that includes the batch axis."""
        static = TensorShape(known(shape, "the shape"))
        if static.rank is None:
            return self
        sizes: list[Any] = list(static)
        if self.lead is not Lead.NONE and (not sizes or sizes[0] is not None):
            raise TraceError(f"axis 0 is the batch, whose size must be None, not as in {static}")
        return self._with(sizes[self.lead is not Lead.NONE :], Fit.DECLARED)

    def reshaped(self, sizes: list[Size]) -> AnyTensor:
        """The result's values, however many there are, in the shape `sizes`."""
        if self.lead is not Lead.NONE:
            if not sizes or not (isinstance(sizes[0], Count) or _traced(sizes[0]) is None):
                raise TraceError("the first size must be -1 or the size of the batch")
            sizes = sizes[1:]
        return self._with(list(map(_traced, sizes)), Fit.RESHAPED)

    def as_column(self, *, is_ragged: bool) -> AnyTensor:
        """The result of `tf.map_fn`, when this is that of its function."""
        if is_ragged:
            return RaggedTensor.of(call("per_row", self._build([None], Fit.DECLARED)))
        return Unshaped(self._build, self._guess, Dense(self._like.expr, Lead.ROWS))

    def _with(self, shape: RowShape, fit: Fit) -> AnyTensor:
        if isinstance(self.lead, Partition):
            return self._like.with_expr(self._build([self._guess[0], *shape], fit))
        column = Dense(self._build(shape, fit), self.lead)
        if self.lead is Lead.NONE or all(size is not None for size in shape):
            return column
        sizes = column.sizes()[1:]
        widths = {axis: sizes[axis] for axis, size in enumerate(shape) if size is None}
        return Padded.of(column.expr, Lead.ROWS, None, widths)


def row_shape(x: Dense) -> RowShape:
    """The sizes of one row of `x`."""
    return [
        call("size_of_axis", x.expr, axis) if dim == "fitted" else None if dim == "ragged" else dim
        for axis, dim in enumerate(x.expr.dims)
    ]


def _traced(size: Size) -> int | Expr | None:
    if isinstance(size, int):
        return None if size == -1 else int(size)
    if isinstance(size, Width):
        return None
    if not size.expr.is_constant:
        raise TraceError("the sizes of a Python function's result cannot vary by row; use -1")
    return size.expr
