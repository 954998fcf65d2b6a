"""The formats that a transform can be exported to. Their libraries are imported only to write."""

from __future__ import annotations

import importlib
import importlib.util
import os
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from fullpass import _native
from fullpass._errors import UsageError
from fullpass._fitted import FittedTransform


class _Format(NamedTuple):
    package: str
    libraries: tuple[str, ...]
    extra: str


FORMATS = {
    "saved-model": _Format("fullpass._export._saved_model", ("tensorflow",), "tensorflow"),
    "onnx": _Format("fullpass._export._onnx", ("onnx", "onnxruntime"), "onnx"),
}


def exporter(name: str) -> Callable[[_native.Fitted, os.PathLike[str]], None]:
    """The function that adds this format's files to a saved transform's folder."""
    if name not in FORMATS:
        raise UsageError(_native.no_such("export format", name, list(FORMATS)))
    package, libraries, extra = FORMATS[name]
    for library in libraries:
        if importlib.util.find_spec(library) is None:
            raise UsageError(f"exporting to {name} needs {library}; install fullpass[{extra}]")

    def write(fitted: _native.Fitted, folder: os.PathLike[str]) -> None:
        importlib.import_module(package).write(FittedTransform(fitted), Path(folder))

    return write
