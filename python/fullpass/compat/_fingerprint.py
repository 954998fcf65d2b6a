"""A digest of an object that changes when its attributes or the user's code behind it do."""

from __future__ import annotations

import hashlib
import io
import pickle
import sys
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

from fullpass._errors import is_users
from fullpass._loading.search import is_installed

#: What Python itself puts in a class.
_BOOKKEEPING = ("__dict__", "__weakref__", "__module__", "__orig_bases__", "_abc_impl")


def fingerprint(value: object) -> str | None:
    """The digest, or `None` if `value` holds something that cannot be described."""
    buffer = io.BytesIO()
    try:
        _Describer(buffer).dump(value)
    except (pickle.PickleError, TypeError, ValueError, AttributeError, OSError, RecursionError):
        return None
    return hashlib.sha256(buffer.getvalue()).hexdigest()


class _Describer(pickle.Pickler):
    """Writes the user's functions, classes and modules by their content rather than by name."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file, protocol=5)
        self._seen: dict[int, int] = {}

    def persistent_id(self, value: Any) -> object:
        if isinstance(value, CodeType):
            return [value.co_code, value.co_consts, value.co_names]
        if isinstance(value, ModuleType):
            path = _own_file(value)
            return Path(path).read_bytes() if path else value.__name__
        if isinstance(value, staticmethod | classmethod):
            return [value.__func__]
        if isinstance(value, property):
            return [value.fget, value.fset]
        if not isinstance(value, FunctionType | type):
            return None
        is_own = value.__module__ == "__main__" or _own_file(sys.modules.get(value.__module__))
        if not is_own and "<" not in value.__qualname__:
            return f"{value.__module__}.{value.__qualname__}"
        if id(value) in self._seen:
            return self._seen[id(value)]
        self._seen[id(value)] = len(self._seen)
        if isinstance(value, type):
            members = [item for item in vars(value).items() if item[0] not in _BOOKKEEPING]
            return [value.__bases__, members]
        held = [cell.cell_contents for cell in value.__closure__ or ()]
        names = _names(value.__code__) if is_own else []
        used = [value.__globals__[name] for name in names if name in value.__globals__]
        return [value.__code__, value.__defaults__, value.__kwdefaults__, held, used]


def _own_file(module: ModuleType | None) -> str | None:
    """The file of a module that is the user's rather than a library's."""
    if module is None or module.__name__.partition(".")[0] in sys.stdlib_module_names:
        return None
    path: str | None = vars(module).get("__file__")
    return path if path and is_users(path) and not is_installed(path) else None


def _names(code: CodeType) -> list[str]:
    inner = (constant for constant in code.co_consts if isinstance(constant, CodeType))
    return [*code.co_names, *(name for nested in inner for name in _names(nested))]
