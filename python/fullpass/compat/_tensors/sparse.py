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
from fullpass.compat._tensors.sizes import Count, Size, Width
from fullpass.compat._tensors.tensor_shape import TensorShape

_ROW_NUMBERS = (
    "a row's number within its batch depends on how the data is batched; it can only say which "
    "row a value belongs to"
)


class RowNumbers(Symbolic):
    """For each entry along an axis 0 that is `of` something, the number of its row."""

    refusal = _ROW_NUMBERS

    def __init__(self, of: Lead | Partition) -> None:
        super().__init__(dtypes.int64)
        self.of = of

    @property
    def shape(self) -> TensorShape:
        return TensorShape([None])

    def sizes(self) -> list[Size]:
        return [Count(self.of)]


class Indices(Symbolic):
    """The row of each value of `partition`, and its position along each axis of that row.

    Without `explicit` positions there is one such axis, and the values have no gaps.
    """

    refusal = _ROW_NUMBERS

    def __init__(self, partition: Partition, explicit: Sequence[Expr] | None = None) -> None:
        super().__init__(dtypes.int64)
        self.partition = partition
        self.explicit = explicit

    def positions(self) -> Sequence[Expr]:
        """For each axis within the row, a list of positions."""
        return self.explicit or [call("positions", call("as_list", self.partition.template), 0)]

    def is_same(self, other: Indices) -> bool:
        """Whether the two are known to be equal."""
        keys = [[expr.key for expr in x.explicit or ()] for x in (self, other)]
        return self.partition == other.partition and keys[0] == keys[1]

    @property
    def shape(self) -> TensorShape:
        return TensorShape([None, 1 + len(self.explicit or [None])])

    def sizes(self) -> list[Size]:
        return [Count(self.partition), self.shape[1]]


@export("tf.SparseTensor", "tf.sparse.SparseTensor")
class SparseTensor(AnyTensor):
    """A column of mostly absent values.

    Attributes:
        row_sizes: The size of each axis within the row.
        is_annotated: Whether it is written with its indices even if its rank is 2.
    """

    lead = Lead.ROWS
    is_annotated = False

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
            from fullpass.compat._tensors.ragged import RaggedTensor

            return RaggedTensor.of(values, lead).to_sparse()
        if not values.dims:
            return cls.of_parts(values, Indices(Partition(values)), [1])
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

    @property
    def elements(self) -> Expr:
        return self._elements if self.indices.explicit is None else self.with_positions()

    def with_positions(self) -> Expr:
        """The values with their positions and sizes, even if they have no gaps."""
        sizes = [None if isinstance(s, Width) else call("expr", s) for s in self.row_sizes]
        values = self._elements
        if self.is_optional:
            values = call("as_list", values)
            values = values.with_ids(*ids) if (ids := self._elements.ids) else values
        return values.with_sparse(self.indices.positions(), sizes)

    @property
    def is_optional(self) -> bool:
        return not self._elements.dims

    def with_elements(self, elements: Expr) -> SparseTensor:
        return self.of_parts(elements.without_sparse(), self.indices, self.row_sizes)

    def sizes(self) -> list[Size]:
        return [Count(Lead.ROWS), *self.row_sizes]

    @property
    def shape(self) -> TensorShape:
        return TensorShape(size if isinstance(size, int) else None for size in self.sizes())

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
        pairs = zip(self.row_sizes, sizes, strict=True)
        self.row_sizes = [old if new is None else new for old, new in pairs]

    def filled(self, default: Expr) -> Dense | Padded:
        """The dense tensor with the scalar `default` wherever there is no value."""
        if self.indices.explicit is not None:
            return Dense(call("to_dense", self.with_positions(), default), self.lead)
        (size,) = self.row_sizes
        if self.is_optional and isinstance(size, int) and size == 1:
            filled = call("fill_missing", self._elements, default)
            return Dense(call("expand_dims", filled, 0), self.lead)
        return Padded.of(self.expr, self.lead, default, {0: size})

    def __fullpass_output__(self) -> tuple[Expr, bool]:
        is_plain = self.ndim == 2 and not self.is_annotated
        return self._elements if is_plain else self.with_positions(), False

    __eq__ = object.__eq__
    __ne__ = object.__ne__
    __hash__ = object.__hash__

    def __bool__(self) -> bool:
        return True
