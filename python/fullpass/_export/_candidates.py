"""Values worth trying for each input: ordinary ones, and the fitted constants that it meets."""

from __future__ import annotations

import math
from datetime import datetime, timedelta, timezone
from random import Random
from typing import Any

import numpy as np

from fullpass._export._graph import Graph, Node, Type, elements
from fullpass._trace import call

_NUMBERS = [1, 2, 0, 3, 7, 12, 100, -1, -5, 1234, 0.5, 0.25, 2.5, -0.75, 19.99]
_TEXTS = ["1", "a", "12", "-3.5", "", "unseen", "The cat, the hat", " a  b ", "Ünï 東京", "YQ"]
_TIMES = [
    datetime(2024, 2, 29, 13, 45, 7, 250_000, timezone.utc),
    datetime(2021, 1, 3, tzinfo=timezone.utc),
    datetime(1969, 12, 31, 23, 59, 59, tzinfo=timezone.utc),
    datetime(2023, 7, 14, 4, 30, tzinfo=timezone.utc),
]

# Of a long constant, such as a vocabulary, this many elements are tried.
_SAMPLED = 16


def candidates(graph: Graph, random: Random) -> dict[str, list[Any]]:
    """For each input, some elements of its dtype. The first are the likeliest to be accepted."""
    sources: dict[Node, frozenset[str]] = {}
    met: dict[str, list[Any]] = {node.name: [] for node in graph.inputs}
    for node in graph.nodes:
        own = frozenset([node.name] if node.kind == "input" else [])
        sources[node] = own.union(*(sources[operand] for operand in node.inputs))
        if constants := _constants_of(node, random):
            for name in sources[node]:
                met[name] += constants
    return {node.name: _of_type(node.type, met[node.name]) for node in graph.inputs}


def _constants_of(node: Node, random: Random) -> list[Any]:
    found = []
    for operand in node.inputs:
        if operand.kind == "constant":
            items = list(elements(operand.value))
            found += items[:1] + random.sample(items, min(len(items), _SAMPLED)) + items[-1:]
    if node.name == "parse_datetime":
        spelling = node.params["options"]["format"] or "%Y-%m-%dT%H:%M:%S"
        # The system's own strftime knows fewer directives, and on Windows refuses the rest.
        found += [call("format_datetime", t.isoformat(), spelling, None).value for t in _TIMES]
    return found


def _of_type(ty: Type, met: list[Any]) -> list[Any]:
    if ty.dtype == "bool":
        return [True, False]
    if ty.dtype == "timestamp":
        times = [time for time in met if isinstance(time, datetime) and time.year > 1]
        return _TIMES + times + [time - timedelta(microseconds=1) for time in times]
    if ty.is_text:
        tokens = [
            t.encode() if isinstance(t, str) else t for t in met if isinstance(t, str | bytes)
        ]
        texts = [text.encode() for text in _TEXTS] + tokens + [b" ".join(tokens[:5])]
        return texts if ty.dtype == "bytes" else [text.decode(errors="ignore") for text in texts]
    numbers = _NUMBERS + [n for n in met if isinstance(n, int | float) and math.isfinite(n)]
    if ty.is_float:
        largest = float(np.finfo(ty.dtype).max)
        return [float(np.array(n, ty.dtype)) for n in numbers if abs(n) <= largest]
    held = np.iinfo(ty.dtype)
    return [n for near in numbers for n in (int(near), int(near) - 1) if held.min <= n <= held.max]
