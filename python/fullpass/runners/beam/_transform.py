"""Applying a fitted transform within a pipeline."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable, Iterator
from typing import Any

import apache_beam as beam

from fullpass import _native
from fullpass._errors import UsageError
from fullpass.runners._tasks import ONE_THREAD
from fullpass.runners.beam._rounds import count
from fullpass.runners.beam._values import (
    OnTuples,
    Reference,
    batches_of,
    in_batches,
    is_arrow,
    load,
)


class TransformDataset(OnTuples):
    """`((rows, schema), transform_fn) | TransformDataset()` gives `(rows, metadata)`.

    Args:
        exclude_outputs: The outputs to leave out, whose inputs are then not needed.
        output_record_batches: Whether to give record batches, which is far faster than dicts.
    """

    def __init__(
        self, exclude_outputs: Iterable[str] | None = None, output_record_batches: bool = False
    ) -> None:
        super().__init__()
        self._excluded, self._as_batches = tuple(exclude_outputs or ()), output_record_batches

    def expand(self, given: Any) -> Any:
        (rows, _), transform_fn = given
        metadata = transform_fn | "Check" >> beam.Map(_checked, self._excluded)
        apply = beam.FlatMap(_transform, beam.pvalue.AsSingleton(metadata), self._as_batches)
        return in_batches(rows) | "Transform" >> apply, metadata


class EncodeTransformedDataset(OnTuples):
    """`(rows, metadata) | EncodeTransformedDataset()` gives a serialized tf.Example for each."""

    def expand(self, dataset: Any) -> Any:
        rows, metadata = dataset
        return in_batches(rows) | beam.FlatMap(_encode, beam.pvalue.AsSingleton(metadata))


def _checked(reference: Reference, excluded: tuple[str, ...]) -> Reference:
    reference = dataclasses.replace(reference, excluded=excluded)
    fitted = load(reference)
    if fitted._whole is not None and fitted._whole.needs_dataset():
        raise UsageError(
            "groups and per-dataset values need all the rows at once, and TransformDataset takes "
            "a batch at a time; write the rows to files, and use `fullpass run --runner beam`"
        )
    count("columns_transformed", len(fitted.outputs))
    return reference


def _transform(elements: list[Any], reference: Reference, as_batches: bool) -> Iterator[Any]:
    fitted = load(reference)
    if is_arrow(elements):
        given = (batch for table in elements for batch in batches_of(table))
        batches: Iterable[Any] = (fitted.transform(batch, threads=1) for batch in given)
    elif as_batches:
        batches = batches_of(fitted._native.transform_data(_native.Data.rows(elements), ONE_THREAD))
    else:
        rows = fitted.transform(elements, threads=1)
        count("rows_transformed", len(rows))
        yield from rows
        return
    for batch in batches:
        count("rows_transformed", batch.num_rows)
        yield from [batch] if as_batches else batch.to_pylist()


def _encode(elements: list[Any], reference: Reference) -> Iterator[bytes]:
    import pyarrow

    fitted = load(reference)._native
    if not is_arrow(elements):
        elements = [
            pyarrow.RecordBatch.from_pylist(elements, pyarrow.schema(fitted.arrow_schema()))
        ]
    for batch in elements:
        yield from _native.encode_examples(fitted, batch)
