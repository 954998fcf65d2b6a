"""The check that an export makes of itself: made-up rows, and the engine's answers to them."""

from __future__ import annotations

import math
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any

from fullpass._errors import DataError, DataWarning, ExportError
from fullpass._export._candidates import candidates
from fullpass._export._graph import Graph, Node, Type
from fullpass._fitted import FittedTransform

_ROWS = 64
_TRIES_FOR_A_ROW = 24
_SHARE_MISSING = 0.1

# Another library's log or sum may differ from ours in the last bits.
_TOLERANCE = {"float32": 1e-5, "float64": 1e-9}

Row = dict[str, Any]
Adapter = Callable[[Node, Any], Any]


def _unchanged(_node: Node, value: Any) -> Any:
    return value


@dataclass(frozen=True)
class Probes:
    """Rows that the engine accepts, and what it gives for each."""

    graph: Graph
    rows: list[Row]
    expected: list[Row]

    @staticmethod
    def of(fitted: FittedTransform, graph: Graph, adapt: Adapter = _unchanged) -> Probes:
        """`adapt` replaces an input's value that the format has no way to tell from another."""
        random, inputs = Random(0), {node.name: node for node in graph.inputs}
        pools = candidates(graph, random)

        def draw(name: str) -> Any:
            return adapt(inputs[name], _value(inputs[name].type, pools[name], random))

        probes = Probes(graph, [], [])
        for _ in range(_ROWS):
            row = {name: draw(name) for name in inputs}
            for attempt in range(_TRIES_FOR_A_ROW):
                try:
                    probes.expected.append(fitted.transform_row(row))
                except DataError as error:
                    # Some inputs take few values, so the last accepted row is a guide.
                    for name in [error.column] if error.column in inputs else inputs:
                        is_guided = probes.rows and random.randrange(_TRIES_FOR_A_ROW) < attempt
                        row[name] = probes.rows[-1][name] if is_guided else draw(name)
                else:
                    probes.rows.append(row)
                    break
        if not probes.rows:
            message = "the export is unchecked: the transform accepts none of the made-up rows"
            warnings.warn(message, DataWarning, stacklevel=2)
        return probes

    def check(self, found: Mapping[str, Sequence[Any]], adapt: Adapter = _unchanged) -> None:
        """Compares each output's plain values, one for each row, with the engine's.

        `adapt` turns the engine's value into the format's spelling of it, such as NaN for a null.
        """
        for output in self.graph.outputs:
            node, given = output.node, found[output.name]
            for row, answers, value in zip(self.rows, self.expected, given, strict=True):
                expected = adapt(node, answers[output.name])
                if not agree(value, expected, _TOLERANCE.get(node.type.dtype, 0)):
                    shown = {name: row[name] for name in node._expr.columns}
                    raise ExportError(
                        f"the export was not written: for {shown}, its output '{output.name}' "
                        f"is {value!r} where the transform gives {expected!r}"
                    )


def _value(ty: Type, pool: list[Any], random: Random) -> Any:
    def nested(dims: Sequence[int | None]) -> Any:
        if not dims:
            return random.choice(pool)
        size = random.choice([0, 1, 1, 2, 3]) if dims[0] is None else dims[0]
        return [nested(dims[1:]) for _ in range(size)]

    return None if ty.nullable and random.random() < _SHARE_MISSING else nested(ty.dims)


def agree(found: Any, expected: Any, tolerance: float) -> bool:
    """Whether two plain values are equal, with floats within `tolerance` and text as bytes."""
    if isinstance(found, list) and isinstance(expected, list):
        pairs = zip(found, expected, strict=False)
        return len(found) == len(expected) and all(agree(*pair, tolerance) for pair in pairs)
    if isinstance(found, float) and isinstance(expected, float):
        both_nan = math.isnan(found) and math.isnan(expected)
        return both_nan or math.isclose(found, expected, rel_tol=tolerance, abs_tol=tolerance)
    spelt = [text.encode() if isinstance(text, str) else text for text in (found, expected)]
    return bool(spelt[0] == spelt[1])
