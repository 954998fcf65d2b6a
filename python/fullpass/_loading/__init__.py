"""From a module file or a function to the `Tracer` that the engine calls."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import Any

from fullpass import _native
from fullpass._errors import FileError, TraceError, UsageError
from fullpass._loading.importer import Importer
from fullpass._loading.reach import Reach
from fullpass._tracer import Feature, PreprocessingFn, Tracer


def tracer_for(
    source: Tracer | PreprocessingFn | str | os.PathLike[str], custom_config: object
) -> Tracer:
    """The tracer for a function, or for the path of a module file."""
    if isinstance(source, Tracer):
        return source
    if isinstance(source, str | os.PathLike):
        return tracer_for_module(source, custom_config)
    return tracer_for_function(source, custom_config)


def tracer_for_module(
    path: str | os.PathLike[str],
    custom_config: object = None,
    entry_point: str = "preprocessing_fn",
) -> ModuleTracer:
    """Runs a module file, with compat in TensorFlow's place, and takes its function."""
    path = os.fspath(path)
    importer = Importer(os.path.abspath(path))
    try:
        with open(path, "rb"):
            pass
    except OSError as cause:
        error = FileError(f"cannot read the module file {path}: {cause.strerror}")
        error.file = path
        raise error from None
    try:
        names = vars(importer.run_module_file())
    except SyntaxError as cause:
        place = f"{cause.filename or path}:{cause.lineno or 1}"
        raise TraceError(f"{place} is not valid Python: {cause.msg}") from cause

    if entry_point not in names:
        functions = [name for name, value in names.items() if hasattr(value, "__code__")]
        raise UsageError(f"{path}: {_native.no_such('function', entry_point, functions)}")
    function = names[entry_point]
    if not callable(function):
        raise UsageError(f"{path}: {entry_point} must be a function, not {function!r}")
    return ModuleTracer(os.path.abspath(path), names, entry_point, importer, custom_config)


def tracer_for_function(function: PreprocessingFn, custom_config: object = None) -> Tracer:
    """Takes a function that the process has already defined."""
    if not callable(function):
        raise UsageError(f"expected a preprocessing function, not {function!r}")
    reach = Reach(function)
    if reach.uses_tensorflow and not reach.defers_to_python:
        raise UsageError(
            f"{getattr(function, '__name__', 'the function')} uses TensorFlow itself, which "
            "fullpass cannot trace; write `from fullpass.compat import tf, tft` in place of its "
            "imports, or pass the path of its module file, which needs no change"
        )
    return Tracer(function, tf_style=reach.uses_compat, custom_config=custom_config)


class ModuleTracer(Tracer):
    """The tracer of `entry_point` in the module file at `path`, which `importer` has loaded."""

    def __init__(
        self, path: str, names: dict[str, Any], entry_point: str, importer: Importer, config: object
    ) -> None:
        function = names[entry_point]
        tf_style = importer.imported_compat or _is_tf_style(Reach(function), importer)
        super().__init__(function, tf_style=tf_style, custom_config=config)
        self.path, self.importer = path, importer
        self._names, self.entry_point = names, entry_point

    def defines(self, name: str) -> bool:
        """Whether the module file has this name."""
        return name in self._names

    def __reduce__(self) -> tuple[object, ...]:
        return tracer_for_module, (self.path, self._custom_config, self.entry_point)

    def trace(self, features: Iterable[Feature]) -> _native.Pipeline:
        with self.importer.modules.published():
            return super().trace(features)


def _is_tf_style(reach: Reach, importer: Importer) -> bool:
    """Whether a function expects tensors, though its module did not import compat as it loaded."""
    # A module that has never heard of fullpass was written for tf.Transform.
    is_native = importer.imported_fullpass or "fullpass" in reach.imports
    if reach.uses_compat or not is_native:
        return True
    # What `fp.apply_python` calls may import the real TensorFlow.
    return "apply_python" not in reach.names and any(map(importer.leads_to_compat, reach.imports))
