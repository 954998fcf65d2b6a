"""The tensors that say which row each value belongs to, by its place in the batch."""

from __future__ import annotations

from collections.abc import Sequence

from fullpass._errors import TraceError
from fullpass._native import Expr
from fullpass._trace import call
from fullpass.compat._tensors import dtypes
from fullpass.compat._tensors.base import Dense, Lead, Partition, Symbolic
from fullpass.compat._tensors.sizes import Count, Size
from fullpass.compat._tensors.tensor_shape import TensorShape

_REFUSAL = (
    "a row's place in its batch depends on how the data is batched, and can only be used to put "
    "values back in their rows"
)


class RowNumbers(Symbolic):
    """For each entry of an axis 0 that is `of` something, its row along the `outer` axis 0."""

    refusal = _REFUSAL

    def __init__(self, of: Lead | Partition, outer: Lead | Partition = Lead.ROWS) -> None:
        super().__init__(dtypes.int64)
        self.of = of
        self.outer = outer

    @property
    def shape(self) -> TensorShape:
        return TensorShape([None])

    def sizes(self) -> list[Size]:
        return [Count(self.of)]


class RowSplits(Symbolic):
    """Where the lists of `partition`, one for each entry of the `outer` axis 0, start and end.

    Attributes:
        part: `[:-1]` for only the starts, and `[1:]` for only the ends.
    """

    refusal = _REFUSAL

    STARTS, LIMITS = slice(None, -1), slice(1, None)

    def __init__(
        self, partition: Partition, outer: Lead | Partition, part: slice | None = None
    ) -> None:
        super().__init__(dtypes.int64)
        self.partition = partition
        self.outer = outer
        self.part = part

    def minus(self, other: RowSplits) -> Dense | None:
        """The lengths of the lists, if this has their ends and `other` their starts."""
        if (self.partition, self.part, other.part) != (other.partition, self.LIMITS, self.STARTS):
            return None
        lengths = call("cast_with", self.partition.lengths(), self.dtype.name, "wrap")
        return Dense(call("flatten", lengths, 0, -1) if lengths.dims else lengths, self.outer)

    @property
    def shape(self) -> TensorShape:
        return TensorShape([None])

    def sizes(self) -> list[Size]:
        return [Count(self.outer)] if self.part else self.elements


class Indices(Symbolic):
    """The row of each value of `partition`, and its position along each axis of that row.

    Without `explicit` positions there is one such axis, and the values have no gaps. With a
    `nesting`, the positions are known to be those of the elements of its lists.
    """

    refusal = _REFUSAL

    def __init__(
        self,
        partition: Partition,
        explicit: Sequence[Expr] | None = None,
        nesting: Partition | None = None,
    ) -> None:
        super().__init__(dtypes.int64)
        self.partition = partition
        self.explicit = explicit
        self.nesting = nesting

    @property
    def is_left_aligned(self) -> bool:
        """Whether each row is known to be one list without gaps."""
        return self.explicit is None

    def positions(self) -> Sequence[Expr]:
        """For each axis within the row, a list of positions."""
        return self.explicit or [self.partition.positions().expr]

    def is_same(self, other: Indices) -> bool:
        """Whether the two are known to be equal."""
        keys = [[expr.key for expr in x.explicit or ()] for x in (self, other)]
        return (type(self), self.partition, keys[0]) == (type(other), other.partition, keys[1])

    @property
    def shape(self) -> TensorShape:
        return TensorShape([None, 1 + len(self.explicit or [None])])

    def sizes(self) -> list[Size]:
        return [Count(self.partition), self.shape[1]]


class UnplacedIndices(Indices):
    """Those of lists joined at their batch's widths: the order is known, but not the gaps."""

    @property
    def is_left_aligned(self) -> bool:
        return False

    def positions(self) -> Sequence[Expr]:
        raise TraceError(
            "the gaps that tf.sparse.concat leaves depend on the other rows of a batch; close them "
            "with tft.sparse_tensor_left_align, or give its inputs a fixed width"
        )
