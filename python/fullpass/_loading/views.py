"""`sys` and `importlib` as a module file sees them: they act on its own modules and path."""

from __future__ import annotations

import importlib
import importlib.util
import sys
from collections import ChainMap
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import TYPE_CHECKING, Any

from fullpass._loading.search import TENSORFLOW

if TYPE_CHECKING:
    from fullpass._loading.importer import Importer


class View(ModuleType):
    """A module of the process, but for some attributes."""

    def __init__(self, module: ModuleType, **own: object) -> None:
        super().__init__("")  # Before Python 3.11, a module has no dict until this is called.
        vars(self).clear()
        vars(self).update(own, __wrapped__=module)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.__wrapped__, name)

    def __setattr__(self, name: str, value: object) -> None:
        if name in vars(self):
            vars(self)[name] = value
        else:
            setattr(self.__wrapped__, name, value)


def view_of_sys(importer: Importer, path: list[str]) -> View:
    """`sys`, with a `path` and `modules` whose changes stay with the module file."""
    return View(sys, path=path, modules=ChainMap(importer.modules, sys.modules))


def view_of_importlib(importer: Importer) -> View:
    """`importlib`, importing as the module file's `import` statements do."""

    def import_module(name: str, package: str | None = None) -> Any:
        return importer.module(importlib.util.resolve_name(name, package))

    def reload(module: Any) -> Any:
        name = getattr(module, "__name__", "")
        if importer.modules.plain_name(name) != name:
            importer.execute(module)
        elif name in sys.modules and sys.modules[name] is module:
            importlib.reload(module)
        return module

    def find_spec(name: str, package: str | None = None) -> ModuleSpec | None:
        name = importlib.util.resolve_name(name, package)
        if name.partition(".")[0] in TENSORFLOW:
            return ModuleSpec(name, None)
        return importer.find_private(name) or importlib.util.find_spec(name)

    util = View(importlib.util, find_spec=find_spec, module_from_spec=importer.create)
    return View(
        importlib,
        import_module=import_module,
        reload=reload,
        util=util,
        __import__=importer.import_statement,
    )
