#!/usr/bin/env python3
"""Rewrites the table in docs/exports.md from the exports' rules.

A format's rules need its library, so each run rewrites the columns of those that are installed.
"""

import re
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

from fullpass._export._formats import FORMATS
from fullpass._export._rules import GONE_ONCE_FITTED, NEED_A_DATASET, Rules

ROOT = Path(__file__).parent.parent
PAGE = ROOT / "docs/exports.md"
START, END = "<!-- scripts/list_export_support.py writes from here -->", "<!-- to here -->"
HEADINGS = {"saved-model": "SavedModel", "onnx": "ONNX"}


def primitives() -> set[str]:
    """The operators in the Rust source that an export can meet."""
    operator = re.compile(r'typetag::serde\(name = "(\w+)"\)\]\s*impl Operator\b')
    sources = (path.read_text(encoding="utf-8") for path in ROOT.glob("crates/*/src/**/*.rs"))
    names = {name for source in sources for name in operator.findall(source)}
    return names - GONE_ONCE_FITTED - NEED_A_DATASET


def rules_of(format: str) -> Rules:
    rules: Rules = import_module(f"{FORMATS[format].package}.rules").RULES
    return rules


def column(rules: Rules) -> dict[str, str]:
    cells = {name: f"No: {reason}" for name, reason in rules.refusals.items()}
    for name, limits in rules.limits.items():
        cells[name] = f"Yes. Refused: {limits}" if limits else "Yes"
    return cells


def updated(page: str, formats: list[str]) -> str:
    """The page with these formats' columns rewritten, and the others as they are."""
    before, rest = page.split(START)
    old, after = rest.split(END)
    rows = re.findall(r"^\| `(\w+)` \| (.*) \| (.*) \|$", old, re.MULTILINE)
    columns = [
        column(rules_of(format)) if format in formats else {row[0]: row[at] for row in rows}
        for at, format in enumerate(HEADINGS, 1)
    ]
    table = [["Primitive", *HEADINGS.values()], ["---"] * (len(HEADINGS) + 1)]
    table += [[f"`{x}`", *(cells.get(x, "?") for cells in columns)] for x in sorted(primitives())]
    lines = (f"| {' | '.join(row)} |" for row in table)
    return "\n".join([before + START, *lines, END + after])


if __name__ == "__main__":
    installed = [name for name in HEADINGS if all(map(find_spec, FORMATS[name].libraries))]
    PAGE.write_text(updated(PAGE.read_text(encoding="utf-8"), installed), encoding="utf-8")
