"""`tf.RaggedTensor`: lists whose lengths differ from row to row."""

from __future__ import annotations

from typing import Any

from fullpass._errors import TraceError
from fullpass._native import Expr
from fullpass._trace import call
from fullpass.compat._registry import export
from fullpass.compat._tensors.axes import row_axis, wrap
from fullpass.compat._tensors.base import AnyTensor, Dense, Lead, Partition
from fullpass.compat._tensors.conversion import constant_expr, convert
from fullpass.compat._tensors.padded import Padded
from fullpass.compat._tensors.sizes import Size, Width
from fullpass.compat._tensors.sparse import Indices, SparseTensor


@export("tf.RaggedTensor")
class RaggedTensor(AnyTensor):
    """A tensor with one or more ragged axes.

    Attributes:
        partition: How its flat values fall into lists.
    """

    partition: Partition

    @classmethod
    def of(cls, expr: Expr, lead: Lead | Partition = Lead.ROWS) -> RaggedTensor:
        """The tensor for lists, or for an optional scalar."""
        tensor = cls()
        ragged = [axis for axis, dim in enumerate(expr.dims) if dim == "ragged"]
        tensor._elements, tensor.lead = expr, lead
        tensor.partition = Partition(expr, 1 + max([int(lead is not Lead.ROWS), *ragged]))
        return tensor

    @property
    def is_optional(self) -> bool:
        return not self._elements.dims

    def with_expr(self, expr: Expr) -> AnyTensor:
        """A tensor with the same axis 0, which is dense if `expr` has no ragged axis left."""
        return wrap(expr, self.lead)

    def _size(self, axis: int) -> Size:
        return 1 if self.is_optional else super()._size(axis)

    def _width(self, axis: int) -> Size:
        if self.lead is Lead.NONE:
            return super()._width(axis)
        return Width(Partition(self.partition.template, axis + 1))

    @property
    def ragged_rank(self) -> int:
        return self.partition.depth - (self.lead is not Lead.ROWS)

    @property
    def flat_values(self) -> Dense:
        depth = self.partition.depth
        flat = call("flatten", self.expr, 0, depth - 1) if depth > 1 else self._elements
        return Dense(flat, Lead.NONE if self.lead is Lead.NONE else self.partition)

    def with_flat_values(self, new_values: Any) -> RaggedTensor:
        values = convert(new_values)
        if not isinstance(values, Dense):
            raise TraceError(f"flat values must be a dense tensor, not {values!r}")
        return self.with_elements(self.partition.refill(values))

    def row_lengths(self, axis: int = 1, name: str | None = None) -> AnyTensor:
        return wrap(call("lengths", self.expr, row_axis(self, axis, "tft.size")), self.lead)

    def to_tensor(
        self, default_value: Any = None, name: str | None = None, shape: Any = None
    ) -> Dense | Padded:
        blank = "" if self.dtype == "string" else False if self.dtype.is_bool else 0
        default = convert(blank if default_value is None else default_value, self.dtype)
        pad = constant_expr(default, "default_value")
        lists = self.expr
        widths = {a: self._size(a) for a, dim in enumerate(lists.dims) if dim == "ragged"}
        for axis, size in enumerate([] if shape is None else shape[1:]):
            if size is not None:
                lists = call("resize", lists, axis, size, pad, "truncate")
                widths.pop(axis, None)
        return Padded.of(lists, self.lead, pad, widths)

    def to_sparse(self, name: str | None = None) -> SparseTensor:
        if self.lead is not Lead.ROWS:
            return SparseTensor.of(self.expr, self.lead)
        _, *sizes = self.sizes()
        if self.ndim == 2:
            return SparseTensor.of_parts(self._elements, Indices(self.partition), sizes)
        lists = self.expr

        def along(axis: int) -> Expr:
            positions = call("positions", lists, axis)
            for _ in lists.dims[axis + 1 :]:
                positions = call("expand_dims", positions, -1)
            return call("flatten", call("broadcast", positions, lists), 0, -1)

        values = call("flatten", lists, 0, -1)
        indices = Indices(Partition(values), [along(axis) for axis in range(len(sizes))])
        return SparseTensor.of_parts(values, indices, sizes)

    def __fullpass_output__(self) -> tuple[Expr, bool]:
        if self.lead is not Lead.ROWS:
            raise TraceError("its axis 0 is not the batch")
        return self._elements, True
