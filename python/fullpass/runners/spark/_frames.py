"""Fitting on a DataFrame and transforming one, through `mapInArrow`."""

from __future__ import annotations

import atexit
import contextlib
import functools
import inspect
import tempfile
import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import pyarrow

from fullpass import _native
from fullpass._dataset import read
from fullpass._errors import Error, UsageError
from fullpass._fitted import FittedTransform
from fullpass._refit import Refit
from fullpass._sources import Resources, SchemaLike, to_schema
from fullpass._tracer import Tracer
from fullpass.runners._launch import OnCluster, failure
from fullpass.runners._shipping import pack_transform, unpack_transform
from fullpass.runners._staging import Stage, columns_holding, new_folder
from fullpass.runners._tasks import ONE_THREAD, as_they_are
from fullpass.runners.spark._rounds import launcher_on

_TEMPORARY = "spark.fullpass.tempDir"

#: The transform that this process ran last, under its key.
_loaded: dict[str, FittedTransform] = {}


def analyze_frame(
    tracer: Tracer, frame: Any, schema: SchemaLike, allowed: Resources, earlier: Refit
) -> FittedTransform:
    """`fullpass.analyze`. The frame is computed once, and the passes read a copy of its columns."""
    if earlier[0] or earlier[1]:
        raise UsageError(
            "a cache knows files, not DataFrames; use fullpass.run with runner='spark'"
        )
    given = None if schema is None else to_schema(schema)
    if given is None and tracer.tf_style:
        # The schema that TFX infers depends on the values, and so may the columns that are read.
        names = frame.columns
    else:
        given, inputs = _native.columns_read(tracer, _native.Data.table(_no_rows(frame)), given)
        names = list(dict(inputs))
    folder, cluster = _cluster(frame)
    try:
        data = _stage(_with_only(frame, names), folder)
        return FittedTransform(_native.analyze(tracer, data, given, allowed, earlier, cluster))
    finally:
        _native.delete_folder(folder)


def transform_frame(fitted: FittedTransform, frame: Any, allowed: Resources) -> Any:
    """`FittedTransform.transform`. It is lazy, unless there are groups or per-dataset values."""
    whole = fitted._whole
    frame = _with_only(frame, fitted.inputs if whole is None else whole.inputs())
    if whole is not None and whole.needs_dataset():
        return _transform_whole(fitted, frame, allowed)
    return _map(fitted, frame, [])


def with_outputs(fitted: FittedTransform, frame: Any) -> Any:
    """The frame with each output added, in place of any column of its name. No row is dropped."""
    fitted._native.require_row_wise("an ML pipeline")
    kept = [field for field in frame.schema.fields if field.name not in fitted.outputs]
    return _map(FittedTransform(fitted._native.unfiltered()), frame, kept)


def _map(fitted: FittedTransform, frame: Any, kept: Sequence[Any]) -> Any:
    """The outputs, after the `kept` fields of the frame."""
    fitted.transform(_no_rows(frame))  # so that a wrong column is refused here, and not in a task
    packed = frame.sparkSession.sparkContext.broadcast(pack_transform(fitted, "spark"))
    names = [field.name for field in kept]
    transform = functools.partial(_transform, uuid.uuid4().hex, packed, names)
    return _map_to_outputs(frame, transform, fitted, kept)


def _transform(key: str, packed: Any, kept: Sequence[str], batch: Any) -> Iterator[list[Any]]:
    if key not in _loaded:
        _loaded.clear()
        _loaded[key] = unpack_transform(packed.value)
    yield [*batch.select(kept).columns, *_loaded[key].transform(batch, threads=1).columns]


def _transform_whole(fitted: FittedTransform, frame: Any, allowed: Resources) -> Any:
    """Runs a job into temporary files, which must last as long as the frame that reads them."""
    folder, cluster = _cluster(frame)
    atexit.register(_delete_quietly, folder)
    data, output = _stage(frame, f"{folder}/rows"), f"{folder}/output"
    _native.write_on_cluster(fitted._native, data, output, allowed, cluster)
    _native.delete_folder(f"{folder}/rows")
    shards = _native.recipes(read(f"{output}/transformed_examples")._data)
    as_written = as_they_are(fitted._native.outputs())
    numbers = frame.sparkSession.range(0, len(shards), 1, len(shards))
    return _map_to_outputs(numbers, functools.partial(_read, shards, as_written), fitted, [])


