"""The worker's side of a runner. Schedulers call these functions by name, so the names stay."""

from __future__ import annotations

import functools

from fullpass import _native
from fullpass.runners._shipping import unpack


@functools.lru_cache(maxsize=2)
def worker(plan: str) -> _native.Worker:
    """This process's worker for a plan, which keeps its graph and vocabularies between tasks."""
    return _native.Worker(plan, unpack)


def open_round(plan: str, number: int) -> range:
    """Ends the rounds before this one, and gives its tasks."""
    return range(worker(plan).open(number) or 0)


def run_task(plan: str, number: int, task: int) -> int:
    """Runs a task of a round, and gives the number of rows that it read."""
    return worker(plan).run(number, task)
