"""The modules of one module file, kept apart from those of the process."""

from __future__ import annotations

import itertools
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from types import ModuleType

_PREFIX = "_module_file_"
_serial_numbers = itertools.count(1)

#: The table of the module file whose code is running.
published_table: ContextVar[ModuleTable | None] = ContextVar("published_table", default=None)


class ModuleTable(dict[str, ModuleType]):
    """Modules by the names that the user imports them by.

    `dataclasses`, `typing` and `pickle` look a class's module up in `sys.modules`. So each module
    has a `__name__` under a prefix that nothing else uses, and is there while the user's code runs.
    """

    def __init__(self) -> None:
        super().__init__()
        self.prefix = f"{_PREFIX}{next(_serial_numbers)}"
        self._root = ModuleType(self.prefix)
        self._lock = threading.Lock()
        self._publishers = 0

    def plain_name(self, name: str) -> str:
        """The name without the prefix, which is empty for the prefix itself."""
        top, _, rest = name.partition(".")
        return rest if top == self.prefix else name

    def own_name(self, name: str) -> str:
        """The name here of a module that another table, perhaps of an earlier run, has named."""
        top, dot, rest = name.partition(".")
        return self.prefix + dot + rest if top.startswith(_PREFIX) else name

    def add(self, name: str, module: ModuleType) -> None:
        """Adds a module, while the table is published."""
        self[name] = sys.modules[f"{self.prefix}.{name}"] = module

    def discard(self, name: str) -> None:
        """Forgets a module that failed to load."""
        self.pop(name, None)
        sys.modules.pop(f"{self.prefix}.{name}", None)

    @contextmanager
    def published(self) -> Iterator[None]:
        """Keeps the modules in `sys.modules`, under their prefixed names."""
        with self._lock:
            self._publishers += 1
            if self._publishers == 1:
                sys.modules[self.prefix] = self._root
                sys.modules.update({f"{self.prefix}.{name}": self[name] for name in self})
        token = published_table.set(self)
        try:
            yield
        finally:
            published_table.reset(token)
            with self._lock:
                self._publishers -= 1
                if self._publishers == 0:
                    for name in list(sys.modules):
                        if name.partition(".")[0] == self.prefix:
                            del sys.modules[name]
