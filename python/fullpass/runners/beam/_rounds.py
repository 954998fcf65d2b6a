"""Rounds as stages of one pipeline, which holds nothing of the job but its plan's folder."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

import apache_beam as beam
from apache_beam.options.pipeline_options import PipelineOptions, StandardOptions

from fullpass._errors import UsageError
from fullpass.runners._launch import Launcher, failure
from fullpass.runners._tasks import open_round, run_task


def count(name: str, amount: int) -> None:
    """Adds to one of the pipeline's counters."""
    beam.metrics.Metrics.counter("fullpass", name).inc(amount)


def with_rounds(ready: Any, plan: str, numbers: range) -> Any:
    """Runs rounds once the one element of `ready` is there, and gives such an element again."""
    for number in numbers:
        tasks = ready | f"Open{number}" >> beam.FlatMap(_open, plan, number)
        spread = tasks | f"Spread{number}" >> beam.GroupByKey()
        done = spread | f"Run{number}" >> beam.Map(_run, plan, number)
        ready = done | f"Await{number}" >> beam.CombineGlobally(sum)
    return ready


def _open(ready: object, plan: str, number: int) -> Iterator[tuple[int, int]]:
    return ((task, task) for task in open_round(plan, number))


def _run(keyed: tuple[int, Any], plan: str, number: int) -> int:
    rows = run_task(plan, number, keyed[0])
    count("rows_read", rows)
    return rows


def launcher_for(arguments: Sequence[str]) -> Launcher:
    """Launches a pipeline with these options."""
    try:
        options = PipelineOptions(list(arguments))
        standard = options.view_as(StandardOptions)
        # Beam's own default would download a runner.
        standard.runner = standard.runner or "FnApiRunner"
        beam.Pipeline(options=options)
    except (ValueError, SystemExit) as cause:
        raise UsageError(f"Beam refuses the options {' '.join(arguments)}: {cause}") from None

    def launch(plan: str, stage: str, number: int, tasks: int, rounds_left: int) -> None:
        pipeline, end = beam.Pipeline(options=options), number + rounds_left
        ready = with_rounds(pipeline | beam.Create([0]), plan, range(number, end))
        _ = ready | "Close" >> beam.FlatMap(_open, plan, end)
        try:
            _wait_for(pipeline.run())
        except Exception as cause:
            raise failure("Beam", cause) from cause

    return launch


def _wait_for(result: Any) -> None:
    try:
        state = result.wait_until_finish()
    except KeyboardInterrupt:
        result.cancel()
        raise
    if state not in (None, "DONE"):
        raise RuntimeError(f"it ended as {state}")
