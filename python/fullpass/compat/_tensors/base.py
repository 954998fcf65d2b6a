"""What all tensors share, and the ordinary dense one."""

from __future__ import annotations

import copy
from collections.abc import Iterator
from enum import Enum
from typing import TYPE_CHECKING, Any, NoReturn, TypeVar

from fullpass._errors import TraceError
from fullpass._native import Expr
from fullpass._trace import call
from fullpass.compat._branching import assumed_truth
from fullpass.compat._registry import export, resolve
from fullpass.compat._tensors.dtypes import DType, as_dtype
from fullpass.compat._tensors.operators import Operators
from fullpass.compat._tensors.tensor_shape import TensorShape

if TYPE_CHECKING:
    from fullpass.compat._tensors.sizes import Size

_Self = TypeVar("_Self", bound="AnyTensor")


class Lead(Enum):
    """What axis 0 of a tensor is, unless it is a `Partition`."""

    NONE = "an axis of its own"
    ROWS = "the batch"
    BAG = "the values of several columns"


class Partition:
    """How flat values fall into lists: as the first `depth` axes of `template` do.

    An optional scalar has no axes, and counts as a list of one value or none.
    """

    def __init__(self, template: Expr, depth: int = 1) -> None:
        self.template = template
        self.depth = depth

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Partition):
            return False
        return (self.template.key, self.depth) == (other.template.key, other.depth)

    def refill(self, values: AnyTensor) -> Expr:
        """`values` in these lists. Unless they came from here, each row's count is checked."""
        if values.lead == self and self.depth == 1:
            return values.elements
        return values.cut_into(self.lengths())

    def lengths(self) -> Expr:
        """The length of each innermost list."""
        lists = self.template if self.template.dims else call("as_list", self.template)
        return call("lengths", lists, self.depth - 1)

    def positions(self) -> Dense:
        """Where each flat value is in its innermost list."""
        lists = self.template if self.template.dims else call("as_list", self.template)
        return Dense(call("flatten", call("positions", lists, self.depth - 1), 0, -1), self)


class AnyTensor(Operators):
    """A dense, sparse or ragged tensor."""

    lead: Lead | Partition
    _elements: Expr

    @property
    def elements(self) -> Expr:
        """What an elementwise function or a mapper reads. An optional scalar is not a list."""
        return self._elements

    @property
    def expr(self) -> Expr:
        """The value of one row, with every axis but the batch."""
        elements = self.elements
        return call("as_list", elements) if self.is_optional else elements

    @property
    def is_optional(self) -> bool:
        """Whether it is a list of at most one value in each row, held as a nullable scalar."""
        return False

    def with_elements(self: _Self, elements: Expr) -> _Self:
        """The same tensor, holding an elementwise function of its `elements`."""
        result = copy.copy(self)
        result._elements = elements
        return result

    def with_expr(self, expr: Expr) -> AnyTensor:
        """A tensor with the same axis 0, holding a function of `expr`."""
        from fullpass.compat._tensors.axes import wrap

        return wrap(expr, self.lead)

    def cut_into(self, lengths: Expr) -> Expr:
        """Each row's share of axis 0, cut into lists of the given `lengths`."""
        if self.lead is Lead.BAG or (self.expr.is_constant and not lengths.is_constant):
            raise TraceError("these values do not belong to the rows that they are put in")
        flat = call("expand_dims", self.expr, 0) if self.lead is Lead.ROWS else self.expr
        return call("partition", flat, lengths)

    def require(self, condition: Expr, message: str) -> None:
        """Makes whatever reads this tensor from now on fail in a row where `condition` is false."""
        holds = call("reduce_all", condition, {}) if condition.dims else condition
        checked = call("require", self._elements, holds, message)
        self._elements = checked.with_ids(*ids) if (ids := self._elements.ids) else checked

    @property
    def dtype(self) -> DType:
        return as_dtype(self._elements.dtype)

    @property
    def shape(self) -> TensorShape:
        dims = [None] if self.is_optional else self._elements.dims
        sizes = [dim if isinstance(dim, int) else None for dim in dims]
        if self.lead is Lead.NONE:
            return TensorShape(sizes)
        return TensorShape([None, *sizes[self.lead is not Lead.ROWS :]])

    def sizes(self) -> list[Size]:
        """The size of each axis, as `tf.shape` has it."""
        from fullpass.compat._tensors.sizes import Count

        first = int(self.lead not in (Lead.NONE, Lead.ROWS))
        axes = range(first, len(self._elements.dims) + self.is_optional)
        within_row = [self._size(axis) for axis in axes]
        return within_row if self.lead is Lead.NONE else [Count(self.lead), *within_row]

    def _size(self, axis: int) -> Size:
        dim = self._elements.dims[axis]
        if isinstance(dim, int):
            return dim
        if dim == "fitted":
            return Dense(call("size_of_axis", self._elements, axis), Lead.NONE)
        if axis == 0 and self.lead is Lead.NONE:
            return Dense(call("lengths", self._elements, 0), Lead.NONE)
        return self._width(axis)

    def _width(self, axis: int) -> Size:
        """The size of a ragged axis of `expr`."""
        from fullpass.compat._tensors.sizes import Width

        if self.lead is not Lead.NONE:
            return Width(Partition(self._elements, axis + 1))
        lengths = Dense(call("flatten", call("lengths", self._elements, axis), 0, -1), Lead.NONE)
        longest: Tensor = resolve("tf.maximum")(resolve("tf.reduce_max")(lengths), 0)
        return longest

    def get_shape(self) -> TensorShape:
        return self.shape

    @property
    def ndim(self) -> int:
        return len(self.shape)

    def __fullpass_expr__(self) -> Expr:
        return self.elements

    def __getitem__(self, key: object) -> Any:
        from fullpass.compat._tf.indexing import subscript

        return subscript(self, key)

    def __len__(self) -> int:
        size = self.shape[0] if self.ndim else None
        if size is None:
            raise TraceError(
                f"{self!r} has no length while tracing; use tf.shape for its size, "
                "and tf.map_fn in place of a loop over rows"
            )
        return int(size)

    def __iter__(self) -> Iterator[Any]:
        return iter([self[position] for position in range(len(self))])

    def __bool__(self) -> bool:
        is_known = self.lead is Lead.NONE and self.elements.is_known
        assumed = None if is_known else assumed_truth(self)
        return bool(self._known()) if assumed is None else assumed

    def _known(self) -> Any:
        if self.lead is not Lead.NONE or not self.elements.is_known:
            raise TraceError(
                "a tensor has no value while the function is traced; use tf.where in place of "
                "`if`, and &, | and ~ in place of `and`, `or` and `not`"
            )
        return self.elements.value

    def __repr__(self) -> str:
        kind = "Tensor" if isinstance(self, Tensor) else type(self).__name__
        return f"<tf.{kind} shape={self.shape} dtype={self.dtype.name}>"


