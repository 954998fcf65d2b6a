"""Comparing the result of a function such as `log` with fitted edges, exactly.

Another library's `log` differs from the engine's in the last digit, and an edge is the logarithm of
a value in the data, so rows would change buckets. But a rising function keeps order. So the engine
is asked which argument is the first to reach each edge, and the export compares arguments.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fullpass._export._graph import Node
from fullpass._trace import call

Floats = NDArray[Any]

_RISING = {"log", "log1p", "log2", "log10", "exp", "expm1", "sinh", "tanh", "asinh", "atan", "erf"}
_RISING |= {"sigmoid", "softplus"}
_ARITHMETIC: dict[str, Callable[[Floats, Floats], Floats]] = {
    "add": np.add,
    "subtract": np.subtract,
    "difference": np.subtract,
    "multiply": np.multiply,
    "divide": np.divide,
    "minimum": np.minimum,
    "maximum": np.maximum,
}


@dataclass(frozen=True)
class Chain:
    """Steps that keep order, of which the first is one that the format rounds otherwise."""

    steps: list[Node]

    @staticmethod
    def before(threshold: Node, rounds: Callable[[Node], bool]) -> Chain | None:
        """What leads to a bucket or to a comparison with a constant, if it is such a chain."""
        is_order = threshold.params.get("relation", "").startswith(("less", "greater"))
        is_order = is_order and _is_number(threshold.inputs[1])
        if threshold.kind != "apply" or not (is_order or threshold.name == "bucket"):
            return None
        steps, node = [], threshold.inputs[0]
        while source := _rises_with(node):
            steps.append(node)
            node = source
        while steps and not rounds(steps[-1]):
            steps.pop()
        return Chain(steps[::-1]) if steps else None

    @property
    def argument(self) -> Node:
        return self.steps[0].inputs[0]

    def first_to(self, reach: Callable[[Floats, Floats], Floats], edges: Floats) -> Floats:
        """The least argument whose result can `reach` each edge, or NaN if none can."""
        dtype = np.dtype(self.argument.type.dtype)
        integers = np.dtype(f"i{dtype.itemsize}")

        def numbered(ranks: NDArray[Any]) -> Floats:
            """The bits of a positive float count the floats below it."""
            return np.where(ranks < 0, -np.abs(ranks).view(dtype), ranks.view(dtype))

        # One past infinity is a NaN.
        past = np.array(np.inf, dtype).view(integers) + integers.type(1)
        low, high = np.full(edges.shape, 1 - past, integers), np.full(edges.shape, past, integers)
        while (low < high).any():
            middle = (low >> 1) + (high >> 1) + (low & high & 1)
            reached = reach(self._result(numbered(middle)), edges) | (low == high)
            low, high = np.where(reached, low, middle + 1), np.where(reached, middle, high)
        return np.where(low == past, dtype.type(np.nan), numbered(np.minimum(low, past - 1)))

    def _result(self, x: Floats) -> Floats:
        for node in self.steps:
            function = node.params.get("function", "")
            with np.errstate(all="ignore"):
                if node.name == "float_function":
                    constant = call("constant", x.tolist(), node.type.dtype)
                    x = np.array(call("float_function", constant, function).value)
                elif node.name == "arithmetic":
                    number = next(operand for operand in node.inputs if _is_number(operand))
                    x = _ARITHMETIC[function](x, number.array())
                x = x.astype(node.type.dtype)
        return x


def _is_number(node: Node) -> bool:
    return node.kind == "constant" and isinstance(node.value, float) and np.isfinite(node.value)


def _rises_with(node: Node) -> Node | None:
    """The one float that `node` varies with, if it never falls as that rises."""
    varying, function = [x for x in node.inputs if not _is_number(x)], node.params.get("function")
    if node.kind != "apply" or len(varying) != 1 or not varying[0].type.is_float:
        return None
    is_first = varying[0] is node.inputs[0]
    if node.name == "arithmetic" and function in _ARITHMETIC:
        number = node.inputs[1 if is_first else 0].value
        rises = is_first or function not in ("subtract", "difference", "divide")
        rises = rises and (number > 0 or function not in ("multiply", "divide"))
    else:
        rises = is_first and (node.name in ("cast", "fill_missing") or function in _RISING)
    return varying[0] if rises and node.type.is_float else None
