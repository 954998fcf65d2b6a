"""Setting batches aside as files, so that every pass of a fit reads the same rows."""

from __future__ import annotations

import os
import uuid
from collections.abc import Iterable, Sequence
from typing import Any

from fullpass import _native
from fullpass._sources import PathLike

_FILE_BYTES = 64 << 20


def absolute(path: PathLike) -> str:
    """A folder or URL, as a worker with another working folder would find it."""
    folder = os.fspath(path)
    return folder.rstrip("/") if "://" in folder else os.path.abspath(os.path.expanduser(folder))


def new_folder(temporary: PathLike) -> str:
    """A name within a folder or URL that nothing else has."""
    return f"{absolute(temporary)}/fullpass-{uuid.uuid4().hex}"


def columns_holding(inputs: Iterable[str], columns: Sequence[str]) -> list[str]:
    """Those of a table's `columns` that are among `inputs`, or are structs with such a field."""
    names = {name for dotted in inputs for name in _with_parents(dotted)}
    # With no columns at all, a batch would lose its number of rows.
    return [column for column in columns if column in names] or list(columns[:1])


def _with_parents(dotted: str) -> list[str]:
    parts = dotted.split(".")
    return [".".join(parts[:end]) for end in range(1, len(parts) + 1)]


class Stage:
    """Writes Arrow files into a folder. Each has a new name, so a retry overwrites nothing."""

    def __init__(self, folder: str) -> None:
        self._folder = folder
        self._batches: list[Any] = []
        self._bytes = 0
        self._files: list[str] = []

    def add(self, batch: Any) -> None:
        """Takes a record batch."""
        if self._batches and (
            self._bytes >= _FILE_BYTES or batch.schema != self._batches[0].schema
        ):
            self._write()
        self._batches.append(batch)
        self._bytes += batch.nbytes

    def finish(self) -> list[str]:
        """The files that hold all the batches, in order."""
        if self._batches:
            self._write()
        return self._files

    def _write(self) -> None:
        import pyarrow

        sink = pyarrow.BufferOutputStream()
        with pyarrow.ipc.new_stream(sink, self._batches[0].schema) as writer:
            for batch in self._batches:
                writer.write_batch(batch)
        self._files.append(f"{self._folder}/{uuid.uuid4().hex}.arrows")
        _native.write_file(self._files[-1], sink.getvalue().to_pybytes())
        self._batches, self._bytes = [], 0
