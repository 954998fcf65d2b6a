"""The forms in which users give data and schemas, and the forms in which tables go back."""

from __future__ import annotations

import os
import sys
from collections.abc import Collection, Mapping
from typing import Any, TypeAlias

from fullpass import _arrays, _frames, _native, _pyarrow
from fullpass._errors import UsageError

PathLike: TypeAlias = str | os.PathLike[str]

#: A path, folder or glob, or a list of them; a `Dataset`; a pyarrow, Polars or pandas table, or
#: any Arrow stream; a dict of NumPy arrays; or a list of dicts.
Source: TypeAlias = Any

#: The path of a `schema.pbtxt`, a TensorFlow Metadata `Schema`, or a dict from each column's name
#: to a type such as `"int64"`, `"float32?"` (optional), `"float32[3]"` or `"string[*]"` (a list).
SchemaLike: TypeAlias = Any


#: The number of threads, and the memory limit as text. `None` is the default of either.
Resources: TypeAlias = tuple[int | None, str | None]


def resources(threads: int | None, memory_limit: int | str | None) -> Resources:
    """What a job may use, in the form that the extension takes."""
    return threads, None if memory_limit is None else str(memory_limit)


def is_instance(value: object, library: str, *classes: str) -> bool:
    """`isinstance` for an optional library: a value cannot be of one that is not imported."""
    module = sys.modules.get(library)
    return module is not None and isinstance(value, tuple(getattr(module, c) for c in classes))


def is_spark_frame(source: Source) -> bool:
    """Whether the rows are on a cluster, where they must stay."""
    return is_instance(source, "pyspark.sql", "DataFrame")


def patterns(source: Source) -> list[str] | None:
    """The paths and globs of a source that names files."""
    items = source if isinstance(source, list | tuple) else [source]
    if items and all(isinstance(item, str | os.PathLike) for item in items):
        return [os.path.expanduser(item) for item in items]
    return None


def to_data(
    source: Source, options: Mapping[str, object] | None = None, *, later: bool = False
) -> _native.Data:
    """Opens files, or takes hold of rows in memory. `later` is for rows that are not read now."""
    if (files := patterns(source)) is not None:
        return _native.Data.files(files, dict(options or {}), later)
    if isinstance(source, list | tuple):
        return _native.Data.rows(source)
    return _native.Data.table(to_arrow(source))


def to_arrow(table: Source, needed: Collection[str] = ()) -> object:
    """A table as something with Arrow's PyCapsule interface, with at least the needed columns."""
    if is_instance(table, "pandas", "DataFrame"):
        return _pyarrow.exportable(_frames.from_pandas(table, needed))
    if is_instance(table, "polars", "DataFrame", "LazyFrame"):
        return _frames.from_polars(table, needed)
    if isinstance(table, Mapping):
        return _arrays.from_arrays(table, needed)
    if is_instance(table, "pyarrow", "Table", "RecordBatch", "RecordBatchReader"):
        return _pyarrow.exportable(table)
    is_arrow = hasattr(table, "__arrow_c_stream__") or hasattr(table, "__arrow_c_array__")
    if not is_arrow or _is_one_column(table):
        raise UsageError(
            "data must be a path, a glob, a list of them, a pyarrow, Polars or pandas table, "
            f"an Arrow stream, a dict of arrays or a list of dicts, not {type(table).__name__}"
        )
    return table


def _is_one_column(source: Source) -> bool:
    if is_instance(source, "pyarrow", "Array", "ChunkedArray"):
        return not sys.modules["pyarrow"].types.is_struct(source.type)
    return is_instance(source, "pandas", "Series") or is_instance(source, "polars", "Series")


def without_column(source: Source, name: str) -> Source | None:
    """A frame, dict or list of dicts less one column, or `None` for any other source."""
    if is_instance(source, "pandas", "DataFrame"):
        return source.loc[:, [str(other) != name for other in source.columns]]
    if is_instance(source, "polars", "DataFrame", "LazyFrame"):
        # By position, since Polars reads some names as patterns.
        kept = [at for at, other in enumerate(source.collect_schema()) if other != name]
        return source.select(sys.modules["polars"].nth(kept))
    if isinstance(source, Mapping):
        return {key: column for key, column in source.items() if str(key) != name}
    if isinstance(source, list | tuple) and all(isinstance(row, Mapping) for row in source):
        return [{key: value for key, value in row.items() if key != name} for row in source]
    return None


def like(table: Any, original: Source) -> Any:
    """An Arrow table from the engine, as the same kind of table as `original`."""
    if is_instance(original, "pandas", "DataFrame"):
        return _frames.to_pandas(table, original.index)
    if is_instance(original, "polars", "DataFrame", "LazyFrame"):
        frame = sys.modules["polars"].DataFrame(table)
        return frame.lazy() if is_instance(original, "polars", "LazyFrame") else frame
    if is_instance(original, "pyarrow", "Table"):
        return _pyarrow.table(table)
    if is_instance(original, "pyarrow", "RecordBatchReader"):
        return _pyarrow.table(table).to_reader()
    if isinstance(original, Mapping):
        return _native.arrays_of_table(table, False)
    return table


def to_schema(schema: SchemaLike) -> _native.Schema:
    """Reads a schema in any of the forms that users give one."""
    if isinstance(schema, str | os.PathLike):
        return _native.Schema.read(schema)
    if isinstance(schema, Mapping):
        return _native.Schema.from_types([(name, str(kind)) for name, kind in schema.items()])
    if hasattr(schema, "SerializeToString"):
        return _native.Schema.parse(str(schema))
    raise UsageError(
        "a schema must be the path of a schema.pbtxt, a TensorFlow Metadata Schema, or a dict "
        f"such as {{'fare': 'float32?'}}, not {type(schema).__name__}"
    )
