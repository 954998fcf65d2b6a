"""Files that are read, and transformed, only when their rows are asked for."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from fullpass import _frames, _native, _sources
from fullpass._errors import UsageError
from fullpass._sources import PathLike, Resources, SchemaLike, Source
from fullpass._tracer import Tracer


class Dataset:
    """Rows in files. `read` makes one, as does `FittedTransform.transform` given files.

    It is an Arrow stream, so `pyarrow.RecordBatchReader.from_stream(dataset)` and the like read
    it batch by batch, in bounded memory.
    """

    def __init__(
        self,
        data: _native.Data,
        *,
        schema: _native.Schema | None = None,
        columns: Sequence[str] | None = None,
        transform: _native.Fitted | None = None,
        resources: Resources = (None, None),
    ) -> None:
        self._data = data
        self._schema = schema
        self._columns = columns
        self._transform = transform
        self._resources = resources

    def to_arrow(self) -> Any:
        """All the rows, as a `pyarrow.Table`."""
        import pyarrow

        return pyarrow.table(self._collect())

    def to_polars(self) -> Any:
        """All the rows, as a `polars.DataFrame`."""
        import polars

        return polars.DataFrame(self._collect())

    def to_pandas(self) -> Any:
        """All the rows, as a `pandas.DataFrame`."""
        return _frames.to_pandas(self._collect())

    def write(
        self,
        output: PathLike,
        *,
        split: str = "train",
        format: str | None = None,
        overwrite: bool = False,
    ) -> None:
        """Writes an output folder, as `fullpass transform` does."""
        self._program().write(
            self._data,
            output,
            split=split,
            format=format,
            overwrite=overwrite,
            resources=self._resources,
        )

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._program().stream(self._data, self._resources).__arrow_c_stream__()

    def _collect(self) -> Any:
        return self._program().transform_data(self._data, self._resources)

    def _program(self) -> _native.Fitted:
        """The transform that gives the rows. Plain reading is one that passes its inputs on."""
        if self._transform is not None:
            return self._transform
        tracer = Tracer(self._select, tf_style=False)
        return _native.analyze(
            tracer, self._data, self._schema, self._resources, (None, None, None)
        )

    def _select(self, inputs: Mapping[str, Any]) -> dict[str, Any]:
        return {name: inputs[name] for name in self._columns or inputs}


def read(
    source: Source,
    *,
    schema: SchemaLike = None,
    columns: Sequence[str] | None = None,
    encoding: str | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
    date_order: str | None = None,
    header_line: int | None = None,
    footer_lines: int | None = None,
    raw_records: str | None = None,
) -> Dataset:
    """Opens files without reading their rows.

    Args:
        source: A path, folder or glob, or a list of them.
        schema: The columns' types. By default they are inferred.
        columns: The columns to give when the dataset is read as a table. By default, all.
        encoding: The encoding of CSV files that are not UTF-8, such as `"windows-1252"`.
        delimiter: The character between CSV fields.
        decimal: The decimal mark in CSV files, `"."` or `","`. The other may separate thousands.
        date_order: How CSV files write a date such as 01/02/2024: `"dmy"`, `"mdy"` or `"ymd"`.
        header_line: The line of each CSV file that names its columns, counted from 1.
        footer_lines: How many lines at the end of each CSV file, such as totals, to leave out.
        raw_records: The name of one column of bytes, to hold each record or line unparsed.
    """
    if isinstance(columns, str) or (columns is not None and len(columns) == 0):
        raise UsageError(f"columns must be a list of at least one name, not {columns!r}")
    options = {
        "encoding": encoding,
        "delimiter": delimiter,
        "decimal": decimal,
        "date_order": date_order,
        "header_line": header_line,
        "footer_lines": footer_lines,
        "raw_records": raw_records,
    }
    data, given = open_source(source, schema, options)
    return Dataset(data, schema=given, columns=columns)


def open_source(
    source: Source, schema: SchemaLike, options: Mapping[str, object] | None = None
) -> tuple[_native.Data, _native.Schema | None]:
    """The rows of any source, with `schema` or else the one that the source was read with."""
    given = None if schema is None else _sources.to_schema(schema)
    if not isinstance(source, Dataset):
        return _sources.to_data(source, options), given
    if source._transform is not None:
        return _native.Data.table(source._collect()), given
    return source._data, given or source._schema
