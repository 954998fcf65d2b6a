"""The `tf` and `tft` namespaces, and how a function gets into them."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable, Iterable
from types import FunctionType, ModuleType
from typing import Any, TypeVar

from fullpass._errors import TraceError
from fullpass.compat import _real
from fullpass.compat._stand_ins import stand_in

_Value = TypeVar("_Value")

_V1, _V2 = "tf.compat.v1", "tf.compat.v2"

#: The modules in which tf.Transform defines its functions, which some code imports them from.
_DEFINING_MODULE = r"^(tft(?:\.experimental)?)\.(?:analyzers|mappers)\b"

_exports: dict[str, Any] = {}
_paths = {"tf", "tft", "tf.compat", _V1}


def export(*names: str, v1: Iterable[str] = ()) -> Callable[[_Value], _Value]:
    """Makes a function, class or value available under each of `names`, such as `tf.math.log`.

    `tf.compat.v1` has these names too, except where a name in `v1` gives it its own meaning.
    """

    def register(value: _Value) -> _Value:
        for name in (*names, *(_V1 + name.removeprefix("tf") for name in v1)):
            assert name not in _exports, f"{name} is exported twice"
            _exports[name] = value
            while name := name.rpartition(".")[0]:
                _paths.add(name)
        return value

    return register


def exported_names() -> list[str]:
    """Every supported name. Those that `tf.compat.v1` shares with `tf` are listed once."""
    return sorted(_exports)


@functools.cache
def resolve(name: str) -> Any:
    """What a name such as `tf.math.log` or `tf.math` stands for: at worst, a stand-in."""
    for spelling in _spellings(name):
        if spelling in _exports:
            value = _exports[spelling]
            return _naming_errors(value, name) if isinstance(value, FunctionType) else value
    return namespace(name) or stand_in(name)


def namespace(name: str) -> ModuleType | None:
    """The module called `tf.math` or `tensorflow.math`, if anything is exported under it."""
    path = _canonical(name)
    return _namespace(path) if _paths.intersection(_spellings(path)) else None


class _Namespace(ModuleType):
    __path__ = ()  # type: ignore[assignment]  # a package, so that its members can be imported

    def __init__(self, path: str) -> None:
        root = path.partition(".")[0]
        super().__init__(_real.PACKAGES[root] + path.removeprefix(root))
        self._path = path

    def __getattr__(self, name: str) -> Any:
        full_name = f"{self._path}.{name}"
        if name.startswith("_") and _exports.keys().isdisjoint(_spellings(full_name)):
            raise AttributeError(f"module {self.__name__!r} has no attribute {name!r}")
        return _real.real(full_name) if _real.is_in_force(full_name) else resolve(full_name)

    def __dir__(self) -> list[str]:
        members = (name.rpartition(".") for name in (*_exports, *_paths))
        return sorted({member for path, _, member in members if path in _spellings(self._path)})

    @property
    def __all__(self) -> list[str]:
        return dir(self)


_namespace = functools.cache(_Namespace)


def _canonical(name: str) -> str:
    """`name` from `tf` or `tft`, with only the last of its `compat` versions."""
    root, dot, rest = name.partition(".")
    name = (
        next((short for short, long in _real.PACKAGES.items() if long == root), root) + dot + rest
    )
    for version in (_V1, _V2):
        if name.startswith(f"{version}.compat.v"):
            return _canonical("tf" + name.removeprefix(version))
    return "tf" + name.removeprefix(_V2) if name.startswith(_V2) else name


def _spellings(name: str) -> list[str]:
    """Where to look for `name`, best first."""
    name = re.sub(_DEFINING_MODULE, r"\1", _canonical(name))
    return [name, "tf" + name.removeprefix(_V1)] if name.startswith(_V1) else [name]


def _naming_errors(function: Callable[..., Any], name: str) -> Callable[..., Any]:
    """`function`, with its refusals starting with the name by which the user called it."""

    @functools.wraps(function)
    def named(*arguments: Any, **keywords: Any) -> Any:
        try:
            return function(*arguments, **keywords)
        except TraceError as error:
            if not str(error).startswith(("tf.", "tft.")):
                error.args = (f"{name}: {error}",)
            raise

    return named
