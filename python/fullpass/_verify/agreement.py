"""How far one feature agrees, and the words for it."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from fullpass._export._graph import elements
from fullpass._export._probes import agree

_EXAMPLES = 3
_LONGEST_VALUE = 200


@dataclass
class Agreement:
    """`problem` is a difference between the two schemas, which no row shows."""

    name: str
    problem: str | None = None
    rows: int = 0
    differing: int = 0
    largest_gap: float = 0.0
    examples: list[str] = field(default_factory=list)

    @property
    def agrees(self) -> bool:
        return self.problem is None and not self.differing

    def add(self, raw: Mapping[str, Any], theirs: Any, ours: Any, tolerance: float) -> None:
        """Takes in the next row, whose `raw` columns are those that the feature comes from."""
        self.rows += 1
        for pair in zip(elements(theirs), elements(ours), strict=False):
            if all(isinstance(number, float) and math.isfinite(number) for number in pair):
                self.largest_gap = max(self.largest_gap, abs(pair[0] - pair[1]))
        if agree(theirs, ours, tolerance):
            return
        self.differing += 1
        if len(self.examples) < _EXAMPLES:
            given = ", ".join(f"{name}={_show(value)}" for name, value in raw.items())
            values = f"tf.Transform gives {_show(theirs)}, fullpass {_show(ours)}"
            self.examples.append(f"row {self.rows} ({given}): {values}")

    def lines(self, width: int) -> Iterator[str]:
        facts = []
        if self.differing:
            facts.append(f"differs in {self.differing} of {self.rows} rows")
        elif self.rows:
            facts.append("agrees" if self.agrees else "values agree")
        if self.largest_gap:
            facts.append(f"largest difference {self.largest_gap:.2g}")
        if self.problem:
            facts.append(self.problem)
        yield f"{self.name:{width}}  {'; '.join(facts)}"
        yield from (f"    {example}" for example in self.examples)


def _show(value: Any) -> str:
    if isinstance(value, list):
        text = f"[{', '.join(map(_show, value))}]"
    else:
        # Nine digits tell any two float32s apart.
        text = f"{value:.9g}" if isinstance(value, float) else repr(value)
    return text if len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]}..."
