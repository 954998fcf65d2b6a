"""Transforming data in memory as one dataset, whose rows may be dropped or grouped."""

from __future__ import annotations

from typing import Any

from fullpass import _frames, _native, _pyarrow, _sources
from fullpass._sources import Resources, Source


def transform(
    fitted: _native.Fitted, whole: _native.Whole, data: Source, allowed: Resources
) -> Any:
    """What `fitted` gives for all of `data` together, as the same kind of data."""
    if isinstance(data, list | tuple):
        return whole.to_dicts(data, allowed)
    table = _sources.to_arrow(data, whole.inputs())
    is_frame = _sources.is_instance(data, "pandas", "DataFrame")
    if is_frame and not whole.is_grouped():
        return _with_index(fitted, whole, table, data.index, allowed)
    result = fitted.transform_data(_native.Data.table(table), allowed)
    if _sources.is_instance(data, "pyarrow", "RecordBatch"):
        return _one_batch(result)
    return _frames.to_pandas(result) if is_frame else _sources.like(result, data)


def _with_index(
    fitted: _native.Fitted, whole: _native.Whole, table: Any, index: Any, allowed: Resources
) -> Any:
    """A row that is kept has its own label, since pandas lines frames up by label."""
    import numpy
    import pyarrow

    table = _pyarrow.table(table)
    names = [*table.column_names, *dict(fitted.outputs())]
    unused = "#" * (1 + max(map(len, names)))
    columns = [*table.columns, numpy.arange(len(index), dtype=numpy.int64)]
    numbered = _sources.to_data(pyarrow.table(columns, names=[*table.column_names, unused]))
    result = _pyarrow.table(whole.with_numbers(unused).transform_data(numbered, allowed))
    return _frames.to_pandas(result.drop([unused]), index.take(result[unused].to_numpy()))


def _one_batch(result: Any) -> Any:
    import pyarrow

    table = _pyarrow.table(result)
    return pyarrow.record_batch([c.combine_chunks() for c in table.columns], schema=table.schema)
