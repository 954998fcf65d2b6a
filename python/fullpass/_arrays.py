"""Lists as NumPy arrays, and dicts of arrays as Arrow tables."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import Any, NamedTuple, TypeAlias

from fullpass import _native
from fullpass._errors import UsageError
from fullpass._frames import choose, unreadable

#: An output's name and dtype; how TensorFlow would present it: "dense", "var_len", "sparse" or
#: "ragged"; and the size of each axis within a row, with `None` where it varies.
Feature: TypeAlias = tuple[str, str, str, list[int | None]]


class RaggedArray(NamedTuple):
    """Lists of varying length. Row `i` is `values[offsets[i] : offsets[i + 1]]`.

    Attributes:
        values: The items of every list, end to end: an array, or a `RaggedArray` if they vary too.
        offsets: An array of `int64`, one longer than there are rows.
    """

    values: Any
    offsets: Any


class SparseArray(NamedTuple):
    """Values with their positions. Those of row `i` are at `offsets[i] : offsets[i + 1]`.

    Attributes:
        values: The values of every row, end to end.
        offsets: An array of `int64`, one longer than there are rows.
        indices: An array of `int64` with each value's position along each axis within its row.
        sizes: The length of each of those axes, or `None` where it has none.
    """

    values: Any
    offsets: Any
    indices: Any
    sizes: tuple[int | None, ...]


def from_arrays(arrays: Mapping[Any, Any], needed: Collection[str]) -> object:
    """The needed entries of a dict of arrays or lists, or else all of them, as a table."""
    names, columns = [str(name) for name in arrays], list(arrays.values())
    chosen = [(names[at], _as_array(names[at], columns[at])) for at in choose(names, needed)]
    rows = len(chosen[0][1]) if chosen else 0
    for name, array in chosen:
        if len(array) != rows:
            raise UsageError(f"'{name}' has {len(array)} rows, but '{chosen[0][0]}' has {rows}")
    parts = [(name, array.shape[1:], _elements(name, array)) for name, array in chosen]
    return _native.table_of_arrays(rows, parts)


def _as_array(name: str, column: Any) -> Any:
    import numpy as np

    if hasattr(column, "offsets") and isinstance(column, tuple) and len(column) == 2:
        column = _lists(column)
    if isinstance(column, list | tuple | range):
        return np.fromiter(column, object, len(column))
    array = np.asanyarray(column)
    if array.ndim == 0:
        raise UsageError(
            f"'{name}' must be an array or list with an entry for each row, not "
            f"{type(column).__name__}; a single row goes to transform_row"
        )
    return array


def _lists(column: Any) -> Any:
    """The rows of a `RaggedArray`, which is how lists of varying length come back."""
    if not isinstance(column, tuple):
        return column
    values, offsets = _lists(column[0]), column[1]
    return [values[offsets[row] : offsets[row + 1]] for row in range(len(offsets) - 1)]


def _elements(name: str, array: Any) -> object:
    import numpy as np

    if array.dtype.kind in "OSTU":
        return array.tolist()
    kind, nulls, values = array.dtype.kind, np.ma.getmaskarray(array), np.ma.getdata(array)
    if kind == "M":
        dtype, stored, nulls = "timestamp", "datetime64[us]", nulls | np.isnat(values)
    elif kind == "f":
        dtype = stored = "float32" if array.itemsize <= 4 else "float64"
        nulls = nulls | np.isnan(values)
    elif kind == "b":
        dtype = stored = "bool"
    elif kind in "iu":
        dtype, stored = values.dtype.name.replace("uint64", "int64"), "int64"
        if values.dtype.name == "uint64" and (values[~nulls] >= 2**63).any():
            raise unreadable(name, "it holds a value past the range of int64")
    else:
        raise unreadable(name, f"it holds values of type {array.dtype}")
    return dtype, values.astype(stored, copy=False).tobytes(), nulls.tobytes()
