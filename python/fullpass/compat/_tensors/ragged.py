"""`tf.RaggedTensor`: lists whose lengths differ from row to row."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any

from fullpass._errors import TraceError
from fullpass._native import Expr
from fullpass._trace import call
from fullpass.compat._registry import export, resolve
from fullpass.compat._tensors import dtypes
from fullpass.compat._tensors.axes import row_axis, wrap
from fullpass.compat._tensors.base import AnyTensor, Dense, Lead, Partition, Symbolic
from fullpass.compat._tensors.conversion import blank, convert, known, pack, sizes_of
from fullpass.compat._tensors.padded import Padded
from fullpass.compat._tensors.row_ids import Indices, RowNumbers, RowSplits
from fullpass.compat._tensors.sizes import AtMostOne, Count, Size, Width
from fullpass.compat._tensors.sparse import SparseTensor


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

    def _size(self, axis: int) -> Size:
        return AtMostOne(1) if self.is_optional else super()._size(axis)

    def _width(self, axis: int) -> Size:
        if self.lead is Lead.NONE:
            return super()._width(axis)
        return Width(Partition(self.partition.template, axis + 1))

    @property
    def ragged_rank(self) -> int:
        return self.partition.depth - (self.lead is not Lead.ROWS)

    def _partitions(self) -> list[Partition]:
        """How the entries of each axis after the first fall into those of the axis before."""
        last = self.partition.depth
        depths = range(last - self.ragged_rank + 1, last + 1)
        return [Partition(self.partition.template, depth) for depth in depths]

    def _flattened(self, partition: Partition) -> Any:
        depth = partition.depth
        flat = call("flatten", self.expr, 0, depth - 1) if depth > 1 else self._elements
        lead = Lead.NONE if self.lead is Lead.NONE else partition
        return Dense(flat, lead) if partition == self.partition else RaggedTensor.of(flat, lead)

    def _refilled(self, partition: Partition, values: Any) -> RaggedTensor:
        values = convert(values)
        lists = partition.refill(values)
        if partition == self.partition and isinstance(values, Dense):
            return self.with_elements(lists)
        return RaggedTensor.of(lists, self.lead)

    @property
    def values(self) -> Any:
        return self._flattened(self._partitions()[0])

    @property
    def flat_values(self) -> Dense:
        flat: Dense = self._flattened(self.partition)
        return flat

    def with_values(self, new_values: Any) -> RaggedTensor:
        return self._refilled(self._partitions()[0], new_values)

    def with_flat_values(self, new_values: Any) -> RaggedTensor:
        return self._refilled(self.partition, new_values)

    def with_row_splits_dtype(self, dtype: Any) -> RaggedTensor:
        return self

    def _levels(self) -> list[RaggedTensor]:
        """This tensor, its values, theirs, and so on while they are ragged."""
        return [self, *map(self._flattened, self._partitions()[:-1])]

    def nrows(self, out_type: Any = None, name: str | None = None) -> Any:
        return self.bounding_shape(0, out_type=out_type)

    def bounding_shape(self, axis: Any = None, name: Any = None, out_type: Any = None) -> Any:
        sizes, dtype, axes = self.sizes(), out_type or dtypes.int64, known(axis, "the axis")
        if isinstance(axes, int):
            return pack([sizes[axes]], dtype)[0]
        return pack(sizes if axes is None else [sizes[axis] for axis in axes], dtype)

    def row_lengths(self, axis: int = 1, name: str | None = None) -> AnyTensor:
        if axis == 0:
            return self.nrows()  # type: ignore[no-any-return]
        return wrap(call("lengths", self.expr, row_axis(self, axis)), self.lead)

    def nested_row_lengths(self, name: str | None = None) -> tuple[AnyTensor, ...]:
        return tuple(level.row_lengths() for level in self._levels())

    def value_rowids(self, name: str | None = None) -> Any:
        if self.lead is Lead.NONE:
            return Dense(call("repeat", call("positions", self.expr, 0), 0, self._own()), self.lead)
        return RowNumbers(self._partitions()[0], self.lead)

    def nested_value_rowids(self, name: str | None = None) -> tuple[Any, ...]:
        return tuple(level.value_rowids() for level in self._levels())

    @property
    def row_splits(self) -> Any:
        if self.lead is Lead.NONE:
            return Dense(call("concat", [[0], call("cumsum", self._own(), 0, {})], 0), self.lead)
        return RowSplits(self._partitions()[0], self.lead)

    def _own(self) -> Expr:
        """The lengths of the lists of a tensor that has no batch axis."""
        return call("lengths", self.expr, 1)

    @property
    def nested_row_splits(self) -> tuple[Any, ...]:
        return tuple(level.row_splits for level in self._levels())

    def row_starts(self, name: str | None = None) -> Any:
        return self.row_splits[:-1]

    def row_limits(self, name: str | None = None) -> Any:
        return self.row_splits[1:]

    def merge_dims(self, outer_axis: int, inner_axis: int) -> AnyTensor:
        outer, inner = outer_axis % self.ndim, inner_axis % self.ndim
        if outer == inner:
            return self
        if outer == 0 and self.lead is not Lead.NONE:
            depth = row_axis(self, inner) + 1
            partition = Partition(self.partition.template, depth)
            return wrap(call("flatten", self.expr, 0, depth - 1), partition)
        merged = call("flatten", self.expr, row_axis(self, outer), row_axis(self, inner))
        return wrap(merged, self.lead)

    def to_tensor(
        self, default_value: Any = None, name: str | None = None, shape: Any = None
    ) -> Dense | Padded:
        pad, lists = blank(self.dtype, default_value), self._elements
        hidden = int(self.lead is Lead.ROWS)
        own = self.sizes()
        widths = {axis - hidden: own[axis] for axis in range(1, self.ragged_rank + 1)}
        wanted = [] if shape is None else list(shape)
        for axis, entry in enumerate(wanted):
            (size,) = [-1] if entry is None else sizes_of([entry])
            if isinstance(size, Count) or (isinstance(size, int) and size < 0):
                continue
            within = row_axis(self, axis)
            widths[within] = size
            if not isinstance(size, Symbolic) and not self.is_optional:
                lists = call("resize", lists, within, size, pad, "truncate")
                del widths[within]
        return Padded.of(lists, self.lead, pad, widths)

    def to_sparse(self, name: str | None = None) -> SparseTensor:
        if self.lead is not Lead.ROWS:
            return SparseTensor.of(self.expr, self.lead)
        _, *sizes = self.sizes()
        if self.ndim == 2 and self.partition.template.dims in ([], ["ragged"]):
            return SparseTensor.of_parts(self._elements, Indices(self.partition), sizes)
        return SparseTensor.of_lists(self.expr, sizes)

    def to_list(self) -> Any:
        return self._known()

    @staticmethod
    def from_tensor(
        tensor: Any,
        lengths: Any = None,
        padding: Any = None,
        ragged_rank: int = 1,
        name: str | None = None,
        row_splits_dtype: Any = None,
    ) -> RaggedTensor:
        from fullpass.compat._tensors.unpadding import unpadded

        x = convert(tensor)
        return RaggedTensor.of(unpadded(x, lengths, padding, ragged_rank), x.lead)

    @staticmethod
    def from_sparse(st_input: Any, name: Any = None, row_splits_dtype: Any = None) -> RaggedTensor:
        x = convert(st_input)
        if not isinstance(x, SparseTensor) or x.ndim != 2:
            raise TraceError(f"from_sparse takes a sparse tensor of rank 2, not {x!r}")
        values = x.values.elements
        if x.indices.is_left_aligned:
            ragged = RaggedTensor.of(values)
            ragged.partition = x.indices.partition
            return ragged
        has_no_gap = call("compare", *x.indices.positions(), "equal", call("positions", values, 0))
        message = "from_sparse needs values without gaps; tft.sparse_tensor_left_align closes them"
        return RaggedTensor.of(call("require", values, has_no_gap, message))

    @staticmethod
    def from_row_lengths(
        values: Any, row_lengths: Any, name: str | None = None, validate: bool = True
    ) -> RaggedTensor:
        lengths = convert(row_lengths, hint=dtypes.int64)
        return RaggedTensor.of(convert(values).cut_into(lengths.expr), lengths.lead)

    @staticmethod
    def from_row_splits(
        values: Any, row_splits: Any, name: str | None = None, validate: bool = True
    ) -> RaggedTensor:
        splits = convert(row_splits)
        if isinstance(splits, RowSplits):
            return RaggedTensor.of(splits.partition.refill(convert(values)), splits.outer)
        return RaggedTensor.from_row_lengths(values, splits[1:] - splits[:-1])

    @staticmethod
    def from_row_starts(
        values: Any, row_starts: Any, name: str | None = None, validate: bool = True
    ) -> RaggedTensor:
        starts = convert(row_starts)
        if not isinstance(starts, RowSplits):
            count = pack(convert(values).sizes()[:1], starts.dtype)
            starts = resolve("tf.concat")([starts, count], 0)
        return RaggedTensor.from_row_splits(values, starts)

    @staticmethod
    def from_row_limits(
        values: Any, row_limits: Any, name: str | None = None, validate: bool = True
    ) -> RaggedTensor:
        limits = convert(row_limits)
        if not isinstance(limits, RowSplits):
            limits = resolve("tf.concat")([[0], limits], 0)
        return RaggedTensor.from_row_splits(values, limits)

    @staticmethod
    def from_value_rowids(
        values: Any, value_rowids: Any, nrows: Any = None, name: Any = None, validate: bool = True
    ) -> RaggedTensor:
        ids = convert(value_rowids)
        if isinstance(ids, RowNumbers) and isinstance(ids.of, Partition):
            return RaggedTensor.of(ids.of.refill(convert(values)), ids.outer)
        count = resolve("tf.reduce_max")(ids) + 1 if nrows is None else nrows
        lengths = Dense(call("bincount", ids.expr, count, None), ids.lead)
        return RaggedTensor.from_row_lengths(values, lengths)

    @staticmethod
    def from_uniform_row_length(
        values: Any,
        uniform_row_length: Any,
        nrows: Any = None,
        validate: bool = True,
        name: Any = None,
    ) -> RaggedTensor:
        x = convert(values)
        sizes = [-1 if nrows is None else nrows, uniform_row_length, *x.sizes()[1:]]
        rows = resolve("tf.reshape")(x, sizes)
        return RaggedTensor.of(rows.expr, rows.lead)

    @staticmethod
    def from_nested_row_lengths(
        flat_values: Any, nested_row_lengths: Sequence[Any], name: Any = None, validate: bool = True
    ) -> Any:
        return functools.reduce(
            RaggedTensor.from_row_lengths, nested_row_lengths[::-1], flat_values
        )

    @staticmethod
    def from_nested_row_splits(
        flat_values: Any, nested_row_splits: Sequence[Any], name: Any = None, validate: bool = True
    ) -> Any:
        return functools.reduce(RaggedTensor.from_row_splits, nested_row_splits[::-1], flat_values)

    @staticmethod
    def from_nested_value_rowids(
        flat_values: Any,
        nested_value_rowids: Sequence[Any],
        nested_nrows: Sequence[Any] | None = None,
        name: str | None = None,
        validate: bool = True,
    ) -> Any:
        counts = nested_nrows or [None] * len(nested_value_rowids)
        for ids, count in reversed(list(zip(nested_value_rowids, counts, strict=True))):
            flat_values = RaggedTensor.from_value_rowids(flat_values, ids, count)
        return flat_values

    def __fullpass_output__(self) -> tuple[Expr, bool]:
        if self.lead is not Lead.ROWS:
            raise TraceError("its axis 0 is not the batch")
        return self._elements, True
