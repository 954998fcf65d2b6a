"""Sending the user's own Python to workers, for a graph that calls it."""

from __future__ import annotations

import atexit
import functools
import importlib
import itertools
import os
import pickle
import re
import sys
from collections.abc import Iterator
from pathlib import Path, PurePath
from types import ModuleType
from typing import NamedTuple

from fullpass import _native
from fullpass._errors import UsageError, is_users
from fullpass._fitted import FittedTransform
from fullpass._loading import ModuleTracer, tracer_for_module
from fullpass._loading.search import is_installed
from fullpass._tracer import Tracer

#: Each runner's copy of cloudpickle, which its workers are sure to have.
_PICKLERS = {"beam": "apache_beam.internal.cloudpickle.cloudpickle", "spark": "pyspark.cloudpickle"}

#: A larger file beside a module is taken for data, even if the module names it.
_LARGEST_FILE = 32 << 20


class _ModuleFiles(NamedTuple):
    """A module file and what it needs, by their paths on the driver.

    The paths are pure, since a `WindowsPath` cannot be unpickled on another system.
    """

    path: PurePath
    contents: dict[PurePath, bytes]
    #: The folders on `sys.path` that some of them were imported from.
    homes: list[PurePath]
    custom_config: object
    entry_point: str


def pack(tracer: Tracer, runner: str) -> bytes:
    """A tracer, for the workers of `runner`. They need none of the driver's files."""
    if isinstance(tracer, ModuleTracer):
        return pickle.dumps(_files_of(tracer))
    pickler = importlib.import_module(_PICKLERS[runner])
    own = list(_modules_beside(tracer._function))
    own = [m for m in own if m.__name__ not in pickler.list_registry_pickle_by_value()]
    for module in own:
        pickler.register_pickle_by_value(module)
    try:
        return bytes(pickler.dumps(tracer))
    except (pickle.PicklingError, TypeError) as cause:
        raise UsageError(
            f"the function cannot be sent to workers: {cause}; put it in a module file"
        ) from cause
    finally:
        for module in own:
            pickler.unregister_pickle_by_value(module)


@functools.lru_cache(maxsize=4)
def unpack(code: bytes) -> Tracer:
    """The tracer that was packed."""
    packed: Tracer | _ModuleFiles = pickle.loads(code)
    if isinstance(packed, Tracer):
        return packed
    scratch = _native.Scratch()
    atexit.register(scratch.close)

    def copy_of(path: PurePath) -> Path:
        return Path(scratch.path, *path.parts[1:])

    for path, content in packed.contents.items():
        copy_of(path).parent.mkdir(parents=True, exist_ok=True)
        copy_of(path).write_bytes(content)
    sys.path.extend(str(copy_of(home)) for home in packed.homes)
    return tracer_for_module(copy_of(packed.path), packed.custom_config, packed.entry_point)


def pack_transform(fitted: FittedTransform, runner: str) -> bytes:
    """A fitted transform, with any Python that it calls."""
    manifest, constants, tracer = fitted._native.pack()
    code = pack(tracer, runner) if isinstance(tracer, Tracer) else None
    return pickle.dumps((_native.VERSION, manifest, constants, code))


def unpack_transform(packed: bytes) -> FittedTransform:
    """The transform that was packed."""
    version, manifest, constants, code = pickle.loads(packed)
    require_version(version)
    return FittedTransform(_native.Fitted.unpack(manifest, constants, code and unpack(code)))


def require_version(drivers: str) -> None:
    """Fails unless this worker has the same version of fullpass as its driver."""
    if drivers != _native.VERSION:
        raise UsageError(
            f"a worker has fullpass {_native.VERSION}, and the driver has {drivers}; install the "
            "same version on both"
        )


def _files_of(tracer: ModuleTracer) -> _ModuleFiles:
    """The user's modules that are loaded, and the files beside them that any of those mention."""
    files = (vars(module).get("__file__") for module in tracer.importer.modules.values())
    loaded = {Path(file) for file in files if file and not is_installed(file)}
    # The packages that hold a module file are never run, but they give it its name.
    packages = (folder / "__init__.py" for folder in Path(tracer.path).parents)
    wanted = {Path(tracer.path), *loaded, *itertools.takewhile(Path.is_file, packages)}
    contents = dict[Path, bytes]()
    while wanted:
        path = wanted.pop()
        contents[path] = path.read_bytes()
        if path.suffix == ".py":
            wanted |= set(_mentioned(path.parent, contents[path])) - contents.keys()
    homes = [PurePath(os.path.abspath(folder)) for folder in sys.path]
    homes = [home for home in homes if any(path.is_relative_to(home) for path in loaded)]
    return _ModuleFiles(
        PurePath(tracer.path),
        {PurePath(path): content for path, content in contents.items()},
        homes,
        tracer._custom_config,
        tracer.entry_point,
    )


def _mentioned(folder: Path, source: bytes) -> Iterator[Path]:
    """The files in `folder`, or in folders there, whose names are in `source`.

    That finds a module that is imported late and a table that is read while tracing, and leaves
    behind whatever else lies there.
    """
    for path in folder.iterdir():
        name = os.fsencode(path.stem if path.suffix == ".py" else path.name)
        is_named = name in source and re.search(rb"(?<!\w)%s(?!\w)" % re.escape(name), source)
        if not (is_named or name == b"__init__") or not os.access(path, os.R_OK):
            continue
        if path.is_dir() and not path.is_symlink():
            yield from _mentioned(path, source)
        elif path.is_file() and path.stat().st_size <= _LARGEST_FILE:
            yield path


def _modules_beside(function: object) -> Iterator[ModuleType]:
    """The modules in the folder of the one that defines `function`, unless that is installed."""
    own = getattr(sys.modules.get(getattr(function, "__module__", "")), "__file__", None)
    if not own or is_installed(own) or not is_users(own):
        return
    for name, module in list(sys.modules.items()):
        file = getattr(module, "__dict__", {}).get("__file__")
        if file and name == module.__name__ and os.path.dirname(file) == os.path.dirname(own):
            yield module
