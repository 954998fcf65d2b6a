"""`tf.function`: a plain call, in which Python's `if` may test a tensor."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

from fullpass.compat._branching import explore
from fullpass.compat._registry import export, resolve
from fullpass.compat._tensors import convert


@export("tf.function")
def function(
    func: Callable[..., Any] | None = None,
    input_signature: Any = None,
    autograph: bool = True,
    *options: object,
    **named_options: object,
) -> Any:
    if func is None:
        return functools.partial(function, input_signature=input_signature, autograph=autograph)

    @functools.wraps(func)
    def traced(*arguments: Any, **keywords: Any) -> Any:
        if input_signature:
            arguments = _conformed(arguments, input_signature)

        def run() -> Any:
            return func(*_map(_same, arguments), **_map(_same, keywords))

        return _map(_to_tensor, explore(run) if autograph else run())

    # What trainer code asks of such a function as it loads.
    vars(traced).update(python_function=func, get_concrete_function=_concrete_function)
    return traced


@export("tf.autograph.experimental.do_not_convert")
def do_not_convert(func: Callable[..., Any] | None = None) -> Any:
    return func or do_not_convert


def _concrete_function(*arguments: object, **keywords: object) -> Any:
    return resolve("tf.types.experimental.ConcreteFunction")(*arguments, **keywords)


def _conformed(arguments: tuple[Any, ...], signature: Any) -> tuple[Any, ...]:
    """Plain values become tensors of the declared dtypes. A method's `self` has no entry."""
    first = max(0, len(arguments) - len(signature))
    return (*arguments[:first], *map(_conform, arguments[first:], signature))


def _conform(value: Any, spec: Any) -> Any:
    if isinstance(value, int | float | str | bytes | list) and hasattr(spec, "value_type"):
        return convert(value, spec.dtype)
    return value


def _map(function: Callable[[Any], Any], value: Any) -> Any:
    """A copy of nested dicts, lists and tuples, so that no branch sees another's changes."""
    if isinstance(value, dict):
        copy = value.copy()
        copy.update((key, _map(function, item)) for key, item in value.items())
        return copy
    if isinstance(value, list | tuple):
        return getattr(value, "_make", type(value))([_map(function, item) for item in value])
    return function(value)


def _same(value: Any) -> Any:
    return value


def _to_tensor(value: Any) -> Any:
    return resolve("tf.constant")(value) if isinstance(value, int | float | str | bytes) else value
