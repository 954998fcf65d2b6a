"""Where a module file's imports are found, and which of them are the user's own code."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Iterable, Iterator
from importlib.machinery import EXTENSION_SUFFIXES, ModuleSpec, PathFinder
from importlib.util import spec_from_file_location

#: The packages that compat replaces, and its names for them.
TENSORFLOW = {"tensorflow": "tf", "tensorflow_transform": "tft"}

_IMPORTS_TENSORFLOW = re.compile(
    rb"^[ \t]*(?:from|import(?: [\w. ]+,)*) +(?:tensorflow|tensorflow_transform)\b", re.MULTILINE
)
_UNCONDITIONAL_IMPORT = re.compile(rb"\n(?:from|import) +(\w+)")


def is_installed(path: str) -> bool:
    """Whether a package manager put this file where it is."""
    return not {"site-packages", "dist-packages"}.isdisjoint(path.split(os.sep))


def find_in(name: str, folders: Iterable[str]) -> ModuleSpec | None:
    """Finds an undotted name among `folders`."""
    return PathFinder.find_spec(name, [os.path.abspath(folder) for folder in folders])


class Search:
    """Finds top-level modules beside a module file, above it, and wherever the process would.

    Attributes:
        path: What the module file sees as `sys.path`.
        package: The dotted name of the package that holds the module file, or "".
    """

    def __init__(self, module_file: str) -> None:
        self._folder = root = os.path.dirname(module_file)
        packages: list[str] = []
        while _is_package(root) and os.path.basename(root).isidentifier():
            root, name = os.path.split(root)
            packages.insert(0, name)
        self.package = ".".join(packages)
        self._root = root
        self.path = [self._folder, *sys.path, root]

    def sibling(self, name: str) -> ModuleSpec | None:
        """The module or regular package of this name that holds the module file or is beside it."""
        holds_it = name == self.package.partition(".")[0]
        spec = find_in(name, [self._root if holds_it else self._folder])
        return spec if spec and spec.origin else None

    def find(self, name: str) -> ModuleSpec | None:
        """The module that `import name` means."""
        spec = self.sibling(name) or find_in(name, self.path)
        if spec and spec.origin:
            return spec
        # An editable install is found by a finder of its own.
        others = (finder.find_spec(name, None) for finder in sys.meta_path if finder != PathFinder)
        return next(filter(None, others), spec) or self.ancestor(name)

    def ancestor(self, name: str) -> ModuleSpec | None:
        """The nearest folder of this name above the module file, as a package."""
        parent, folder = os.path.split(self._folder)
        while folder and folder != name:
            parent, folder = os.path.split(parent)
        if not folder:
            return None
        location = os.path.join(parent, folder)
        if _is_package(location):
            return spec_from_file_location(name, os.path.join(location, "__init__.py"))
        return empty_package(name, [location])

    def is_private(self, spec: ModuleSpec) -> bool:
        """Whether a top-level module gets a copy of its own, rather than the process's."""
        locations = _locations(spec)
        if not locations:
            return False
        if not any(map(is_installed, locations)):
            homes = {os.path.dirname(location) for location in locations}
            if self.sibling(spec.name) or not homes <= set(map(os.path.abspath, sys.path)):
                return True
            if spec.name not in sys.modules and _sources(spec):
                return True
        return self.imports_tensorflow(spec, set())

    def imports_tensorflow(self, spec: ModuleSpec, seen: set[str]) -> bool:
        """Whether a pure Python module or package does, or one that it always imports."""
        seen.add(spec.name)
        imported: set[bytes] = set()
        for file in _sources(spec):
            try:
                with open(file, "rb") as stream:
                    source = stream.read()
            except OSError:
                continue  # it fails again, and in its place, if it is ever imported
            if b"tensorflow" in source and _IMPORTS_TENSORFLOW.search(source):
                return True
            imported.update(_UNCONDITIONAL_IMPORT.findall(b"\n" + source))
        names = {name.decode() for name in imported} - sys.stdlib_module_names - {"fullpass"}
        specs = (self.find(name) for name in sorted(names) if name not in seen)
        return any(self.imports_tensorflow(spec, seen) for spec in specs if spec)


def empty_package(name: str, folders: Iterable[str]) -> ModuleSpec:
    """A package with no code of its own."""
    spec = ModuleSpec(name, None)
    spec.submodule_search_locations = list(folders)
    return spec


def _is_package(folder: str) -> bool:
    return os.path.isfile(os.path.join(folder, "__init__.py"))


def _locations(spec: ModuleSpec) -> list[str]:
    if spec.submodule_search_locations:
        return list(spec.submodule_search_locations)
    return [spec.origin] if spec.origin and spec.has_location else []


def _sources(spec: ModuleSpec) -> list[str]:
    """The Python files of a module, or none if part of it is compiled and so cannot load twice."""
    sources = []
    for file in _files(spec):
        if file.endswith(tuple(EXTENSION_SUFFIXES)):
            return []
        if file.endswith(".py"):
            sources.append(file)
    return sources


def _files(spec: ModuleSpec) -> Iterator[str]:
    for location in _locations(spec):
        yield location
        for folder, folders, files in os.walk(location):
            folders[:] = [name for name in folders if name.isidentifier() and name != "tests"]
            yield from (os.path.join(folder, file) for file in files)
