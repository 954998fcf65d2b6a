"""What a rule is given: one node, its inputs, and a way to fail on a bad value."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import tensorflow as tf

from fullpass._export._graph import Node
from fullpass._export._rules import Rules
from fullpass._export._saved_model.column import Axis, Column, Shape, Tensor
from fullpass._export._saved_model.tables import Tables
from fullpass._export._saved_model.vectors import either, replaced, unless

RULES = Rules("saved-model")

UNEQUAL_LENGTHS = "lists that belong together have different lengths"


@dataclass(frozen=True)
class Step:
    node: Node
    input: Callable[[int], Column]
    column_of: Callable[[Node], Column]
    tables: Tables

    @property
    def params(self) -> dict[str, Any]:
        return self.node.params

    @cached_property
    def inputs(self) -> list[Column]:
        """Every input. A rule that reads a large constant by itself asks for the others singly."""
        return [self.input(at) for at in range(len(self.node.inputs))]

    def guard(self, vector: Tensor, is_bad: Tensor, problem: str) -> Tensor:
        """`vector`, which cannot be computed if any of `is_bad` is true.

        tf.Transform makes up values for an input that is left out, such as a label, and counts on
        TensorFlow to skip what only that input feeds. An `Assert` would run regardless. So the
        failure is that of a stateless op, which quotes the text that it cannot read as a number.
        """
        if is_bad is None:
            return vector
        node = self.node
        place = node.subject + (
            f" at {node.origin}" if node.kind == "apply" and node.origin else ""
        )
        start = tf.where(tf.reduce_any(is_bad), [f"fullpass: {place}: {problem}"], ["0"])
        return tf.slice(vector, tf.strings.to_number(start, tf.int32), [-1])

    def aligned(self, xs: Sequence[Column], depth: int) -> Column:
        """The first of `xs`, once all have equally long lists along the axes above `depth`."""
        pairs = (pair for x in xs[1:] for pair in zip(xs[0].axes[:depth], x.axes, strict=False))
        differs = either(*(mismatch(*pair) for pair in pairs))
        return xs[0].with_values(self.guard(xs[0].values, differs, UNEQUAL_LENGTHS))


def mismatch(a: Axis, b: Axis) -> Tensor:
    """Whether any lists differ in length, or `None` if none can."""
    if a is b or (a.size is not None and a.size == b.size):
        return None
    return ~tf.reduce_all(tf.raw_ops.Equal(x=a.splits, y=b.splits, incompatible_shape_error=False))


class Elementwise:
    """The inputs of a step that works element by element.

    Each of `values` has the output's number of elements, or is a single constant, which TensorFlow
    broadcasts. The result is null wherever an input is.
    """

    def __init__(self, step: Step, inputs: Sequence[Column] | None = None) -> None:
        inputs = list(inputs or step.inputs)
        shaped = [at for at, x in enumerate(inputs) if x.shape.rank or not x.is_shared] or [0]
        first = inputs[shaped[0]]
        inputs[shaped[0]] = step.aligned([inputs[at] for at in shaped], first.shape.rank)
        self.step, self.inputs = step, inputs
        self.shape: Shape = first.shape
        self.values = [x.values for x in inputs]
        self.nulls = self.spread(either(*(x.nulls for x in inputs)))

    def spread(self, vector: Tensor) -> Tensor:
        """`vector` with the output's number of elements, even if it is a single constant."""
        if vector is None or vector.shape[0] != 1:
            return vector
        return tf.broadcast_to(vector, [self.shape.count()])

    def safe(self, vector: Tensor, harmless: object) -> Tensor:
        """`vector` for an op that can fail, which the placeholder of a null must not make it do."""
        return replaced(vector, self.nulls, harmless)

    def guard(self, vector: Tensor, is_bad: Tensor, problem: str) -> Tensor:
        """`Step.guard`, for the elements that are not null."""
        return self.step.guard(self.spread(vector), unless(is_bad, self.nulls), problem)

    def result(self, values: Tensor) -> Column:
        return Column(values, self.shape, self.nulls)
