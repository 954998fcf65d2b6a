"""Reading rows, and reading and writing fitted transforms."""

from __future__ import annotations

import os
import uuid
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

import apache_beam as beam

from fullpass import _native
from fullpass._dataset import read
from fullpass._fitted import load as load_saved
from fullpass._sources import PathLike, Source
from fullpass._tracer import PreprocessingFn, Tracer
from fullpass.runners._shipping import pack, require_version
from fullpass.runners._staging import absolute
from fullpass.runners._tasks import ONE_THREAD, as_they_are
from fullpass.runners.beam._rounds import count
from fullpass.runners.beam._values import (
    OnTuples,
    Reference,
    batches_of,
    load,
    schema_of,
)


class ReadRecordBatches(beam.PTransform):  # type: ignore[misc]
    """Reads files of any format as record batches. It takes the arguments of `fullpass.read`.

    A fit on just what it gives reads the files themselves, and so has the local run's values.

    Attributes:
        schema: The type of each column, for the transforms that take `(rows, schema)`.
    """

    def __init__(self, source: Source, **options: Any) -> None:
        super().__init__()
        dataset = read(source, **options)
        self._recipes = _native.recipes(dataset._data)
        self._types = dataset._program().inputs()
        self.schema = options.get("schema") or dict(self._types)

    def expand(self, begin: Any) -> Any:
        files = begin | beam.Create(self._recipes)
        batches = files | "Read" >> beam.FlatMap(_read, self._types, _native.VERSION)
        batches.fullpass_recipes = self._recipes
        return batches


class WriteTransformFn(beam.PTransform):  # type: ignore[misc]
    """Saves a `transform_fn` as `FittedTransform.save` does, and gives its folder."""

    def __init__(self, path: PathLike) -> None:
        super().__init__()
        self._folder = absolute(path)

    def expand(self, transform_fn: Any) -> Any:
        return transform_fn | beam.Map(_save, self._folder)


class ReadTransformFn(beam.PTransform):  # type: ignore[misc]
    """Gives the `transform_fn` that is saved in a folder. It takes the arguments of `load`."""

    def __init__(
        self,
        path: PathLike,
        *,
        module_file: PathLike | PreprocessingFn | None = None,
        custom_config: object = None,
    ) -> None:
        super().__init__()
        fitted = load_saved(path, module_file=module_file, custom_config=custom_config)
        tracer = None if module_file is None else fitted._native.pack()[2]
        code = pack(tracer, "beam") if isinstance(tracer, Tracer) else None
        self._reference = Reference(
            absolute(path), _native.VERSION, code=code, reading=uuid.uuid4().hex
        )

    def expand(self, begin: Any) -> Any:
        return begin | beam.Create([self._reference])


class WriteMetadata(OnTuples):
    """Writes `schema.pbtxt` in a folder: that of transformed rows, or with `pipeline`, any."""

    def __init__(self, path: PathLike, pipeline: Any = None) -> None:
        super().__init__()
        self.pipeline = pipeline
        self._file = f"{absolute(path)}/schema.pbtxt"

    def expand(self, metadata: Any) -> Any:
        if isinstance(metadata, beam.PCollection):
            text = metadata | beam.Map(_transformed_schema)
        else:
            text = self.pipeline | beam.Create([schema_of(metadata).pack()[1].encode()])
        return text | beam.Map(_write, self._file)


def _read(recipe: str, types: list[tuple[str, str]], version: str) -> Iterator[Any]:
    require_version(version)
    for batch in batches_of(_native.stream_recipe(as_they_are(types), recipe, ONE_THREAD)):
        count("rows_read", batch.num_rows)
        yield batch


def _save(reference: Reference, folder: str) -> str:
    load(reference).save(folder)
    return folder


def _transformed_schema(reference: Reference) -> bytes:
    with closing(_native.Scratch()) as scratch:
        load(reference).save(os.path.join(scratch.path, "graph"))
        return Path(scratch.path, "graph", "transformed_metadata", "schema.pbtxt").read_bytes()


def _write(text: bytes, file: str) -> str:
    _native.write_file(file, text)
    return file
