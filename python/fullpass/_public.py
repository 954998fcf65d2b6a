"""Gives public classes the names by which users know them."""

from __future__ import annotations

import sys


def adopt_classes(package: str) -> None:
    """Makes `package` the `__module__` of each class in its `__all__`.

    Pickles, Keras files and tracebacks spell that out, and the private files may move.
    """
    module = sys.modules[package]
    for name in module.__all__:
        if isinstance(value := getattr(module, name), type):
            value.__module__ = package
