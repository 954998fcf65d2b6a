"""What tf.Transform needs to save an object with its graph."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

from fullpass.compat._registry import export

_Object = TypeVar("_Object")


@export("tft.make_and_track_object")
def make_and_track_object(
    trackable_factory_callable: Callable[[], _Object], name: str | None = None
) -> _Object:
    """A table is constants of the graph here, so nothing needs tracking."""
    return trackable_factory_callable()
