"""A user's preprocessing function, as the engine calls it: a schema's features in, a graph out."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Any, NoReturn, TypeAlias

from fullpass import _native
from fullpass._column import Column
from fullpass._errors import Error, TraceError, UnknownColumnError
from fullpass._native import Expr
from fullpass._trace import tracing

PreprocessingFn: TypeAlias = Callable[..., Mapping[str, Any]]

#: A name, its column or the reason why it cannot be read, and how TensorFlow would present it:
#: "dense", "var_len", "sparse" or "ragged".
Feature: TypeAlias = tuple[str, Expr | Error, str]


class Inputs(dict[str, Any]):
    """The `inputs` of a preprocessing function: a dict that offers the nearest name."""

    def __missing__(self, name: str) -> NoReturn:
        raise UnknownColumnError(_native.no_such("column", str(name), list(map(str, self))))

    def copy(self) -> Inputs:
        return Inputs(self)


class _Unreadable(Column):
    """A column of a type that fullpass cannot read, which is an error only if it is used."""

    def __init__(self, reason: Error) -> None:
        self._reason = reason

    def __getattr__(self, name: str) -> NoReturn:
        raise self._reason if name == "_expr" else AttributeError(name)


class Tracer:
    """Traces one function, as often as the schema changes.

    Attributes:
        tf_style: Whether the function expects TensorFlow's tensors and TFX's inferred schema.
    """

    def __init__(
        self, function: PreprocessingFn, *, tf_style: bool, custom_config: object = None
    ) -> None:
        self._function = function
        self._custom_config = custom_config
        self._unreadable: Mapping[str, Error] = {}
        self._adds_unreadable = False
        self.tf_style = tf_style

    def __getstate__(self) -> dict[str, Any]:
        """A transform that is pickled traces again, and reads none of what was set aside."""
        return vars(self) | {"_unreadable": {}}

    def set_aside(self, unreadable: Mapping[str, Error], *, add: bool) -> None:
        """Makes these columns errors to use. With `add`, they join those that the schema has."""
        self._unreadable, self._adds_unreadable = unreadable, add

    def trace(self, features: Iterable[Feature]) -> _native.Pipeline:
        """Calls the function on `features`, and collects what it asks for."""
        with tracing() as trace:
            inputs = Inputs((name, self._present(expr, kind)) for name, expr, kind in features)
            for name, reason in self._unreadable.items():
                if self._adds_unreadable or name in inputs:
                    inputs[name] = _Unreadable(reason)
            outputs = self._call(inputs)
            if not isinstance(outputs, Mapping) or not outputs:
                raise TraceError(
                    f"{self._place()} must return a dict of at least one column, not {outputs!r}"
                )
            for name, value in outputs.items():
                try:
                    _add_output(trace.pipeline, name, value)
                except TraceError as error:
                    raise TraceError(f"output {name!r} of {self._place()}: {error}") from None
            return trace.pipeline

    def _present(self, expr: Expr | Error, kind: str) -> object:
        if isinstance(expr, Error):
            return _Unreadable(expr)
        if self.tf_style:
            from fullpass.compat._inputs import present

            return present(expr, kind)
        return Column(expr)

    def _call(self, inputs: Inputs) -> object:
        if has_parameter(self._function, "custom_config"):
            return self._function(inputs, custom_config=self._custom_config)
        return self._function(inputs)

    def _place(self) -> str:
        code = getattr(self._function, "__code__", None)
        return f"{code.co_name} ({code.co_filename}:{code.co_firstlineno})" if code else "it"


def has_parameter(function: PreprocessingFn, name: str) -> bool:
    """Whether `function` takes an argument of this name."""
    import inspect

    try:
        return name in inspect.signature(function).parameters
    except ValueError:  # a built-in, such as `dict`
        return False


def _add_output(pipeline: _native.Pipeline, name: object, value: Any) -> None:
    if not isinstance(name, str):
        raise TraceError("the name of an output must be a string")
    # A compat tensor says for itself how TensorFlow would write it.
    as_output = getattr(value, "__fullpass_output__", None)
    column, ragged = as_output() if as_output else (value, False)
    pipeline.output(name, column, ragged)
