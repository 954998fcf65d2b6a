"""The `import` statement of a module file and of the user's code that it imports.

Those modules get builtins of their own, with this `__import__`. So `tensorflow` means compat to
them, at any time and on any thread, and still means TensorFlow to the rest of the process.
"""

from __future__ import annotations

import builtins
import contextvars
import importlib.util
import os
import sys
import threading
from collections.abc import Mapping, Sequence
from functools import cached_property, reduce
from importlib.machinery import ModuleSpec, SourceFileLoader
from types import CodeType, ModuleType
from typing import Any

from fullpass._loading import companions
from fullpass._loading.search import TENSORFLOW, Search, empty_package, find_in, is_installed
from fullpass._loading.table import ModuleTable
from fullpass._loading.views import View, view_of_importlib, view_of_sys
from fullpass._python_call import is_on_data


class _SourceLoader(SourceFileLoader):
    """Neither reads nor writes bytecode."""

    def get_code(self, fullname: str) -> CodeType:
        return compile(self.get_data(self.path), self.path, "exec", dont_inherit=True)


class Importer:
    """Imports on behalf of one module file.

    Attributes:
        modules: The user's modules that it has loaded.
        imported_compat: Whether any of them imported compat, under whatever name.
        imported_fullpass: Whether any of them imported fullpass by its own name.
    """

    def __init__(self, module_file: str) -> None:
        self.modules = ModuleTable()
        self.imported_compat = self.imported_fullpass = False
        self._module_file = module_file
        self._search = Search(module_file)
        self._builtins = {**vars(builtins), "__import__": self.import_statement}
        self._private_specs: dict[str, ModuleSpec | None] = {}
        self._lock = threading.RLock()
        self._sys = view_of_sys(self, self._search.path)

    def run_module_file(self) -> ModuleType:
        """Loads the module file itself, without running the packages that hold it."""
        stem = os.path.splitext(os.path.basename(self._module_file))[0].replace(".", "_")
        if stem in {*TENSORFLOW, *sys.stdlib_module_names, *companions.NEVER_LOADED, "fullpass"}:
            stem += "_"  # it does not hide what it imports
        name = ".".join(filter(None, (self._search.package, stem)))
        spec = ModuleSpec(name, _SourceLoader(name, self._module_file), origin=self._module_file)
        spec.has_location = True
        return self._load(name, spec)

    def import_statement(
        self,
        name: str,
        globals: Mapping[str, Any] | None = None,
        locals: object = None,
        fromlist: Sequence[str] | None = (),
        level: int = 0,
    ) -> Any:
        """`builtins.__import__`."""
        if level:
            name = importlib.util.resolve_name("." * level + name, (globals or {})["__package__"])
        if name == self.modules.prefix:  # `from . import x`, outside any package
            return View(ModuleType(name), **{item: self.module(item) for item in fromlist or ()})
        module = self.module(name, fromlist or ())
        return module if fromlist else self._top_level(name, module)

    def module(self, name: str, members: Sequence[str] = ()) -> Any:
        """The module of this absolute name, with those of `members` that are modules loaded."""
        name = self.modules.plain_name(name)
        top, *rest = name.split(".")
        if top in TENSORFLOW and is_on_data() and importlib.util.find_spec(top):
            return _process_module(name, members)
        if top in TENSORFLOW:
            from fullpass import compat

            self.imported_compat = True
            return reduce(getattr, rest, getattr(compat, TENSORFLOW[top]))
        if top == "fullpass":
            self.imported_fullpass = True
            self.imported_compat |= "compat" in (rest[:1] or members)
        if top in self.modules or self._private_spec(top):
            with self._lock:
                return self._private_module(name, members)
        if top in companions.NEVER_LOADED:
            return _stand_in(name)
        if top == "absl":
            return reduce(getattr, rest, self._absl)
        if top in companions.OPTIONAL:
            return _optional_module(name, members)
        module = _process_module(name, members)
        if name in ("importlib", "importlib.util"):
            return reduce(getattr, rest, self._importlib)
        return self._sys if module is sys else module

    def leads_to_compat(self, name: str) -> bool:
        """Whether importing `name` would import compat."""
        top = name.partition(".")[0]
        spec = self._private_spec(top) if top else None
        return top in TENSORFLOW or bool(spec and self._search.imports_tensorflow(spec, set()))

    def find_private(self, name: str) -> ModuleSpec | None:
        """Finds a module that belongs to the user's code."""
        parent, _, child = self.modules.plain_name(name).rpartition(".")
        if not parent:
            return self._private_spec(child)
        if not self._private_spec(parent.partition(".")[0]):
            return None
        return find_in(child, getattr(self.module(parent), "__path__", ()))

    def create(self, spec: ModuleSpec) -> ModuleType:
        """An empty module that will import through this importer."""
        if isinstance(spec.loader, SourceFileLoader):
            spec.loader = _SourceLoader(spec.name, spec.loader.path)
        module = importlib.util.module_from_spec(spec)
        vars(module)["__builtins__"] = self._builtins
        return module

    def execute(self, module: ModuleType) -> None:
        """Runs a module's code, outside any trace that imports it."""
        spec: Any = module.__spec__
        if spec.origin is None:
            return  # a package without code
        with self.modules.published():
            if code := spec.loader.get_code(spec.name):
                contextvars.Context().run(exec, code, vars(module))
            else:
                spec.loader.exec_module(module)

    @cached_property
    def _importlib(self) -> View:
        return view_of_importlib(self)

    @cached_property
    def _absl(self) -> Any:
        from fullpass._loading.absl import new_absl

        return new_absl()

    def _top_level(self, name: str, module: Any) -> Any:
        """What `import a.b.c` binds to `a`."""
        top, _, rest = name.partition(".")
        if top == self.modules.prefix or not rest:
            return module
        if top in companions.OPTIONAL and not isinstance(module, ModuleType):
            return _stand_in(top)
        return self.module(top)

    def _private_spec(self, top: str) -> ModuleSpec | None:
        if top not in self._private_specs:
            self._search.path = self._sys.path  # which the user may have rebound
            spec = self._find_top_level(top)
            if not (spec or top in sys.modules):
                return None  # it may yet be found, once the path has changed
            self._private_specs[top] = spec
        return self._private_specs[top]

    def _find_top_level(self, top: str) -> ModuleSpec | None:
        search = self._search
        if top == "fullpass" or top in TENSORFLOW:
            return None
        if top == "tfx":
            tree = search.ancestor(top) or search.find(top)
            return empty_package(top, tree.submodule_search_locations or ()) if tree else None
        if top in sys.stdlib_module_names:
            return None if top in sys.modules else search.sibling(top)
        if top in companions.NEVER_LOADED | companions.OPTIONAL | {"absl"}:
            spec = search.sibling(top)
            return spec if spec and not is_installed(spec.origin or "") else None
        spec = search.find(top)
        return spec if spec and search.is_private(spec) else None

    def _private_module(self, name: str, members: Sequence[str] = ()) -> Any:
        is_tfx_library = name.partition(".")[0] == "tfx" and not companions.is_tfx_user_code(name)
        if is_tfx_library and not companions.holds_tfx_user_code(name):
            return _stand_in(name)
        parent_name, _, child = name.rpartition(".")
        parent = self._private_module(parent_name) if parent_name else None
        if name not in self.modules:
            folders = getattr(parent, "__path__", ())
            spec = find_in(child, folders) if parent else self._private_spec(name)
            if is_tfx_library:
                spec = empty_package(name, (spec and spec.submodule_search_locations) or ())
            if spec is None:
                raise ModuleNotFoundError(f"No module named {name!r}", name=name)
            module = self._load(name, spec)
            if is_tfx_library:
                vars(module)["__getattr__"] = _stand_in(name).__getattr__
            if parent:
                setattr(parent, child, module)
        module = self.modules[name]
        for member in getattr(module, "__all__", ()) if "*" in members else members:
            if member not in vars(module) and find_in(member, vars(module).get("__path__", ())):
                setattr(module, member, self._private_module(f"{name}.{member}"))
        return module

    def _load(self, name: str, spec: ModuleSpec) -> ModuleType:
        module = self.create(spec)
        module.__name__ = f"{self.modules.prefix}.{name}"
        if spec.submodule_search_locations is None:
            module.__package__ = module.__name__.rpartition(".")[0]
        else:
            module.__package__ = module.__name__
            module.__path__ = list(spec.submodule_search_locations)
        with self.modules.published():
            self.modules.add(name, module)
            try:
                self.execute(module)
            except BaseException:
                self.modules.discard(name)
                raise
        return self.modules[name]


def _process_module(name: str, members: Sequence[str]) -> ModuleType:
    builtins.__import__(name, fromlist=members)
    return sys.modules[name]


def _optional_module(name: str, members: Sequence[str]) -> Any:
    try:
        module = _process_module(name, members)
    except ImportError:
        return _stand_in(name)
    # `google.cloud` may be there without the `storage` that is asked of it.
    absent = (member for member in members if member != "*" and not hasattr(module, member))
    stand_ins = {member: _stand_in(f"{name}.{member}") for member in absent}
    return View(module, **stand_ins) if stand_ins else module


def _stand_in(name: str) -> Any:
    from fullpass.compat._stand_ins import stand_in

    return stand_in(name)
