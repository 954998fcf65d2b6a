"""Files that are read, and transformed, only when their rows are asked for."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from fullpass import _frames, _native, _pyarrow, _sources
from fullpass._batches import Batches
from fullpass._errors import UsageError
from fullpass._sources import PathLike, Resources, SchemaLike, Source

if TYPE_CHECKING:
    from fullpass._fitted import FittedTransform


class Dataset:
    """Rows in files. `read` makes one, as does `FittedTransform.transform` given files.

    It is an Arrow stream, so `pyarrow.RecordBatchReader.from_stream(dataset)` and the like read
    it batch by batch, in bounded memory. It pickles as the paths of its files.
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
        self._selection: _native.Fitted | None = None

    def batches(
        self,
        batch_size: int,
        *,
        drop_final_batch: bool = False,
        num_epochs: int | None = None,
        shuffle: bool = True,
        shuffle_buffer_size: int = 10_000,
        shuffle_seed: int | None = None,
        prefetch_buffer_size: int | None = None,
        reader_num_threads: int | None = None,
        parser_num_threads: int | None = None,
        sloppy_ordering: bool = False,
        label_key: str | None = None,
        columns: Sequence[str] | None = None,
        transform: FittedTransform | None = None,
        rank: int = 0,
        world_size: int = 1,
    ) -> Batches:
        """The rows as batches of NumPy arrays, with the options of `TensorFlowDatasetOptions`.

        For prefetching and threads, `tf.data.AUTOTUNE` means the default.

        Args:
            batch_size: The rows in each batch. A batch may hold the end of one epoch and the start
                of the next.
            drop_final_batch: Whether to leave out a last batch that is short.
            num_epochs: How many times to read the data. By default, without end.
            shuffle: Whether to shuffle files, row groups and rows, anew for each epoch.
            shuffle_buffer_size: How many rows are shuffled together.
            shuffle_seed: Decides the order. By default it is random.
            prefetch_buffer_size: How many batches to keep ready. By default, about 8,192 rows.
            reader_num_threads: The threads that read and decompress files. By default, one for
                each core, up to 4.
            parser_num_threads: The threads that decode and transform rows. By default, one for
                each core, up to 8.
            sloppy_ordering: Whether rows may come from whichever file is ready first. Otherwise,
                unlike in TFXIO, threads never change the order.
            label_key: A feature to give apart, so that each batch is `(features, label)`.
            columns: The features to give. Nothing else is decoded or computed.
            transform: A fitted transform to apply as the rows are read.
            rank: Which of the processes that train this is, counted from 0.
            world_size: How many there are. Each gets other rows, and as many batches.

        Example:
            >>> import fullpass as fp
            >>> data = fp.read([{"x": 0.5, "y": 1}, {"x": 1.5, "y": 0}])
            >>> list(data.batches(2, num_epochs=1, shuffle=False, label_key="y"))
            [({'x': array([0.5, 1.5])}, array([1, 0]))]
        """
        _check_columns(columns)
        if transform is not None and not hasattr(transform, "_native"):
            raise UsageError(f"transform must be a FittedTransform, not {transform!r}")
        source: Dataset = self if transform is None else transform.transform(self)
        threads = self._resources[0]
        options = {
            "batch_size": batch_size,
            "drop_final_batch": drop_final_batch,
            "num_epochs": num_epochs,
            "shuffle": shuffle,
            "shuffle_buffer_size": shuffle_buffer_size,
            "shuffle_seed": shuffle_seed,
            "prefetch_buffer_size": prefetch_buffer_size,
            "reader_num_threads": reader_num_threads,
            "parser_num_threads": threads if parser_num_threads is None else parser_num_threads,
            "sloppy_ordering": sloppy_ordering,
            "rank": rank,
            "world_size": world_size,
        }
        return Batches(source._data, source._program(columns), options, label_key)

    @property
    def types(self) -> dict[str, str]:
        """The type of each column, in the form that `schema=` and `explain` take.

        Without a schema, finding them takes a pass over CSV, JSON and TFRecord files.

        Example:
            >>> import fullpass as fp
            >>> fp.read([{"fare": 4.5, "tags": ["late"]}]).types
            {'fare': 'float64?', 'tags': 'string[*]?'}
        """
        return dict(self._program().outputs())

    @property
    def arrow_schema(self) -> Any:
        """The columns and their types, as a `pyarrow.Schema`.

        Example:
            >>> import fullpass as fp
            >>> fp.read([{"fare": 4.5, "car": "cab"}]).arrow_schema
            fare: double
            car: string
        """
        return _pyarrow.schema(self._program().arrow_schema())

    def to_arrow(self) -> Any:
        """All the rows, as a `pyarrow.Table`.

        Example:
            >>> import fullpass as fp
            >>> data = fp.read([{"x": 1}, {"x": 2}, {"x": 3}])
            >>> data.to_arrow().to_pydict()
            {'x': [1, 2, 3]}
        """
        return _pyarrow.table(self._collect())

    def to_polars(self) -> Any:
        """All the rows, as a `polars.DataFrame`.

        Example:
            >>> import fullpass as fp
            >>> data = fp.read([{"x": 1}, {"x": 2}, {"x": 3}])
            >>> data.to_polars()["x"].to_list()
            [1, 2, 3]
        """
        import polars

        return polars.DataFrame(self._collect())

    def to_pandas(self) -> Any:
        """All the rows, as a `pandas.DataFrame`.

        Example:
            >>> import fullpass as fp
            >>> data = fp.read([{"x": 1}, {"x": 2}, {"x": 3}])
            >>> data.to_pandas()["x"].tolist()
            [1, 2, 3]
        """
        return _frames.to_pandas(self._collect())

    def write(
        self,
        output: PathLike,
        *,
        split: str = "train",
        format: str | None = None,
        overwrite: bool = False,
    ) -> None:
        """Writes an output folder, as `fullpass transform` does.

        Example:
            >>> import fullpass as fp
            >>> data = fp.read([{"x": 1}, {"x": 2}, {"x": 3}])
            >>> data.write("written", split="eval", format="csv")
            >>> fp.read("written/transformed_examples/Split-eval").to_arrow().to_pydict()
            {'x': [1, 2, 3]}
        """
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

    def _program(self, columns: Sequence[str] | None = None) -> _native.Fitted:
        """The transform that gives the rows. Plain reading is one that passes its inputs on."""
        program = self._transform or self._selection
        if program is None:
            if columns and not self._columns:
                return self._data.select(self._schema, columns, self._resources)
            program = self._data.select(self._schema, self._columns, self._resources)
            self._selection = program
        return program if columns is None else program.select(columns)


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
    r"""Opens files without reading their rows.

    Args:
        source: A path, folder or glob, or a list of them; or rows in memory, as `analyze` takes.
        schema: The columns' types. By default those of a transformed split are found beside it,
            and any others are inferred.
        columns: The columns to give as a table or in batches. By default, all.
        encoding: The encoding of CSV files that are not UTF-8, such as `"windows-1252"`.
        delimiter: The character between CSV fields.
        decimal: The decimal mark in CSV files, `"."` or `","`. The other may separate thousands.
        date_order: How CSV files write a date such as 01/02/2024: `"dmy"`, `"mdy"` or `"ymd"`.
        header_line: The line of each CSV file that names its columns, counted from 1.
        footer_lines: How many lines at the end of each CSV file, such as totals, to leave out.
        raw_records: The name of one column of bytes, to hold each record or line unparsed.

    Example:
        >>> import fullpass as fp
        >>> from pathlib import Path
        >>> _ = Path("trips.csv").write_text("fare;car\n4,5;cab\n;van\n")
        >>> fp.read("trips.csv").to_arrow().to_pylist()
        [{'fare': 4.5, 'car': 'cab'}, {'fare': None, 'car': 'van'}]
    """
    _check_columns(columns)
    options = {
        "encoding": encoding,
        "delimiter": delimiter,
        "decimal": decimal,
        "date_order": date_order,
        "header_line": header_line,
        "footer_lines": footer_lines,
        "raw_records": raw_records,
    }
    data, given = open_source(source, schema, options, later=True)
    return Dataset(data, schema=given, columns=None if columns is None else list(columns))


def _check_columns(columns: Sequence[str] | None) -> None:
    if isinstance(columns, str) or (columns is not None and len(columns) == 0):
        raise UsageError(f"columns must be a list of at least one name, not {columns!r}")


def open_source(
    source: Source,
    schema: SchemaLike,
    options: Mapping[str, object] | None = None,
    *,
    later: bool = False,
) -> tuple[_native.Data, _native.Schema | None]:
    """The rows of any source, with `schema` or else the one that the source was read with."""
    given = None if schema is None else _sources.to_schema(schema)
    if not isinstance(source, Dataset):
        return _sources.to_data(source, options, later=later), given
    if source._transform is not None:
        return _native.Data.table(source._collect()), given
    return source._data, given or source._schema