def _read(shards: Sequence[str], as_written: _native.Fitted, numbers: Any) -> Iterator[list[Any]]:
    for number in numbers[0].to_pylist():
        stream = _native.stream_recipe(as_written, shards[number], ONE_THREAD)
        yield from (batch.columns for batch in pyarrow.RecordBatchReader.from_stream(stream))


def _map_to_outputs(
    frame: Any,
    compute: Callable[[Any], Iterable[list[Any]]],
    fitted: FittedTransform,
    kept: Sequence[Any],
) -> Any:
    """Maps each batch to columns, and gives those the nearest types that Spark has."""
    from pyspark.sql.pandas.types import from_arrow_schema
    from pyspark.sql.types import StructType

    outputs = pyarrow.schema(fitted._native.arrow_schema())
    outputs = pyarrow.schema((field.name, _spark_type(field.type)) for field in outputs)
    schema = StructType([*kept, *from_arrow_schema(outputs).fields])
    arrow_schema = _arrow_schema(schema)

    def each(batches: Iterable[Any]) -> Iterator[Any]:
        for columns in (columns for batch in batches for columns in compute(batch)):
            yield pyarrow.record_batch(columns, names=arrow_schema.names).cast(arrow_schema)

    return frame.mapInArrow(each, schema)


def _spark_type(arrow: Any) -> Any:
    """Spark has one kind of list, and no unsigned integers."""
    if hasattr(arrow, "value_field"):
        return pyarrow.list_(_spark_type(arrow.value_type))
    if pyarrow.types.is_unsigned_integer(arrow):
        return getattr(pyarrow, f"int{2 * arrow.bit_width}")()
    return arrow


def _stage(frame: Any, folder: str) -> _native.Data:
    """Copies the rows to files. Only attempts that succeed name theirs, in the frame's order."""

    def write(batches: Iterable[Any]) -> Iterator[Any]:
        stage = Stage(folder)
        for batch in batches:
            stage.add(batch)
        yield pyarrow.record_batch({"file": pyarrow.array(stage.finish(), pyarrow.string())})

    try:
        files = [row.file for row in frame.mapInArrow(write, "file string").collect()]
    except Exception as cause:
        raise failure("Spark", cause) from cause
    if not files:
        empty = Stage(folder)
        empty.add(_no_rows(frame))
        files = empty.finish()
    return _native.Data.files(files, {}, False)


def _no_rows(frame: Any) -> Any:
    return pyarrow.RecordBatch.from_pylist([], schema=_arrow_schema(frame.schema))


def _arrow_schema(schema: Any) -> Any:
    from pyspark.sql.pandas.types import to_arrow_schema

    # Earlier versions of Spark assume UTC.
    takes_zone = "timezone" in inspect.signature(to_arrow_schema).parameters
    return to_arrow_schema(schema, **({"timezone": "UTC"} if takes_zone else {}))


def _with_only(frame: Any, inputs: Iterable[str]) -> Any:
    names = columns_holding(inputs, frame.columns)
    return frame.select(*("`" + name.replace("`", "``") + "`" for name in names))


def _cluster(frame: Any) -> tuple[str, OnCluster]:
    """A new temporary folder, and the frame's own cluster to work in it."""
    session = frame.sparkSession
    temporary = session.conf.get(_TEMPORARY, None)
    if temporary is None and not session.sparkContext.master.startswith("local"):
        raise UsageError(f"set {_TEMPORARY} to a folder or URL that every executor can write")
    folder = new_folder(temporary or tempfile.gettempdir())
    return folder, ("spark", launcher_on(lambda: session.sparkContext), f"{folder}/plan")


def _delete_quietly(folder: str) -> None:
    with contextlib.suppress(Error):
        _native.delete_folder(folder)
