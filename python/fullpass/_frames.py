"""pandas and Polars frames as Arrow tables, and back."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import Any

from fullpass import _native, _pyarrow
from fullpass._errors import DataError, SchemaError, UsageError


def from_pandas(frame: Any, needed: Collection[str]) -> Any:
    """The needed columns of a DataFrame, or else all of them, as a pyarrow table."""
    pyarrow = _import_pyarrow()

    names = [str(name) for name in frame.columns]
    wanted = choose(names, needed)
    arrays = []
    for position in wanted:
        try:
            arrays.append(pyarrow.Array.from_pandas(frame.iloc[:, position]))
        except (pyarrow.ArrowException, OverflowError, TypeError, UnicodeError) as cause:
            raise unreadable(names[position], str(cause)) from None
    if not arrays:
        return pyarrow.table([pyarrow.nulls(len(frame))], names=[""]).select([])
    return pyarrow.table(arrays, names=[names[position] for position in wanted])


def from_polars(frame: Any, needed: Collection[str]) -> Any:
    """The needed columns of a DataFrame or LazyFrame, or else all, in types that Arrow has."""
    import polars

    def portable(name: str, dtype: Any) -> Any:
        if dtype == polars.Null:  # Polars exports it with a buffer that Arrow does not allow
            return polars.String
        if dtype == polars.List:
            return polars.List(portable(name, dtype.inner))
        if dtype == polars.Array:
            return polars.Array(portable(name, dtype.inner), dtype.size)
        if dtype == polars.Struct:
            return polars.Struct(
                {field.name: portable(name, field.dtype) for field in dtype.fields}
            )
        # An Object column would cross as the addresses of its objects.
        if dtype == polars.Object or str(dtype) in ("Int128", "UInt128"):
            raise unreadable(name, f"it holds values of type {dtype}")
        return dtype

    columns = list(frame.collect_schema().items())
    wanted = choose([name for name, _ in columns], needed)
    chosen = frame.select(polars.nth(wanted))
    if isinstance(chosen, polars.LazyFrame):
        chosen = chosen.collect()
    return polars.DataFrame({c.name: c.cast(portable(c.name, c.dtype)) for c in chosen})


def to_pandas(table: Any, index: Sequence[Any] | None = None) -> Any:
    """An Arrow table as a DataFrame. Integers with nulls stay integers, as floats would round."""
    import pandas

    pyarrow = _import_pyarrow()
    table = _pyarrow.table(table)
    frame = table.to_pandas()
    for name, values in zip(table.column_names, table.columns, strict=True):
        elements = values
        while hasattr(elements.type, "value_type"):
            elements = pyarrow.chunked_array(
                [chunk.flatten() for chunk in elements.chunks], elements.type.value_type
            )
        if not (elements.null_count and pyarrow.types.is_integer(elements.type)):
            continue
        if elements is values:
            dtype = pandas.api.types.pandas_dtype(str(values.type).title().replace("Ui", "UI"))
            frame[name] = dtype.__from_arrow__(values)
        else:
            frame[name] = pandas.Series(values.to_pylist(), dtype=object)
    return frame if index is None else frame.set_axis(index)


def _import_pyarrow() -> Any:
    try:
        import pyarrow
    except ModuleNotFoundError:
        raise UsageError("a pandas frame needs pyarrow; pip install 'fullpass[pandas]'") from None
    return pyarrow


def choose(names: list[str], needed: Collection[str]) -> list[int]:
    """Converting copies and may fail, so it is kept to the columns that will be read."""
    known, chosen = set(names), set()
    for name in needed:
        # A dotted name may be that of a field within a column.
        outer = {name[:end] for end, mark in enumerate(name) if mark == "."}
        found = {name} if name in known else outer & known
        if not found:
            raise SchemaError(_native.no_such("column", name, names))
        chosen |= found
    return [position for position, name in enumerate(names) if not needed or name in chosen]


def unreadable(name: str, reason: str) -> DataError:
    error = DataError(f"column '{name}': cannot be read: {reason}; convert it or leave it out")
    error.column = name
    return error
