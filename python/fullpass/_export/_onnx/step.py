"""What a rule is given: one node, with its inputs already lowered."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NoReturn

from fullpass._export._graph import Node, integer_range
from fullpass._export._onnx.tensor import Tensor, either, unless
from fullpass._export._onnx.value import Value
from fullpass._export._rules import Rules

RULES = Rules("onnx")

NESTED_LISTS = (
    "ONNX tensors are dense, so all of a row's lists must be equally long; give the inner ones "
    "one length with resize"
)


def outside(dtype: str, x: Tensor) -> Tensor:
    """Where integers are beyond what a bool, an integer or a timestamp of `dtype` holds."""
    lowest, highest = integer_range(dtype)
    return (x < lowest) | (x > highest)


@dataclass(frozen=True)
class Step:
    """A rule takes this and then each of `inputs`, and gives a `Value`.

    Attributes:
        earlier: What each node before this one was lowered to.
        batch: The number of rows, as a list of one.
        threshold: A later node whose result can jump when this one's last digit changes.
    """

    node: Node
    earlier: Mapping[Node, Value]
    batch: Tensor
    threshold: Node | None

    @property
    def inputs(self) -> list[Value]:
        return [self.earlier[operand] for operand in self.node.inputs]

    @property
    def params(self) -> dict[str, Any]:
        return self.node.params

    @property
    def dtype(self) -> str:
        return self.node.type.dtype

    @property
    def dims(self) -> tuple[int | None, ...]:
        return self.node.type.dims

    def constant(self, position: int) -> Any:
        """The plain value of an input, or `None` if it differs from row to row."""
        operand = self.node.inputs[position]
        return operand.value if operand.kind == "constant" else None

    def refuse(self, reason: str) -> NoReturn:
        self.node.refuse(reason)

    def allow_rounding(self, function: str) -> None:
        """Called for a result whose last digit may differ from the engine's."""
        if self.threshold is not None:
            later = self.threshold.params.get("function", self.threshold.name)
            self.refuse(
                f"the last digit of {function} may differ in ONNX, which would change the {later} "
                f"that follows for a value on an edge; apply that to the value before {function}, "
                "or leave it to the model"
            )

    def check(self, x: Tensor, fails: Tensor, problem: str, skipped: Tensor | None) -> Tensor:
        """`x`, in a model that stops where the engine would. What is `skipped` never fails."""
        place = f" at {self.node.origin.splitlines()[0]}" if self.node.origin else ""
        fails = fails if skipped is None else fails & ~skipped
        return unless(fails, f"{self.node.subject}{place}: {problem}", x)

    def same_lengths(self, *candidates: Tensor | None) -> Tensor | None:
        """The lengths of lists that belong together."""
        distinct = list(dict.fromkeys(x for x in candidates if x is not None))
        if not distinct:
            return None
        first, differ = distinct[0], either(*(~x.equals(distinct[0]) for x in distinct[1:]))
        problem = "lists that belong together have different lengths"
        return first if differ is None else self.check(first, differ, problem, None)

    # The rest is for operators that work element by element. Each of their inputs has the
    # result's shape, or is a single constant.

    @cached_property
    def lengths(self) -> Tensor | None:
        return self.same_lengths(*(x.lengths for x in self.inputs))

    @cached_property
    def nulls(self) -> Tensor | None:
        """Where any input is null."""
        return either(*(x.nulls for x in self.inputs))

    def check_each(self, x: Tensor, fails: Tensor, problem: str) -> Tensor:
        """`check`, skipping nulls and padding."""
        return self.check(x, fails, problem, self.each(x).gaps)

    def each(self, data: Tensor) -> Value:
        """The result, null where any input is."""
        return self.each_with(data, self.nulls)

    def each_with(self, data: Tensor, nulls: Tensor | None) -> Value:
        constants = (x for x in self.node.inputs if x.kind == "constant")
        if nulls is not None and any(x.type.nullable for x in constants):
            nulls = nulls.expand(data.shape())
        return Value(data, self.dims, nulls, self.lengths)
