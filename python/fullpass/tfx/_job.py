"""The fullpass job behind one execution."""

from __future__ import annotations

import warnings
from collections.abc import Mapping
from typing import Any, cast

from tensorflow_metadata.proto.v0 import statistics_pb2
from tfx.dsl.io import fileio
from tfx.utils import io_utils

from fullpass._errors import DataWarning
from fullpass._run import Report, run
from fullpass._tracer import Tracer
from fullpass.tfx._examples import Examples, Splits
from fullpass.tfx._files import move_contents

_OVERALL = "All Examples"


class Job:
    """Fits on the analyzed splits of every span, and transforms the others."""

    def __init__(
        self,
        tracer: Tracer,
        examples: Examples,
        scratch: str,
        *,
        materialize: bool,
        cache: str | None,
        cache_from: str | None,
        runner: Mapping[str, Any],
    ) -> None:
        self._tracer, self._scratch = tracer, scratch
        self._flags = {**examples.flags, **runner}
        self._cache, self._cache_from = cache, cache_from
        self._materialize = materialize and bool(examples.transformed)
        # Spans are kept apart only because each has its own artifact to fill.
        self._analyzed = examples.splits(examples.analyzed, by_span=self._materialize)
        self._transformed = examples.splits(examples.transformed, by_span=self._materialize)

    def run(self, graph: str, *, stats: bool) -> Report:
        """Fills the folder `graph`, and leaves the rows in the report's output folder."""
        report = self._run(
            "job",
            self._analyzed,
            {name: data for name, data in self._transformed.items() if name not in self._analyzed},
            materialize=self._materialize,
            stats=stats,
            export="saved-model",
            cache=self._cache,
            cache_from=self._cache_from,
        )
        move_contents(f"{report.output}/transform_graph", graph)
        if stats:
            fileio.rename(f"{report.output}/report.html", f"{graph}/report.html", overwrite=True)
        return report

    def statistics(self, stage: str, graph: str) -> Any:
        """Those of the analyzed rows for `pre_transform`, or else of the transformed ones."""
        splits = self._analyzed if stage == "pre_transform" else self._transformed
        if not splits:
            return statistics_pb2.DatasetFeatureStatistics()
        if len(splits) == 1:
            return _read_set(graph, stage, next(iter(splits)))
        if splits.keys() == self._analyzed.keys() | self._transformed.keys():
            return _read_set(graph, stage, _OVERALL)
        # Finished statistics do not merge, so these rows are described once more, as one split.
        analyze = {"analyzed": _joined(self._analyzed)}
        transform = {} if splits is self._analyzed else {"transformed": _joined(splits)}
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", DataWarning)
            cache = self._cache or self._cache_from
            flags = {"materialize": False, "stats": True, "cache_from": cache}
            report = self._run(stage, analyze, transform, **flags)
        return _read_set(f"{report.output}/transform_graph", stage, *(transform or analyze))

    def _run(self, name: str, analyze: Splits, transform: Splits, **flags: Any) -> Report:
        with warnings.catch_warnings():
            # That is what `splits_config` asked for.
            warnings.filterwarnings("ignore", ".* are analyzed together;", DataWarning)
            return run(
                cast("Any", self._tracer),  # its public signature leaves tracers out
                analyze=analyze,
                transform=transform,
                output=f"{self._scratch}/{name}",
                **self._flags,
                **flags,
            )


def _joined(splits: Splits) -> list[str]:
    return [folder for folders in splits.values() for folder in folders]


def _read_set(graph: str, stage: str, name: str) -> Any:
    saved = io_utils.read_bytes_file(f"{graph}/{stage}_feature_stats/FeatureStats.pb")
    sets = statistics_pb2.DatasetFeatureStatisticsList.FromString(saved).datasets
    return next(found for found in sets if found.name == name)
