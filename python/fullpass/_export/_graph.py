"""A fitted transform's graph, as plain objects for an export to read."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta, timezone
from functools import cached_property
from typing import Any, NoReturn, TypeAlias

import numpy as np
from numpy.typing import NDArray

from fullpass import _native
from fullpass._errors import ExportError
from fullpass._fitted import FittedTransform

EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)

# The years 1 to 9999, in microseconds.
_TIMESTAMPS = (-62_135_596_800_000_000, 253_402_300_799_999_999)

#: A node's kind, its name or parameters, its inputs' positions, its value and the user's line.
NativeStep: TypeAlias = tuple[str, str, list[int], _native.Expr, str | None]


@dataclass(frozen=True)
class Type:
    """The elements and axes of one row, or of a whole constant. A ragged axis is `None`."""

    dtype: str
    dims: tuple[int | None, ...]
    nullable: bool

    @property
    def is_text(self) -> bool:
        return self.dtype in ("string", "bytes")

    @property
    def is_float(self) -> bool:
        return self.dtype in ("float32", "float64")

    @property
    def is_ragged(self) -> bool:
        return None in self.dims


@dataclass(frozen=True, eq=False)
class Node:
    """An `input`, a `constant`, or an `apply` of the primitive `name` with its `params`."""

    kind: str
    name: str
    params: dict[str, Any]
    inputs: tuple[Node, ...] = field(repr=False)
    type: Type
    origin: str | None
    _expr: _native.Expr = field(repr=False)

    @staticmethod
    def of(step: NativeStep, earlier: Sequence[Node]) -> Node:
        kind, detail, inputs, expr, origin = step
        name = detail if kind == "input" else kind
        params = json.loads(detail) if kind == "apply" else {"name": name}
        dims = tuple(size if isinstance(size, int) else None for size in expr.dims)
        operands, ty = tuple(earlier[at] for at in inputs), Type(expr.dtype, dims, expr.nullable)
        return Node(kind, params.pop("name"), params, operands, ty, origin, expr)

    @cached_property
    def value(self) -> Any:
        """A constant's plain value, in nested lists."""
        return self._expr.value

    def array(self) -> NDArray[Any]:
        """A constant's elements: flat if it is ragged, and with zero or `b""` for a null.

        Text is bytes objects, and a timestamp is microseconds since 1970.
        """
        items = elements(self.value)
        if self.type.is_text:
            spelt = [item.encode() if isinstance(item, str) else item or b"" for item in items]
            return self._shaped(np.array(spelt, object))
        if self.type.dtype == "timestamp":
            return self._shaped(np.array([microseconds(item or EPOCH) for item in items], np.int64))
        return self._shaped(np.array([0 if n is None else n for n in items], self.type.dtype))

    def nulls(self) -> NDArray[np.bool_]:
        """Which elements of `array` are null."""
        return self._shaped(np.array([item is None for item in elements(self.value)], bool))

    def _shaped(self, flat: NDArray[Any]) -> NDArray[Any]:
        sizes = [size for size in self.type.dims if size is not None]
        return flat if self.type.is_ragged else flat.reshape(sizes)

    @property
    def subject(self) -> str:
        """What a message calls this node."""
        if self.kind == "input":
            return f"input '{self.name}'"
        columns = ", ".join(f"'{column}'" for column in self._expr.columns)
        return f"{self.name} of {columns}" if 0 < len(self._expr.columns) <= 3 else self.name

    def refuse(self, reason: str) -> NoReturn:
        """Stops the export. `reason` says why this node cannot be exact, and what to do instead."""
        place = f"\n  at {self.origin}" if self.origin and self.kind != "input" else ""
        raise ExportError(f"cannot export {self.subject}: {reason}{place}")


@dataclass(frozen=True)
class Output:
    """A transformed column. `layout` and `ids` are as `fullpass.json` has them."""

    name: str
    node: Node
    layout: Any
    ids: list[int] | None


@dataclass(frozen=True)
class Graph:
    """Every node comes after its inputs."""

    nodes: list[Node]
    outputs: list[Output]

    @staticmethod
    def of(fitted: FittedTransform) -> Graph:
        steps, outputs = _native.graph(fitted._native)
        nodes: list[Node] = []
        for step in steps:
            nodes.append(Node.of(step, nodes))
        described = [(json.loads(output), nodes[at]) for output, at in outputs]
        return Graph(nodes, [Output(o["name"], n, o["layout"], o.get("ids")) for o, n in described])

    @property
    def inputs(self) -> list[Node]:
        """The raw columns, in order of name."""
        return sorted((node for node in self.nodes if node.kind == "input"), key=lambda n: n.name)


def integer_range(dtype: str) -> tuple[int, int]:
    """The least and the greatest value of a bool, an integer or a timestamp."""
    special = {"timestamp": _TIMESTAMPS, "bool": (0, 1)}
    return special.get(dtype) or (int(np.iinfo(dtype).min), int(np.iinfo(dtype).max))


def elements(value: Any) -> Iterator[Any]:
    """What nested lists hold, in order."""
    if isinstance(value, list):
        for item in value:
            yield from elements(item)
    else:
        yield value


def microseconds(time: datetime) -> int:
    """Since 1970 began in UTC, which a time with no zone is taken to be in."""
    return (time.replace(tzinfo=time.tzinfo or timezone.utc) - EPOCH) // timedelta(microseconds=1)
