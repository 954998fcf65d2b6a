"""What passes between the transforms: datasets, their schemas, and fitted transforms."""

from __future__ import annotations

import functools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import apache_beam as beam

from fullpass import _native
from fullpass._errors import UsageError
from fullpass._fitted import FittedTransform
from fullpass._sources import to_schema
from fullpass.runners._shipping import require_version, unpack
from fullpass.runners._tasks import worker
from fullpass.runners.beam._context import batch_size


@dataclass(frozen=True)
class Reference:
    """Where a fitted transform is. It is the one element of a `transform_fn`, and of the metadata
    of transformed rows, so that no vocabulary passes through Beam.

    Attributes:
        folder: That of a saved transform, or of the plan that fitted it.
        code: For one that was saved, any Python that it calls.
        is_for_training: Whether target encodings are out of fold.
        excluded: The outputs that are left out.
        version: The driver's.
        reading: Tells one reading of a folder from the next, since it may be saved over.
    """

    folder: str
    version: str
    is_plan: bool = False
    code: bytes | None = None
    is_for_training: bool = False
    excluded: tuple[str, ...] = ()
    reading: str = ""


@functools.lru_cache(maxsize=4)
def load(reference: Reference) -> FittedTransform:
    """The transform, which a process loads only once."""
    require_version(reference.version)
    if reference.is_plan:
        fitted = worker(reference.folder).fitted()[0]
    else:
        fitted = _native.Fitted.load(reference.folder, reference.code and unpack(reference.code))
    if reference.is_for_training:
        fitted = fitted.training_form()
    if reference.excluded:
        names = [name for name, *_ in fitted.features()]
        for name in set(reference.excluded) - set(names):
            raise UsageError(_native.no_such("output", name, names))
        fitted = fitted.select([name for name in names if name not in reference.excluded])
    return FittedTransform(fitted)


class OnTuples(beam.PTransform):  # type: ignore[misc]
    """A transform whose input holds schemas and paths beside its collections."""

    def _extract_input_pvalues(self, given: Any) -> tuple[Any, dict[str, Any]]:
        return given, {str(at): found for at, found in enumerate(_collections(given))}


def _collections(given: Any) -> Iterator[Any]:
    if isinstance(given, beam.PCollection):
        yield given
    elif isinstance(given, list) and given and isinstance(given[0], Mapping):
        raise UsageError("put rows in a pipeline with beam.Create, or use fullpass.analyze")
    elif isinstance(given, tuple | dict):
        for part in given.values() if isinstance(given, dict) else given:
            yield from _collections(part)


def schema_of(metadata: Any) -> _native.Schema:
    """A schema in any form that fullpass takes, or tf.Transform's `DatasetMetadata`."""
    return to_schema(getattr(metadata, "schema", metadata))


def in_batches(rows: Any) -> Any:
    """Lists of a collection's elements, which are all dicts or all record batches."""
    size = batch_size()
    return rows | "Batch" >> beam.BatchElements(size, size, element_size_fn=_rows_in)


def _rows_in(element: Any) -> int:
    return int(getattr(element, "num_rows", 1))


def is_arrow(elements: list[Any]) -> bool:
    """Whether these are record batches or tables, and not rows."""
    return hasattr(elements[0], "num_rows")


def batches_of(table: Any) -> Iterator[Any]:
    """The record batches of anything that is Arrow."""
    import pyarrow

    yield from pyarrow.RecordBatchReader.from_stream(table)
