"""As much of Abseil as preprocessing uses: logging, and the values of flags.

Abseil itself would refuse to define a flag again when a trainer imports the same module.
"""

from __future__ import annotations

import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any

from fullpass.compat._logging import leveled_logging
from fullpass.compat._stand_ins import stand_in


def _split(separator: str | None) -> Callable[[str], list[str]]:
    return lambda text: [item.strip() for item in text.split(separator)] if text else []


def _text(parse: Callable[[str], object]) -> Callable[[Any], object]:
    return lambda default: parse(default) if isinstance(default, str) else default


def _several(parse: Callable[[Any], object]) -> Callable[[Any], object]:
    return lambda default: list(
        map(parse, default if isinstance(default, list | tuple) else [default])
    )


def _boolean(default: object) -> bool:
    return default.lower() in ("true", "t", "1") if isinstance(default, str) else bool(default)


#: How each kind of flag reads its default.
_PARSERS: dict[str, Callable[[Any], object]] = {
    "string": str,
    "enum": str,
    "integer": int,
    "float": float,
    "bool": _boolean,
    "boolean": _boolean,
    "list": _text(_split(",")),
    "spaceseplist": _text(_split(None)),
    "multi_string": _several(str),
    "multi_enum": _several(str),
    "multi_integer": _several(int),
    "multi_float": _several(float),
}


class _Flags:
    """`FLAGS`: what the process has parsed, if it has, and otherwise the defaults."""

    def __init__(self) -> None:
        self._defaults: dict[str, object] = {}

    def __getattr__(self, name: str) -> object:
        parsed = getattr(sys.modules.get("absl.flags"), "FLAGS", None)
        if parsed is not None and parsed.is_parsed() and name in parsed:
            return getattr(parsed, name)
        if name.startswith("_") or name not in self._defaults:
            raise AttributeError(f"no flag {name!r} is defined")
        return self._defaults[name]

    def __contains__(self, name: str) -> bool:
        return hasattr(self, name)

    def __getitem__(self, name: str) -> _Flag:
        return _Flag(self, name)

    def __call__(self, arguments: list[str], known_only: bool = False) -> list[str]:
        return arguments[:1]  # the command line is not the module file's

    def is_parsed(self) -> bool:
        return True

    def mark_as_parsed(self) -> None:
        pass


class _Flag:
    def __init__(self, flags: _Flags, name: str) -> None:
        self._flags = flags
        self.name = name

    @property
    def value(self) -> object:
        return getattr(self._flags, self.name)


def new_absl() -> ModuleType:
    """An `absl` package in which no flag is defined yet."""
    flags = _Flags()

    def definer(parse: Callable[[Any], object]) -> Callable[..., _Flag]:
        def define(name: str, default: object, *details: object, **options: object) -> _Flag:
            flags._defaults[name] = None if default is None else parse(default)
            return _Flag(flags, name)

        return define

    definers = {f"DEFINE_{kind}": definer(parse) for kind, parse in _PARSERS.items()}
    return _module(
        "absl",
        flags=_module("absl.flags", FLAGS=flags, **definers),
        logging=_module("absl.logging", **leveled_logging("absl")),
    )


def _module(name: str, **members: object) -> ModuleType:
    module = ModuleType(name)
    vars(module).update(members, __getattr__=stand_in(name).__getattr__)
    return module
