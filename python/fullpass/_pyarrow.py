"""Tables to and from pyarrow, which has had Arrow's PyCapsule interface only since version 14.

Some environments, such as TFX's, hold it at an older one. There the same C structures cross by
their addresses.
"""

from __future__ import annotations

import functools
from typing import Any

_STREAM, _ARRAY, _SCHEMA = b"arrow_array_stream", b"arrow_array", b"arrow_schema"
_LARGEST_STRUCTURE = 80  # bytes, in an ArrowArray


@functools.cache
def _has_capsules() -> bool:
    import pyarrow

    return hasattr(pyarrow.Table, "__arrow_c_stream__")


def table(source: Any) -> Any:
    """Any Arrow stream as a `pyarrow.Table`."""
    import pyarrow

    if _has_capsules():
        return pyarrow.table(source)
    if isinstance(source, pyarrow.Table):
        return source
    capsule = source.__arrow_c_stream__()
    return pyarrow.RecordBatchReader._import_from_c(_address(capsule, _STREAM)).read_all()


def record_batch(source: Any) -> Any:
    """One of the engine's batches as a `pyarrow.RecordBatch`."""
    import pyarrow

    if _has_capsules():
        return pyarrow.record_batch(source)
    types, values = source.__arrow_c_array__()
    addresses = _address(values, _ARRAY), _address(types, _SCHEMA)
    return pyarrow.RecordBatch._import_from_c(*addresses)


def schema(source: Any) -> Any:
    """One of the engine's schemas as a `pyarrow.Schema`."""
    import pyarrow

    if _has_capsules():
        return pyarrow.schema(source)
    capsule = source.__arrow_c_schema__()
    return pyarrow.Schema._import_from_c(_address(capsule, _SCHEMA))


def exportable(source: Any) -> Any:
    """A pyarrow table, batch or reader, as something that the engine can take once."""
    if _has_capsules():
        return source
    import pyarrow

    if isinstance(source, pyarrow.RecordBatch):
        return _Batch(source)
    return _Stream(source.to_reader() if isinstance(source, pyarrow.Table) else source)


class _Stream:
    def __init__(self, reader: Any) -> None:
        self._reader = reader

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        stream = _Structure(_STREAM)
        self._reader._export_to_c(stream.address)
        self._lent = stream
        return stream.capsule


class _Batch:
    def __init__(self, batch: Any) -> None:
        self._batch = batch

    def __arrow_c_array__(self, requested_schema: object = None) -> object:
        types, values = self._lent = _Structure(_SCHEMA), _Structure(_ARRAY)
        self._batch._export_to_c(values.address, types.address)
        return types.capsule, values.capsule


class _Structure:
    """Room for one, which must outlive its capsule's use. The engine moves it out at once."""

    def __init__(self, name: bytes) -> None:
        import ctypes

        self._room = ctypes.create_string_buffer(_LARGEST_STRUCTURE)
        self.address = ctypes.addressof(self._room)
        kind = ctypes.PYFUNCTYPE(
            ctypes.py_object, ctypes.c_void_p, ctypes.c_char_p, ctypes.c_void_p
        )
        self.capsule = kind(("PyCapsule_New", ctypes.pythonapi))(self.address, name, None)


def _address(capsule: object, name: bytes) -> int:
    import ctypes

    kind = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
    return int(kind(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, name))
