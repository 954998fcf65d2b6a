"""The worker's side of a runner. Schedulers call these functions by name, so the names stay."""

from __future__ import annotations

import functools

from fullpass import _native
from fullpass._sources import Resources
from fullpass.runners._shipping import unpack

#: A scheduler runs as many tasks at once as it has cores for.
ONE_THREAD: Resources = (1, None)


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


def as_they_are(types: list[tuple[str, str]]) -> _native.Fitted:
    """The transform that gives columns of these types, and does nothing to them."""
    schema, names = _native.Schema.from_types(types), [name for name, _ in types]
    return _native.Data.rows([]).select(schema, names, ONE_THREAD)
