"""The real TensorFlow and its companions, which a function that is called on data may use."""

from __future__ import annotations

import functools
import importlib
import importlib.util
from typing import Any

from fullpass._python_call import is_on_data

PACKAGES = {"tf": "tensorflow", "tft": "tensorflow_transform"}


def is_in_force(name: str) -> bool:
    """Whether a dotted name means the real thing here and now."""
    return is_on_data() and is_installed(name)


def is_installed(name: str) -> bool:
    """Whether the package that a dotted name starts with can be imported."""
    top = name.partition(".")[0]
    return _can_import(PACKAGES.get(top, top))


@functools.cache
def real(name: str) -> Any:
    """What a dotted name such as `tf.io.decode_png` really stands for."""
    parent, _, member = name.rpartition(".")
    if not parent:
        return importlib.import_module(PACKAGES.get(name, name))
    return member_of(real(parent), member)


def member_of(parent: Any, name: str) -> Any:
    """An attribute, or a submodule that has yet to be imported."""
    if hasattr(parent, name) or not hasattr(parent, "__path__"):
        return getattr(parent, name)
    return importlib.import_module(f"{parent.__name__}.{name}")


@functools.cache
def _can_import(package: str) -> bool:
    return importlib.util.find_spec(package) is not None
