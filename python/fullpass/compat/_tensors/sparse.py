"""`tf.SparseTensor`: a list of values in each row, and where they are."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from fullpass._errors import TraceError
from fullpass._native import Expr
from fullpass._trace import call
from fullpass.compat._registry import export
from fullpass.compat._tensors import dtypes
from fullpass.compat._tensors.base import AnyTensor, Dense, Lead, Partition, Symbolic
from fullpass.compat._tensors.conversion import convert, pack, sizes_of
from fullpass.compat._tensors.padded import Padded
from fullpass.compat._tensors.row_ids import Indices
from fullpass.compat._tensors.sizes import AtMostOne, Count, Size, Width
from fullpass.compat._tensors.tensor_shape import TensorShape


@export("tf.SparseTensor", "tf.sparse.SparseTensor")
class SparseTensor(AnyTensor):
    """A column of mostly absent values.

    Attributes:
        row_sizes: The size of each axis within the row.
        is_annotated: Whether it is written with its indices even if its rank is 2.
        declares_sizes: Whether its schema gives its sizes. TensorFlow forgets them when it gives
            a sparse tensor new values.
    """

    lead = Lead.ROWS
    is_annotated = False
    declares_sizes = True

    def __init__(self, indices: Any, values: Any, dense_shape: Any) -> None:
        if not isinstance(indices, Indices):
            raise TraceError(
                "tf.SparseTensor: the indices must be those of another sparse tensor; "
                "tf.sparse.from_dense and RaggedTensor.to_sparse make new ones"
            )
        values = convert(values)
        rows, *sizes = sizes_of(dense_shape)
        if not isinstance(values, Dense) or values.ndim != 1:
            raise TraceError(f"tf.SparseTensor: the values must be a flat list, not {values!r}")
        if not isinstance(rows, Count) or rows.of is not Lead.ROWS:
            raise TraceError("tf.SparseTensor: the first size must be that of the batch")
        if len(sizes) + 1 != indices.shape[1]:
            raise TraceError(f"tf.SparseTensor: the indices do not have {len(sizes) + 1} axes")
        self._set(indices.partition.refill(values), indices, sizes)

    def _set(self, values: Expr, indices: Indices, sizes: Sequence[Size]) -> None:
        self._elements = values
        self.indices = indices
        self.row_sizes = list(sizes)

    @classmethod
    def of_parts(cls, values: Expr, indices: Indices, sizes: Sequence[Size]) -> SparseTensor:
        """The tensor with each row's list of `values` at `indices`."""
        tensor = cls.__new__(cls)
        tensor._set(values, indices, sizes)
        return tensor

    @classmethod
    def of(cls, expr: Expr, lead: Lead | Partition = Lead.ROWS) -> SparseTensor:
        """The tensor for an optional scalar, for lists, or for values that have positions."""
        if lead is not Lead.ROWS:
            raise TraceError("only a whole column can be sparse; use a ragged tensor here")
        values = expr.without_sparse()
        if len(values.dims) > 1:
            return cls.of_lists(values, Dense(values, lead).sizes()[1:])
        if not values.dims:
            return cls.of_parts(values, Indices(Partition(values)), [AtMostOne(1)])
        values = call("as_list", values) if values.dims != ["ragged"] else values
        partition = Partition(values)
        if expr.sparse is None:
            return cls.of_parts(values, Indices(partition), [Width(partition)])
        positions, sizes = expr.sparse
        row_sizes = [
            Width(Partition(along)) if size is None else sizes_of(size)[0]
            for along, size in zip(positions, sizes, strict=True)
        ]
        return cls.of_parts(values, Indices(partition, positions), row_sizes)

    @classmethod
    def of_lists(cls, lists: Expr, sizes: Sequence[Size]) -> SparseTensor:
        """The tensor with every element of the nested `lists`, in axes of the given `sizes`."""
        flat = call("to_sparse", lists)
        assert flat.sparse is not None
        values = flat.without_sparse()
        positions = flat.sparse[0] if len(sizes) > 1 else None
        nesting = Partition(lists, len(sizes)) if positions else None
        return cls.of_parts(values, Indices(Partition(values), positions, nesting), sizes)

    def as_lists(self) -> Expr | None:
        """The values in nested lists, if they are known to leave no gaps."""
        if self.indices.nesting is not None:
            return self.indices.nesting.refill(self.values)
        return self._elements if self.indices.is_left_aligned else None

    @property
    def elements(self) -> Expr:
        return self.with_positions() if self.indices.explicit else self._elements

    def with_positions(self) -> Expr:
        """The values with their positions and sizes, even if they have no gaps."""
        sizes = [None if _is_open(size) else call("expr", size) for size in self.row_sizes]
        values = self._elements
        if self.is_optional:
            values = call("as_list", values)
            values = values.with_ids(*ids) if (ids := self._elements.ids) else values
        return values.with_sparse(self.indices.positions(), sizes)

    @property
    def is_optional(self) -> bool:
        return not self._elements.dims

    def with_elements(self, elements: Expr) -> SparseTensor:
        result = self.of_parts(elements.without_sparse(), self.indices, self.row_sizes)
        # `tf.identity` gives it the values that it had.
        result.declares_sizes = self.declares_sizes and elements.key == self._elements.key
        return result

    def sizes(self) -> list[Size]:
        return [Count(Lead.ROWS), *self.row_sizes]

    @property
    def shape(self) -> TensorShape:
        return TensorShape(size if type(size) is int else None for size in self.sizes())

    @property
    def values(self) -> Dense:
        return Dense(self._elements, self.indices.partition)

    @property
    def dense_shape(self) -> AnyTensor:
        return pack(self.sizes(), dtypes.int64)

    def with_values(self, new_values: Any) -> SparseTensor:
        return SparseTensor(self.indices, new_values, self.sizes())

    def set_shape(self, shape: Any) -> None:
        _, *sizes = self.shape.merge_with(shape)
        self.declares_sizes = True
        pairs = zip(self.row_sizes, sizes, strict=True)
        self.row_sizes = [old if new is None else new for old, new in pairs]

    def filled(self, default: Expr) -> Dense | Padded:
        """The dense tensor with the scalar `default` wherever there is no value."""
        lists = self.as_lists()
        if lists is not None:
            return Padded.of(lists, self.lead, default, dict(enumerate(self.row_sizes)))
        positions = self.indices.positions()
        if any(isinstance(size, Symbolic) for size in self.row_sizes):
            raise TraceError(
                "the width of this tensor depends on the other rows of its batch; give it a fixed "
                "one with tft.sparse_tensor_to_dense_with_shape"
            )
        checked = call("sparse", self._elements, positions, self.row_sizes)
        return Dense(call("to_dense", checked, default), self.lead)

    def __fullpass_output__(self) -> tuple[Expr, bool]:
        if self.ndim == 2 and not self.is_annotated:
            return self._elements, False
        if self.is_annotated or self.declares_sizes:
            return self.with_positions(), False
        unknown = [None] * len(self.row_sizes)
        return self.with_positions().with_sparse(self.indices.positions(), unknown), False

    __eq__ = object.__eq__
    __ne__ = object.__ne__
    __hash__ = object.__hash__

    def __bool__(self) -> bool:
        return True


def _is_open(size: Size) -> bool:
    return isinstance(size, Symbolic | AtMostOne)
