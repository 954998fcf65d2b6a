"""Running a preprocessing function once, on symbolic columns, to learn what it asks for."""

from __future__ import annotations

import functools
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from types import FrameType
from typing import Any, TypeVar, cast

from fullpass import _native
from fullpass._errors import TraceError, is_users
from fullpass._native import Expr

_State = TypeVar("_State")
_current: ContextVar[Trace | None] = ContextVar("trace", default=None)


class Trace:
    """What one run of a preprocessing function collects beside its outputs."""

    def __init__(self) -> None:
        self.pipeline = _native.Pipeline()
        self._states: dict[object, object] = {}

    def state(self, kind: Callable[[], _State]) -> _State:
        """This trace's one instance of `kind`, for what must start afresh in every trace."""
        if kind not in self._states:
            self._states[kind] = kind()
        return cast(_State, self._states[kind])


@contextmanager
def tracing() -> Iterator[Trace]:
    """Makes a new trace the current one."""
    trace = Trace()
    token = _current.set(trace)
    try:
        yield trace
    finally:
        _current.reset(token)


def is_tracing() -> bool:
    """Whether a preprocessing function is running."""
    return _current.get() is not None


def current_trace() -> Trace:
    """The trace of the preprocessing function that is running."""
    trace = _current.get()
    if trace is None:
        raise TraceError("this can only be called from a preprocessing function")
    return trace


def call(function: str, *arguments: object) -> Expr:
    """Calls a function of the Rust core, on behalf of the nearest line of the user's code."""
    return cast(Expr, _call(function, arguments))


def call_many(function: str, *arguments: object) -> list[Expr]:
    """`call`, for a function with several results."""
    return cast("list[Expr]", _call(function, arguments))


def _call(function: str, arguments: tuple[object, ...]) -> Any:
    frame: FrameType = sys._getframe(2)
    while not (file := _users_file(frame.f_code.co_filename)) and frame.f_back:
        frame = frame.f_back
    return _native.call(function, arguments, file, frame.f_lineno or 0)


@functools.cache
def _users_file(path: str) -> str:
    """The name of a file of the user's, or else nothing."""
    return os.path.basename(path) if is_users(path) else ""
