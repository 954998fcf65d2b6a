"""The user's functions, from whichever of its properties an execution names them by."""

from __future__ import annotations

import functools
import importlib.util
import os
import zipfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from typing import Any, NamedTuple

from tfx.components.util import udf_utils
from tfx.dsl.io import fileio
from tfx.utils import json_utils

from fullpass._errors import UsageError
from fullpass._loading import ModuleTracer, tracer_for_module
from fullpass._native import Scratch
from fullpass._tracer import has_parameter

_UPDATER = "stats_options_updater_fn"

Updater = Callable[[Any, Any], Any]


class UserCode(NamedTuple):
    tracer: ModuleTracer
    stats_options_updater: Updater | None


@contextmanager
def user_code(properties: Mapping[str, Any]) -> Iterator[UserCode]:
    """Loads a private copy of the module, so the one that the Trainer imports is not affected."""
    config = json_utils.loads(properties.get("custom_config") or "null") or {}
    with closing(Scratch()) as scratch:
        file, function = _locate(properties, scratch.path)
        tracer = tracer_for_module(file, config, function)
        in_module = not properties.get("preprocessing_fn") and tracer.defines(_UPDATER)
        has_updater = in_module or properties.get(_UPDATER)
        yield UserCode(tracer, _updater(properties, config) if has_updater else None)


def _locate(properties: Mapping[str, Any], folder: str) -> tuple[str, str]:
    """A local file and the name of its function. What is not local is fetched into `folder`."""
    given = [
        key for key in ("module_file", "module_path", "preprocessing_fn") if properties.get(key)
    ]
    if len(given) != 1:
        raise UsageError("give exactly one of module_file and preprocessing_fn")
    value = properties[given[0]]
    if given == ["preprocessing_fn"]:
        module, _, function = value.rpartition(".")
        return _source_of(module, f"preprocessing_fn {value!r}"), function
    if given == ["module_file"]:
        return _local(value, folder), "preprocessing_fn"
    # A runner replaces `module_file` by a wheel of it and of the files beside it.
    module, wheels = udf_utils.decode_user_module_key(value)
    if not wheels:
        return _source_of(module, f"module_path {value!r}"), "preprocessing_fn"
    with zipfile.ZipFile(_local(wheels[0], folder)) as wheel:
        wheel.extractall(folder)
    return os.path.join(folder, f"{module}.py"), "preprocessing_fn"


def _local(path: str, folder: str) -> str:
    if "://" not in path:
        return path
    copy = os.path.join(folder, os.path.basename(path))
    fileio.copy(path, copy)
    return copy


def _source_of(module: str, subject: str) -> str:
    """The file of a module, which is not imported."""
    try:
        spec = importlib.util.find_spec(module)
    except (ModuleNotFoundError, ValueError):
        spec = None
    if spec is None or spec.origin is None or not spec.origin.endswith(".py"):
        raise UsageError(f"{subject}: {module!r} is not a Python file that can be imported")
    return spec.origin


def _updater(properties: Mapping[str, Any], config: object) -> Updater:
    """It works on TensorFlow Data Validation's own objects, so it is imported as TFX would."""

    @functools.cache
    def load() -> Any:
        return udf_utils.get_fn(dict(properties), _UPDATER)

    def update(stats_type: Any, options: Any) -> Any:
        extra = {"custom_config": config} if has_parameter(load(), "custom_config") else {}
        return load()(stats_type, options, **extra)

    return update
