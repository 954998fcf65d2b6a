"""`tf.TensorShape`: what is known of a shape while tracing."""

from __future__ import annotations

import math
import operator
from collections.abc import Iterator
from typing import Any

from fullpass._errors import TraceError
from fullpass.compat._registry import export


@export("tf.TensorShape")
class TensorShape:
    """A size or `None` for each axis, or just `None` if even the rank is unknown."""

    def __init__(self, dims: Any) -> None:
        if isinstance(dims, TensorShape):
            dims = dims._sizes
        elif isinstance(dims, int):
            dims = [dims]
        self._sizes: tuple[int | None, ...] | None = None
        if dims is not None:
            self._sizes = tuple(None if size is None else operator.index(size) for size in dims)

    @property
    def rank(self) -> int | None:
        return None if self._sizes is None else len(self._sizes)

    ndims = rank

    @property
    def dims(self) -> list[Dimension] | None:
        return None if self._sizes is None else [Dimension(size) for size in self._sizes]

    def as_list(self) -> list[int | None]:
        if self._sizes is None:
            raise TraceError("this shape has an unknown rank")
        return list(self._sizes)

    def is_fully_defined(self) -> bool:
        return self._sizes is not None and None not in self._sizes

    def num_elements(self) -> int | None:
        return math.prod(size or 0 for size in self) if self.is_fully_defined() else None

    def concatenate(self, other: Any) -> TensorShape:
        mine, theirs = self._sizes, TensorShape(other)._sizes
        return TensorShape(None if mine is None or theirs is None else mine + theirs)

    def is_compatible_with(self, other: Any) -> bool:
        mine, theirs = self._sizes, TensorShape(other)._sizes
        if mine is None or theirs is None:
            return True
        pairs = zip(mine, theirs, strict=False)
        return len(mine) == len(theirs) and all(a == b or None in (a, b) for a, b in pairs)

    def assert_is_compatible_with(self, other: Any) -> None:
        if not self.is_compatible_with(other):
            raise TraceError(f"the shapes {self} and {TensorShape(other)} are incompatible")

    def merge_with(self, other: Any) -> TensorShape:
        self.assert_is_compatible_with(other)
        other = TensorShape(other)
        if not self or not other:
            return self or other
        return TensorShape(b if a is None else a for a, b in zip(self, other, strict=True))

    def with_rank(self, rank: int) -> TensorShape:
        return self.merge_with([None] * rank)

    def assert_has_rank(self, rank: int) -> None:
        self.with_rank(rank)

    def __add__(self, other: Any) -> TensorShape:
        return self.concatenate(other)

    def __radd__(self, other: Any) -> TensorShape:
        return TensorShape(other).concatenate(self)

    def __getitem__(self, key: int | slice) -> Any:
        if isinstance(key, slice):
            return TensorShape(self._sizes and self._sizes[key])
        return None if self._sizes is None else self._sizes[key]

    def __iter__(self) -> Iterator[int | None]:
        return iter(self.as_list())

    def __len__(self) -> int:
        return len(self.as_list())

    def __bool__(self) -> bool:
        return self._sizes is not None

    def __eq__(self, other: object) -> bool:
        is_shape = other is None or isinstance(other, TensorShape | list | tuple | int)
        return is_shape and self._sizes == TensorShape(other)._sizes

    def __hash__(self) -> int:
        return hash(self._sizes)

    def __repr__(self) -> str:
        return f"TensorShape({self.as_list() if self else None})"

    def __str__(self) -> str:
        return str(self._sizes) if self else "<unknown>"


@export(v1=["tf.Dimension"])
class Dimension:
    """One entry of `TensorShape.dims`."""

    def __init__(self, value: int | None) -> None:
        self.value = value

    def __index__(self) -> int:
        if self.value is None:
            raise TraceError("this size is not known while tracing")
        return self.value

    def __eq__(self, other: object) -> bool:
        return self.value == getattr(other, "value", other)

    def __repr__(self) -> str:
        return f"Dimension({self.value})"


@export("tf.compat.dimension_value", v1=["tf.dimension_value"])
def dimension_value(dimension: Dimension | int | None) -> int | None:
    return dimension.value if isinstance(dimension, Dimension) else dimension
