"""Objects that take the place of what fullpass lacks, so that trainer code still loads.

A stand-in can be called, subclassed and put in annotations, and whatever is derived from it is
another stand-in. It fails, by name, as soon as preprocessing uses it or Python needs its value.
It also remembers how it was derived, so inside `tf.py_function` it can become the real thing: a
tokenizer made at the top of a module file, say.
"""

from __future__ import annotations

import threading
from collections.abc import Callable
from functools import cache
from typing import Any, NoReturn, TypeAlias

from fullpass import _native
from fullpass._errors import TraceError
from fullpass._python_call import is_on_data
from fullpass._trace import is_tracing
from fullpass.compat import _real

_PLAIN = (str, bytes, int, float, list, tuple, dict, set)
_ARITHMETIC = ("add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "matmul", "and", "xor")
_DERIVING = (
    *("call", "enter", "getitem", "setitem", "neg", "pos", "abs", "invert"),
    *("lt", "le", "gt", "ge"),
    *_ARITHMETIC,
    *(f"r{name}" for name in _ARITHMETIC),
)
_NEEDING_A_VALUE = (
    *("bool", "len", "iter", "contains", "int", "float", "index", "round", "str", "format"),
    *("bytes", "fspath", "array", "fullpass_expr", "fullpass_output"),
)
#: What is best run by the real TensorFlow, inside `tf.py_function`.
_FOR_PY_FUNCTION = (
    *("tf.image.", "tf.audio.", "tf.io.decode_", "tf.io.encode_", "tf.io.read_file"),
    *("tensorflow_hub", "tensorflow_text", "transformers"),
)

#: What has been done to an object since it was made, such as `layer.adapt(...)`, in order.
_History: TypeAlias = list[Callable[[], object]]

_realizing = threading.RLock()


def stand_in(qualified_name: str) -> Any:
    """What takes the place of a name such as `tf.keras` or `tensorflow_hub`."""
    return _named(qualified_name, lambda: _real.real(qualified_name), None)


class StandIn:
    """Something that fullpass does not provide."""

    __all__ = ()  # for `from keras.layers import *`

    def __init__(self, name: str, make_real: Callable[[], Any], history: _History | None) -> None:
        vars(self).update(_stands_for=name, _real=cache(make_real), _history=history)

    def __getattr__(self, name: str) -> Any:
        if name == "__version__":
            return "unknown"
        if name.startswith("_"):
            raise AttributeError(name)
        if _real.is_in_force(self._stands_for):
            return _real.member_of(_realize(self), name)
        full_name = f"{self._stands_for}.{name}"
        return _named(full_name, lambda: _real.member_of(self._real(), name), self._history)

    def __setattr__(self, name: str, value: object) -> None:
        vars(self)[name] = value
        if self._history is not None:
            self._history.append(lambda: setattr(self._real(), name, _realize(value)))

    def __mro_entries__(self, bases: object) -> tuple[type]:
        return (type("StandInBase", (_Base,), {"_stands_for": self._stands_for}),)

    def __instancecheck__(self, instance: object) -> bool:
        if _real.is_in_force(self._stands_for):
            return isinstance(_realize(instance), _realize(self))
        return isinstance(instance, StandIn | _Base) and _refuse(self._stands_for)

    def __or__(self, other: object) -> Any:
        return _inert(self._stands_for)  # an annotation, which is evaluated while tracing too

    __ror__ = __or__

    def __eq__(self, other: object) -> Any:
        return _refuse(self._stands_for) if isinstance(other, _PLAIN) else self is other

    __hash__ = object.__hash__

    def __exit__(self, *exception: object) -> None:
        if _real.is_in_force(self._stands_for):
            _realize(self).__exit__(*exception)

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
        return getattr(_inert(self._stands_for), name)

    def __call__(self, *arguments: object, **keywords: object) -> Any:
        return _inert(self._stands_for)(*arguments, **keywords)


def _named(name: str, make_real: Callable[[], Any], history: _History | None) -> Any:
    # Keras has a `MeanSquaredError`.
    if name.endswith(("Error", "Exception", "Warning")) and "keras" not in name:
        return _exception_class(name)
    return StandIn(name, make_real, history)


def _inert(name: str) -> Any:
    """A stand-in that cannot become real."""
    return StandIn(name, lambda: _refuse(name), None)


@cache
def _exception_class(name: str) -> type[Exception]:
    """`except` and `warnings` take nothing but a real class."""
    return type(name, (Warning if name.endswith("Warning") else Exception,), {})


def _refuse(name: str) -> NoReturn:
    from fullpass.compat._registry import exported_names

    if is_on_data() and not _real.is_installed(name):
        package = name.partition(".")[0]
        raise TraceError(f"{name} needs {'TensorFlow' if package == 'tf' else package} installed")
    if name.replace(".compat.v1", "").startswith(_FOR_PY_FUNCTION):
        advice = "; call it inside tf.py_function, where the real library is used"
    elif nearest := _nearest(name, exported_names()):
        advice = f"; did you mean {nearest}?"
    else:
        advice = " in preprocessing"
    raise TraceError(f"{name} is not supported{advice}")


def _nearest(name: str, supported: list[str]) -> str | None:
    """The supported name that is a slip away from `name`, or the same in another module."""
    module, _, member = name.rpartition(".")
    parts = [known.rpartition(".") for known in supported]
    if near := _native.nearest_name(member, [own for path, _, own in parts if path == module]):
        return f"{module}.{near}"
    paths = [path for path, _, own in parts if own == member]
    if module in ("tf", "tft"):
        return f"{min(paths, key=len)}.{member}" if paths else None
    return f"{near}.{member}" if (near := _native.nearest_name(module, paths)) else None


def _realize(value: Any) -> Any:
    """An argument of a call on a stand-in, as the real library must be given it."""
    from fullpass.compat._tensors import DType, Tensor

    if isinstance(value, StandIn):
        with _realizing:  # so that a model is loaded once, rather than by every thread
            while value._history:
                step = value._history.pop(0)
                try:
                    step()
                except BaseException:
                    value._history.insert(0, step)
                    raise
            return value._real()
    if isinstance(value, DType):
        return _real.real(f"tf.{value.name}")
    if isinstance(value, Tensor):
        return _real.real("tf.constant")(value.numpy())
    if type(value) is dict:
        return {key: _realize(item) for key, item in value.items()}
    return type(value)(map(_realize, value)) if type(value) in (list, tuple) else value


def _special_method(name: str) -> Callable[..., Any]:
    def method(self: StandIn, *arguments: object, **keywords: object) -> Any:
        def replay() -> Any:
            real = self._real()
            function = real if name == "call" else getattr(real, f"__{name}__")
            return function(*_realize(arguments), **_realize(keywords))

        if _real.is_in_force(self._stands_for):
            _realize(self)
            return replay()
        if name in _NEEDING_A_VALUE or is_on_data() or (is_tracing() and name != "getitem"):
            _refuse(self._stands_for)
        history = [] if self._history is None else self._history
        result = StandIn(self._stands_for, replay, history)
        history.append(result._real)
        return result

    return method


for _name in (*_DERIVING, *_NEEDING_A_VALUE):
    setattr(StandIn, f"__{_name}__", _special_method(_name))
