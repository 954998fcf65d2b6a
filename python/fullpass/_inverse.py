"""The forms in which predictions are given to `FittedTransform.inverse`, and go back."""

from __future__ import annotations

import sys
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from fullpass._errors import UsageError
from fullpass._sources import is_instance

if TYPE_CHECKING:
    from fullpass._fitted import FittedTransform


def column_names(data: Any) -> tuple[str, ...]:
    """The keys of a dict or of a list of dicts, or the columns of a table."""
    if isinstance(data, list | tuple) and all(isinstance(row, Mapping) for row in data):
        return tuple({name: None for row in data for name in row})
    if is_instance(data, "polars", "DataFrame", "LazyFrame"):
        return tuple(data.collect_schema())
    if is_instance(data, "pyarrow", "Table", "RecordBatch", "RecordBatchReader"):
        return tuple(data.schema.names)
    if isinstance(data, Mapping) or is_instance(data, "pandas", "DataFrame"):
        return tuple(str(name) for name in data)
    raise UsageError(
        "give an output's name and its values, as in inverse('label', predictions), or else a "
        f"dict, a list of dicts or a table, not {type(data).__name__}"
    )


def undo(inverse: FittedTransform, columns: Mapping[str, Any]) -> dict[str, Any]:
    """Applies `inverse` to one row's values or to whole columns, and keeps the kind of each."""
    types = inverse.inputs
    plain = {name: _plain(columns[name]) for name in types}
    lengths = {name: len(plain[name]) for name in types if _is_column(columns[name], types[name])}
    if not lengths:
        row = inverse.transform_row(plain)
        return {name: _like(row[name], columns[name], ty) for name, ty in inverse.outputs.items()}
    if len(set(lengths.values())) > 1:
        raise UsageError(f"the columns have different lengths: {lengths}")
    count = max(lengths.values())
    whole = [plain[name] if name in lengths else [plain[name]] * count for name in types]
    rows = inverse.transform(
        [dict(zip(types, row, strict=True)) for row in zip(*whole, strict=True)]
    )
    return {
        name: _like([row[name] for row in rows], columns[name], ty)
        for name, ty in inverse.outputs.items()
    }


def _plain(values: Any) -> Any:
    if is_instance(values, "pyarrow", "Array", "ChunkedArray"):
        return values.to_pylist()
    if is_instance(values, "polars", "Series"):
        return values.to_list()
    if is_instance(values, "pandas", "Series"):
        return values.astype(object).where(values.notna(), None).tolist()
    return sys.modules["numpy"].asanyarray(values).tolist() if _is_array(values) else values


def _is_array(values: Any) -> bool:
    return hasattr(values, "__array__")


def _is_column(values: Any, ty: str) -> bool:
    """Whether `values` has more axes than one row of type `ty`."""
    axes = ty.partition("[")[2].rstrip("]?")
    if _is_series(values):
        return True
    if axes == "1" and _depth(values) == 1:
        return len(values) != 1
    return _depth(values) > (axes.count(",") + 1 if axes else 0)


def _is_series(values: Any) -> bool:
    return (
        is_instance(values, "pyarrow", "Array", "ChunkedArray")
        or is_instance(values, "polars", "Series")
        or is_instance(values, "pandas", "Series")
    )


def _depth(values: Any) -> int:
    if _is_array(values) and str(values.dtype) != "object":
        return len(values.shape)
    if not isinstance(values, list | tuple) and not _is_array(values):
        return 0
    return 1 + _depth(next((item for item in values if item is not None), None))


def _like(result: Any, given: Any, ty: str) -> Any:
    """`result`, of type `ty` and in plain values, as the kind of thing that was `given`."""
    if is_instance(given, "pyarrow", "Array", "ChunkedArray"):
        return sys.modules["pyarrow"].array(result)
    if is_instance(given, "polars", "Series"):
        return sys.modules["polars"].Series(given.name, result)
    if not _is_array(given) or not isinstance(result, list):
        return result
    array = _to_numpy(result, ty)
    if is_instance(given, "pandas", "Series"):
        items = array if array.ndim == 1 else list(array)
        return sys.modules["pandas"].Series(items, index=given.index, name=given.name)
    shape = tuple(given.shape)
    return array.reshape(shape) if array.size == shape[0] and set(shape[1:]) <= {1} else array


def _to_numpy(result: list[Any], ty: str) -> Any:
    """A null is NaN among floats, and `None` among anything else."""
    import numpy

    dtype = ty.partition("[")[0].rstrip("?")
    if "*" not in ty and None not in result:
        objects = numpy.array(result, dtype=object)
        is_plain = dtype.startswith(("int", "bool")) and None not in objects.flat
        return objects.astype(dtype) if is_plain or dtype.startswith("float") else objects
    if dtype.startswith("float") and "[" not in ty:
        return numpy.array(result, dtype=dtype)
    return numpy.fromiter(result, dtype=object, count=len(result))
