"""What a function can reach, through its globals, its closure and the user's code that it calls."""

from __future__ import annotations

import dis
import functools
import sys
from collections.abc import Iterator
from types import CodeType, FunctionType, MethodType, ModuleType, SimpleNamespace

from fullpass._loading.search import TENSORFLOW, is_installed

_COMPAT = "fullpass.compat"
_PYTHON_CALLS = {"apply_python", "apply_pyfunc", "py_function", "numpy_function", "py_func"}
_PLAIN = (str, bytes, int, float, bool, type(None))


class Reach:
    """A survey of one function.

    Attributes:
        uses_compat: Whether it reaches anything of `fullpass.compat`.
        uses_tensorflow: Whether it reaches anything of the real TensorFlow or tf.Transform.
        imports: The names in the `import` statements of the code that it reaches.
        names: The globals and attributes that this code mentions.
    """

    def __init__(self, function: object) -> None:
        self.uses_compat = False
        self.uses_tensorflow = False
        self.imports: set[str] = set()
        self.names: set[str] = set()
        self._seen: dict[int, object] = {}  # holds the objects, so that no id is used again
        self._package = ""  # that of the first function met, which is the user's wherever it is
        self._holders: list[dict[str, object]] = []

        pending = [function]
        while pending:
            while pending:
                value = pending.pop()
                if type(value) not in _PLAIN and id(value) not in self._seen:
                    self._seen[id(value)] = value
                    pending.extend(self._visit(value))
            # Of a module, class or object, only the attributes that some code mentions count.
            for attributes in self._holders:
                pending.extend(attributes.pop(name) for name in self.names & attributes.keys())

    @property
    def defers_to_python(self) -> bool:
        """Whether it hands a function to the engine, where the real TensorFlow is welcome."""
        return not self.names.isdisjoint(_PYTHON_CALLS)

    def _visit(self, value: object) -> Iterator[object]:
        kind = type(value)  # `isinstance` would ask a lazy proxy for its `__class__`
        attributes = _attributes(value)
        if isinstance(wrapped := attributes.get("__wrapped__"), FunctionType):
            yield wrapped
        if self._note(_home(kind)) or self._note(_home(value)):
            return
        if issubclass(kind, dict):
            yield from dict.values(value)  # type: ignore[arg-type]
        elif kind in (list, tuple, set, frozenset):
            yield from value  # type: ignore[misc]
        elif kind is FunctionType:
            yield from self._visit_function(value)  # type: ignore[arg-type]
        elif kind in (MethodType, staticmethod, classmethod, property, functools.partial):
            parts = ("__func__", "__self__", "fget", "func", "args", "keywords")
            yield from (getattr(value, part, None) for part in parts)
        elif (
            _home(value).partition(".")[0] not in sys.stdlib_module_names or kind is SimpleNamespace
        ):
            self._holders.append(attributes)
            yield from (attributes.get(name) for name in ("__call__", "__init__"))
            yield from value.__mro__ if isinstance(value, type) else [kind]

    def _visit_function(self, function: FunctionType) -> Iterator[object]:
        for cell in function.__closure__ or ():
            try:
                yield cell.cell_contents
            except ValueError:
                continue  # not assigned yet
        if self._is_library(function):
            # A library's own calls are not followed: many reach TensorFlow on a path never taken.
            yield from filter(
                _is_tensorflow, map(function.__globals__.get, function.__code__.co_names)
            )
            return
        yield function.__defaults__
        yield function.__kwdefaults__
        for code in _with_nested(function.__code__):
            self.names.update(code.co_names, code.co_freevars)
            package = ""
            for instruction in dis.get_instructions(code):
                name = instruction.argval
                if instruction.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
                    yield function.__globals__.get(name)
                elif instruction.opname == "IMPORT_NAME":
                    package = name
                    self._import(name)
                elif instruction.opname == "IMPORT_FROM":
                    self._import(f"{package}.{name}".lstrip("."))

    def _is_library(self, function: FunctionType) -> bool:
        package = _home(function).partition(".")[0]
        if package in sys.stdlib_module_names:
            return True
        self._package = self._package or package
        return package != self._package and is_installed(function.__code__.co_filename)

    def _import(self, name: str) -> None:
        self.imports.add(name)
        self._note(name)

    def _note(self, module: str) -> bool:
        """Records a use of this module, and says whether there is nothing more to learn in it."""
        top = module.partition(".")[0]
        self.uses_compat |= f"{module}.".startswith(f"{_COMPAT}.")
        self.uses_tensorflow |= top in TENSORFLOW
        return top == "fullpass" or top in TENSORFLOW


def _attributes(value: object) -> dict[str, object]:
    try:
        return dict(object.__getattribute__(value, "__dict__"))
    except (AttributeError, TypeError):
        return {}


def _home(value: object) -> str:
    """The name of the module that defines a value, or its class."""
    if issubclass(type(value), ModuleType):
        return str(_attributes(value).get("__name__"))
    if type(value) is FunctionType:
        return str(value.__globals__.get("__name__"))
    return str((value if issubclass(type(value), type) else type(value)).__module__)


def _is_tensorflow(value: object) -> bool:
    homes = (f"{_home(value)}.", f"{type(value).__module__}.")
    return any(home.startswith((*(f"{name}." for name in TENSORFLOW), _COMPAT)) for home in homes)


def _with_nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _with_nested(constant)