@export("tf.Tensor")
class Tensor(AnyTensor):
    """A tensor that is neither sparse nor ragged."""

    def set_shape(self, shape: Any) -> None:
        checked = resolve("tf.ensure_shape")(self, shape)
        if checked.shape != self.shape:
            self.__class__, self.__dict__ = checked.__class__, checked.__dict__

    def numpy(self) -> Any:
        import numpy as np

        array = np.array(self._known(), self.dtype.as_numpy_dtype)
        if array.dtype == object:
            return np.frompyfunc(lambda s: s.encode() if isinstance(s, str) else s, 1, 1)(array)
        return array[()]

    def __index__(self) -> int:
        return int(self._known().__index__())

    def __int__(self) -> int:
        return int(self._known())

    def __float__(self) -> float:
        return float(self._known())

    def __fullpass_output__(self) -> tuple[Expr, bool]:
        from fullpass.compat._tensors.axes import as_rows

        if self.lead is Lead.NONE and self.expr.dims:
            raise TraceError("its axis 0 is not the batch; tf.tile or tf.fill repeats a constant")
        return as_rows(self).expr, False


class Dense(Tensor):
    """A column, a constant, one row, or the flat values of a column."""

    def __init__(self, expr: Expr, lead: Lead | Partition) -> None:
        is_repeated = lead is not Lead.NONE and expr.is_constant
        self._elements = call("per_row", expr) if is_repeated else expr
        self.lead = lead

    @property
    def is_optional(self) -> bool:
        return isinstance(self.lead, Partition) and not self._elements.dims

    @property
    def ndim(self) -> int:
        # Every operator asks, and building the shape would be most of its cost.
        return len(self._elements.dims) + (self.lead is Lead.ROWS or self.is_optional)

    def with_expr(self, expr: Expr) -> Dense:
        if self.is_optional:
            return Dense(expr, Partition(self.expr))
        return Dense(expr, self.lead)


class Symbolic(Tensor):
    """A tensor whose value depends on how the rows are batched, and which is never computed."""

    lead = Lead.NONE

    #: Why it cannot be used as a value, and what to do.
    refusal: str

    def __init__(self, dtype: DType) -> None:
        self._dtype = dtype

    @property
    def elements(self) -> NoReturn:
        raise TraceError(self.refusal)

    @property
    def dtype(self) -> DType:
        return self._dtype

    @property
    def shape(self) -> TensorShape:
        return TensorShape([])

    def sizes(self) -> list[Size]:
        return [size or 0 for size in self.shape]

    def cast(self: _Self, dtype: DType) -> _Self:
        """The same symbol in another dtype."""
        result: Any = copy.copy(self)
        result._dtype = dtype
        return result  # type: ignore[no-any-return]
