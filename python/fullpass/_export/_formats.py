"""The formats that a transform can be exported to. Their libraries are imported only on use."""

from __future__ import annotations

import importlib
import importlib.util
import os
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from fullpass import _native
from fullpass._errors import UsageError
from fullpass._export._graph import NativeStep, Node
from fullpass._fitted import FittedTransform


class _Format(NamedTuple):
    package: str
    libraries: tuple[str, ...]
    extra: str


FORMATS = {
    "saved-model": _Format("fullpass._export._saved_model", ("tensorflow",), "tensorflow"),
    "onnx": _Format("fullpass._export._onnx", ("onnx", "onnxruntime"), "onnx"),
}


class Exporter:
    """One format, as the engine calls it."""

    def __init__(self, name: str) -> None:
        if name not in FORMATS:
            raise UsageError(_native.no_such("export format", name, list(FORMATS)))
        self._package, libraries, extra = FORMATS[name]
        for library in libraries:
            if importlib.util.find_spec(library) is None:
                raise UsageError(f"exporting to {name} needs {library}; install fullpass[{extra}]")

    def check(self, steps: Iterable[NativeStep]) -> None:
        """Refuses those steps of a transform to come that the format never takes."""
        rules = importlib.import_module(f"{self._package}.rules").RULES
        for node in (Node.of(step, ()) for step in steps):
            if node.kind == "apply":
                rules.screen(node)

    def write(self, fitted: _native.Fitted, folder: os.PathLike[str]) -> None:
        """Adds the format's files to a saved transform's folder."""
        importlib.import_module(self._package).write(FittedTransform(fitted), _plain(folder))


def _plain(folder: os.PathLike[str]) -> Path:
    """Windows resolves a path to a verbatim one, to which TensorFlow could not join with `/`."""
    text = os.fspath(folder)
    if os.name == "nt":
        text = text.replace("\\\\?\\UNC\\", "\\\\").removeprefix("\\\\?\\")
    return Path(text)
