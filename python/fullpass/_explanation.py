"""What a preprocessing function reads, fits and gives."""

from __future__ import annotations

from typing import Any


class Explanation:
    """The facts that `fullpass explain` prints, which is also what `str()` gives.

    Attributes:
        passes: For each scan of the data, a dict of the `columns` that it reads and the
            `analyzers` that it runs.
        analyze_columns: The raw columns that fitting reads.
        transform_columns: The raw columns that transforming reads.
    """

    def __init__(self, text: str, facts: str) -> None:
        import json

        parsed = json.loads(facts)
        self._text = text
        self.passes: list[dict[str, Any]] = parsed["passes"]
        self.analyze_columns = sorted({name for scan in self.passes for name in scan["columns"]})
        self.transform_columns: list[str] = [field["name"] for field in parsed["inputs"]]

    def __repr__(self) -> str:
        return self._text
