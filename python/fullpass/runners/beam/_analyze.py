"""Fitting a preprocessing function within a pipeline."""

from __future__ import annotations

import dataclasses
import logging
from collections.abc import Iterator, Mapping
from typing import Any

import apache_beam as beam
from apache_beam.transforms.window import GlobalWindows

from fullpass import _native
from fullpass._dataset import open_source
from fullpass._fitted import FittedTransform
from fullpass._loading import tracer_for
from fullpass._refit import refit
from fullpass._sources import PathLike
from fullpass._tracer import PreprocessingFn
from fullpass.runners._staging import Stage, columns_holding, new_folder
from fullpass.runners._tasks import ONE_THREAD, as_they_are, worker
from fullpass.runners.beam._context import temp_dir
from fullpass.runners.beam._rounds import count, with_rounds
from fullpass.runners.beam._transform import TransformDataset
from fullpass.runners.beam._values import (
    OnTuples,
    Reference,
    batches_of,
    in_batches,
    is_arrow,
    schema_of,
)


class _Fit(OnTuples):
    def __init__(
        self,
        preprocessing_fn: PreprocessingFn | PathLike,
        pipeline: Any = None,
        *,
        previous: FittedTransform | PathLike | None = None,
        custom_config: object = None,
    ) -> None:
        super().__init__()
        self.pipeline = pipeline
        self._tracer = tracer_for(preprocessing_fn, custom_config)
        self._previous = previous

    def _fit(self, datasets: Mapping[str, Any], metadata: Any, cache: PathLike | None) -> Any:
        """Traces the function now, and gives the `transform_fn` that the pipeline will make."""
        plan, earlier = new_folder(temp_dir()), refit(cache, None, self._previous)
        inputs, rounds = _native.draft(self._tracer, schema_of(metadata), earlier, "beam", plan)
        recipes, staged = [], []
        for key, data in datasets.items():
            if not isinstance(data, beam.PCollection):
                recipes += _native.recipes(open_source(data, None)[0])
            elif hasattr(data, "fullpass_recipes"):
                recipes += data.fullpass_recipes
            else:
                staged.append(data | f"Stage[{key}]" >> _Stage(f"{plan}/rows", inputs))
        files = staged | "Files" >> beam.Flatten(pipeline=self.pipeline) if staged else None
        ready = (self.pipeline | beam.Create([0])) | "Plan" >> beam.Map(
            _complete, plan, recipes, [] if files is None else beam.pvalue.AsList(files)
        )
        done = with_rounds(ready, plan, range(rounds))
        reference = Reference(plan, _native.VERSION, is_plan=True)
        return done | "Finish" >> beam.Map(_finish, reference, rounds, len(inputs))


class AnalyzeDataset(_Fit):
    """`(rows, schema) | AnalyzeDataset(preprocessing_fn)` gives a `transform_fn`.

    The rows are a collection of dicts or of record batches. Given the `pipeline`, they may also be
    files, as `fullpass.analyze` takes them. The function may be a module file's path.
    """

    def expand(self, dataset: Any) -> Any:
        rows, metadata = dataset
        return self._fit({"rows": rows}, metadata, None)


class AnalyzeDatasetWithCache(_Fit):
    """`(datasets, cache, schema) | AnalyzeDatasetWithCache(fn)` gives `(transform_fn, cache)`.

    `datasets` is a dict of what `AnalyzeDataset` takes, and `cache` is a folder or URL. It keeps
    the states of files and of `ReadRecordBatches`; other collections are analyzed every time.
    """

    def expand(self, given: Any) -> Any:
        datasets, cache, metadata = given
        return self._fit(dict(sorted(datasets.items())), metadata, cache), cache


class AnalyzeAndTransformDataset(_Fit):
    """`(rows, schema) | AnalyzeAndTransformDataset(fn)` gives `((rows, metadata), transform_fn)`.

    The rows are those to train on, as from `fullpass.fit_transform`.
    """

    def __init__(
        self,
        preprocessing_fn: PreprocessingFn | PathLike,
        output_record_batches: bool = False,
        **options: Any,
    ) -> None:
        super().__init__(preprocessing_fn, **options)
        self._as_batches = output_record_batches

    def expand(self, dataset: Any) -> Any:
        rows, metadata = dataset
        transform_fn = self._fit({"rows": rows}, metadata, None)
        training = transform_fn | "ForTraining" >> beam.Map(_for_training)
        transform = TransformDataset(output_record_batches=self._as_batches)
        return (dataset, training) | transform, transform_fn


class _Stage(beam.PTransform):  # type: ignore[misc]
    """Copies the columns that a fit reads to files, and gives their names."""

    def __init__(self, folder: str, inputs: list[tuple[str, str]]) -> None:
        super().__init__()
        self._folder, self._inputs = folder, inputs

    def expand(self, rows: Any) -> Any:
        return in_batches(rows) | "Write" >> beam.ParDo(_WriteFiles(self._folder, self._inputs))


class _WriteFiles(beam.DoFn):  # type: ignore[misc]
    def __init__(self, folder: str, inputs: list[tuple[str, str]]) -> None:
        self._folder, self._inputs = folder, inputs

    def setup(self) -> None:
        self._convert = as_they_are(self._inputs)

    def start_bundle(self) -> None:
        self._stage = Stage(self._folder)

    def process(self, elements: list[Any]) -> list[str]:
        if not is_arrow(elements):
            elements = [self._convert.transform_data(_native.Data.rows(elements), ONE_THREAD)]
        for batch in (batch for table in elements for batch in batches_of(table)):
            self._stage.add(batch.select(columns_holding(dict(self._inputs), batch.schema.names)))
        return []

    def finish_bundle(self) -> Iterator[Any]:
        yield from map(GlobalWindows.windowed_value, self._stage.finish())


def _complete(ready: int, plan: str, recipes: list[str], files: list[str]) -> int:
    staged = _native.recipes(_native.Data.files(sorted(files), {}, False)) if files else []
    _native.complete_draft(plan, recipes + staged)
    return ready


def _finish(done: int, reference: Reference, number: int, columns: int) -> Reference:
    """Runs any rounds that the pipeline had no stages for, and raises any error of the fit."""
    own = worker(reference.folder)
    while (tasks := own.open(number)) is not None:
        count("rows_read", sum(own.run(number, task) for task in range(tasks)))
        number += 1
    for warning in own.fitted()[1]:
        logging.getLogger("fullpass").warning(warning)
    count("columns_read", columns)
    return reference


def _for_training(reference: Reference) -> Reference:
    return dataclasses.replace(reference, is_for_training=True)
