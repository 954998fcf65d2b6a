"""TensorFlow's name scopes, from which vocabularies take their default file names."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from fullpass._trace import current_trace, is_tracing


class _Scopes:
    def __init__(self) -> None:
        self.path = ""
        self._uses: Counter[str] = Counter()

    def unique(self, name: str) -> str:
        """`name` under the current path, numbered if it has been used in any letter case."""
        path = unique = f"{self.path}/{name}" if self.path else name
        number = self._uses[path.lower()]
        self._uses[path.lower()] += 1
        if number:
            while (unique := f"{path}_{number}").lower() in self._uses:
                number += 1
            self._uses[unique.lower()] = 1
        return unique


def _scopes() -> _Scopes:
    return current_trace().state(_Scopes) if is_tracing() else _Scopes()


def scope_path() -> str:
    """The scopes that are open, such as `outer/vocabulary_1`."""
    return _scopes().path


@contextmanager
def name_scope(name: str | None) -> Iterator[str]:
    """Opens a new scope, and gives its path with a closing `/`.

    Such a path opens that same scope again, and an empty name opens the root.
    """
    scopes = _scopes()
    outer = scopes.path
    scopes.path = scopes.unique(name) if name and name[-1] != "/" else (name or "")[:-1]
    try:
        yield scopes.path and f"{scopes.path}/"
    finally:
        scopes.path = outer
