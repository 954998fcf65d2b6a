"""Objects that take the place of what fullpass lacks, so that trainer code still loads.

A stand-in can be called, subclassed and put in annotations, and whatever is derived from it is
another stand-in. It fails, by name, as soon as preprocessing uses it or Python needs its value.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import Any, NoReturn

from fullpass._errors import TraceError
from fullpass._trace import is_tracing

_PLAIN = (str, bytes, int, float, list, tuple, dict, set)
_ARITHMETIC = ("add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "matmul", "and", "xor")
_DERIVING = (
    *("call", "enter", "getitem", "neg", "pos", "abs", "invert", "lt", "le", "gt", "ge"),
    *_ARITHMETIC,
    *(f"r{name}" for name in _ARITHMETIC),
)
_NEEDING_A_VALUE = (
    *("bool", "len", "iter", "contains", "int", "float", "index", "round", "str", "format"),
    *("bytes", "fspath", "array", "fullpass_expr", "fullpass_output"),
)


def stand_in(qualified_name: str) -> Any:
    """What takes the place of a name such as `tf.keras` or `tensorflow_hub`."""
    if qualified_name.endswith(("Error", "Exception", "Warning")):
        return _exception_class(qualified_name)
    return StandIn(qualified_name)


class StandIn:
    """Something that fullpass does not provide."""

    __all__ = ()  # for `from keras.layers import *`

    def __init__(self, name: str) -> None:
        self._stands_for = name

    def __getattr__(self, name: str) -> Any:
        if name == "__version__":
            return "unknown"
        if name.startswith("_"):
            raise AttributeError(name)
        return stand_in(f"{self._stands_for}.{name}")

    def __mro_entries__(self, bases: object) -> tuple[type]:
        return (type("StandInBase", (_Base,), {"_stands_for": self._stands_for}),)

    def __instancecheck__(self, instance: object) -> bool:
        return isinstance(instance, StandIn | _Base) and refuse(self)

    def __or__(self, other: object) -> StandIn:
        return self  # an annotation, which is evaluated while tracing too

    __ror__ = __or__

    def __eq__(self, other: object) -> Any:
        return refuse(self) if isinstance(other, _PLAIN) else self is other

    __hash__ = object.__hash__

    def __exit__(self, *exception: object) -> None:
        pass

    def __setitem__(self, key: object, value: object) -> None:
        pass

    def __repr__(self) -> str:
        return f"<stand-in for {self._stands_for}>"


class _Base:
    """What a class inherits from in place of a stand-in."""

    _stands_for: str

    def __init__(self, *arguments: object, **keywords: object) -> None:
        pass

    def __init_subclass__(cls, **keywords: object) -> None:
        pass

    def __getattr__(self, name: str) -> Any:
        return getattr(StandIn(self._stands_for), name)

    def __call__(self, *arguments: object, **keywords: object) -> Any:
        return stand_in(self._stands_for)(*arguments, **keywords)


def refuse(missing: StandIn, *arguments: object, **keywords: object) -> NoReturn:
    """Says that `missing` is needed after all."""
    raise TraceError(f"{missing._stands_for} is not supported")


def _deriving(method: str) -> Callable[..., StandIn]:
    def derive(self: StandIn, *arguments: object, **keywords: object) -> StandIn:
        if is_tracing() and method != "getitem":
            refuse(self)
        return StandIn(self._stands_for)

    return derive


@cache
def _exception_class(name: str) -> type[Exception]:
    """`except` and `warnings` take nothing but a real class."""
    return type(name, (Warning if name.endswith("Warning") else Exception,), {})


for _method in _DERIVING:
    setattr(StandIn, f"__{_method}__", _deriving(_method))
for _method in _NEEDING_A_VALUE:
    setattr(StandIn, f"__{_method}__", refuse)
