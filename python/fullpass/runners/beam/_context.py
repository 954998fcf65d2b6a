"""Settings for the transforms that are applied within a `with` block."""

from __future__ import annotations

from contextvars import ContextVar

from fullpass._errors import UsageError
from fullpass._sources import PathLike

_BATCH_SIZE = 4096
_current: ContextVar[Context | None] = ContextVar("context", default=None)


class Context:
    """Settings for the transforms that are applied within it. Contexts nest.

    Args:
        temp_dir: A folder or URL that every worker can write. Delete it after the pipeline.
        desired_batch_size: How many dicts are handed to the engine at once.
    """

    def __init__(
        self, temp_dir: PathLike | None = None, desired_batch_size: int | None = None
    ) -> None:
        self._temp_dir, self._batch_size = temp_dir, desired_batch_size

    def __enter__(self) -> Context:
        outer = _current.get() or Context()
        inner = Context(self._temp_dir or outer._temp_dir, self._batch_size or outer._batch_size)
        self._token = _current.set(inner)
        return self

    def __exit__(self, *exception: object) -> None:
        _current.reset(self._token)


def temp_dir() -> PathLike:
    """The current temporary folder."""
    folder = (_current.get() or Context())._temp_dir
    if folder is None:
        raise UsageError("a fit needs a temporary folder; apply it `with Context(temp_dir=...)`")
    return folder


def batch_size() -> int:
    """The current size of a batch."""
    return (_current.get() or Context())._batch_size or _BATCH_SIZE
