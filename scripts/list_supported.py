#!/usr/bin/env python3
"""Rewrites the list of supported names in docs/migration.md from what compat exports."""

import textwrap
from collections import defaultdict
from pathlib import Path

from fullpass.compat._registry import exported_names

PAGE = Path(__file__).parent.parent / "docs/migration.md"
START, END = "<!-- scripts/list_supported.py writes from here -->", "<!-- to here -->"


def listing() -> str:
    """A list item for each namespace, with `tft` first and version 1 last."""
    names = exported_names()
    members = defaultdict(list)
    for name in names:
        namespace, _, member = name.rpartition(".")
        if name == name.replace(".compat.v1", "") or name.replace(".compat.v1", "") not in names:
            members[namespace].append(f"`{member}`")
    order = sorted(members, key=lambda n: (not n.startswith("tft"), ".compat.v1" in n, n))
    items = (f"- **`{namespace}`**: {' '.join(members[namespace])}" for namespace in order)
    return "\n".join(textwrap.fill(item, 100, subsequent_indent="  ") for item in items)


def updated(page: str) -> str:
    before, rest = page.split(START)
    return f"{before}{START}\n{listing()}\n{END}{rest.split(END)[1]}"


if __name__ == "__main__":
    PAGE.write_text(updated(PAGE.read_text(encoding="utf-8")), encoding="utf-8")
