"""Times one epoch of a reader: `GLOB OUT`. With `--keep`, saves its rows to be checked instead."""

import json
import sys
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np

PATTERN, OUT = sys.argv[1], Path(sys.argv[2])
SCHEMA = (Path(__file__).resolve().parents[1] / "modules/taxi.schema.pbtxt").read_text()
OPTIONS = {"batch_size": 1024, "num_epochs": 1, "shuffle_seed": 0}


def measure(
    batches: Callable[[], Iterable[dict[str, Any]]], lists: Callable[[Any], tuple[Any, Any]]
) -> None:
    """`lists` gives the values of an optional feature, and how many of them each row has."""
    OUT.mkdir(parents=True, exist_ok=True)
    if "--keep" in sys.argv:
        return keep(batches(), lists)
    start = time.perf_counter()
    rows = sum(len(batch["row_id"]) for batch in batches())
    timing = {"reading": time.perf_counter() - start, "rows_read": rows}
    (OUT / "timing.json").write_text(json.dumps(timing))


def keep(batches: Iterable[dict[str, Any]], lists: Callable[[Any], tuple[Any, Any]]) -> None:
    parts: dict[str, list[Any]] = {}
    for batch in batches:
        parts.setdefault("row_id", []).append(np.asarray(batch.pop("row_id")))
        for name, column in batch.items():
            values, lengths = lists(column)
            parts.setdefault(name, []).append(values.astype("S") if values.dtype == "O" else values)
            parts.setdefault(f"{name}.lengths", []).append(lengths.astype("uint8"))
    np.savez(OUT / "rows.npz", **{name: np.concatenate(arrays) for name, arrays in parts.items()})
