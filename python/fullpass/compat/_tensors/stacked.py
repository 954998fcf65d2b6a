"""Columns stacked in front of the batch axis."""

from __future__ import annotations

from fullpass.compat._tensors.base import AnyTensor, Symbolic
from fullpass.compat._tensors.sizes import Size
from fullpass.compat._tensors.tensor_shape import TensorShape


class Stacked(Symbolic):
    """`tf.stack(columns)`, whose axis 1 is the batch. It is `swapped` with axes 0 and 1 swapped."""

    refusal = (
        "columns stacked along axis 0 have the batch as their axis 1, and can only be reduced "
        "along axis 0, transposed or unstacked; stack them along axis 1 or -1"
    )

    def __init__(self, swapped: AnyTensor) -> None:
        super().__init__(swapped.dtype)
        self.swapped = swapped

    def swapped_axis(self, axis: int) -> int:
        """The axis of `swapped` that is `axis` of this."""
        axis += self.ndim if axis < 0 else 0
        return {0: 1, 1: 0}.get(axis, axis)

    @property
    def shape(self) -> TensorShape:
        batch, count, *rest = self.swapped.shape
        return TensorShape([count, batch, *rest])

    def sizes(self) -> list[Size]:
        batch, count, *rest = self.swapped.sizes()
        return [count, batch, *rest]
