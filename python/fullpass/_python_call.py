"""A Python function that the engine calls on the data, with NumPy arrays."""

from __future__ import annotations

import contextvars
import functools
import marshal
import threading
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeAlias, TypeVar

from fullpass._native import Expr
from fullpass._trace import call, current_trace, is_tracing

_Result = TypeVar("_Result")

#: The size of each axis within a row, with `None` where it varies.
Sizes: TypeAlias = Sequence[int | None]

#: One input's rows as plain values, and their sizes. A constant has one row.
Rows: TypeAlias = tuple[list[Any], Sizes]

#: Given the inputs, the number of rows and the result's sizes, gives the rows of the result.
Kernel: TypeAlias = Callable[[list[Rows], int, Sizes], Iterable[object]]

_on_data = contextvars.ContextVar("on_data", default=False)


def is_on_data() -> bool:
    """Whether the running code was called on real values, rather than traced."""
    return _on_data.get()


def run_on_data(function: Callable[..., _Result], *arguments: object) -> _Result:
    """Calls the user's function on real values, outside any trace that is under way."""
    context = contextvars.Context()
    context.run(_on_data.set, True)
    return context.run(function, *arguments)


def name_of(function: object) -> str:
    """What messages call a function."""
    while isinstance(function, functools.partial):
        function = function.func
    return str(getattr(function, "__name__", type(function).__name__))


class _Keys(Counter[str]):
    """How often a trace has used each key."""


class PythonCall:
    """One place where a trace calls a function.

    Its key is made of what the next trace will find unchanged, even in another order and with the
    function's body edited: its name, the plain values that it holds and the columns that it reads.
    """

    def __init__(
        self, function: object, inputs: Sequence[Expr], cache_key: str | None = None
    ) -> None:
        import hashlib

        self.name = name_of(function)
        self.inputs = inputs
        self._cache_key = cache_key
        identity = (self.name, _held_values(function), [expr.columns for expr in inputs])
        digest = hashlib.sha256(ascii(identity).encode()).hexdigest()[:16]
        keys = current_trace().state(_Keys) if is_tracing() else _Keys()
        self._key = f"{digest}-{keys[digest]}"
        keys[digest] += 1

    def result(
        self,
        kernel: Kernel,
        dtype: str,
        shape: Sequence[int | Expr | None],
        *,
        nullable: bool = False,
        variant: str = "",
    ) -> Expr:
        """A column that `kernel` computes. `variant` tells apart the kernels of this one call."""

        def run(columns: list[list[Any]], shapes: list[Sizes], rows: int, sizes: Sizes) -> object:
            return kernel(list(zip(columns, shapes, strict=True)), rows, sizes)

        fitted = [size for size in shape if isinstance(size, Expr)]
        dims = ["fitted" if isinstance(d, Expr) else "ragged" if d is None else d for d in shape]
        returns = {"dtype": dtype, "dims": dims, "nullable": nullable}
        signature = {"function": self.name, "key": self._key + variant, "returns": returns}
        return call(
            "python_call", signature | {"cache_key": self._cache_key}, run, self.inputs, fitted
        )


class SharedResults:
    """Lets the results of one function, each a node of its own, share one call on each batch."""

    def __init__(self) -> None:
        self._latest: dict[int, tuple[bytes, set[int], Any]] = {}

    def get(self, reader: int, inputs: list[Rows], compute: Callable[[], _Result]) -> _Result:
        """What `compute` gave another reader for these inputs, or else what it gives now."""
        # A batch is computed on one thread. Unlike `==`, these bytes find a NaN equal to itself.
        thread, batch = threading.get_ident(), marshal.dumps(inputs, 2)
        latest = self._latest.get(thread)
        if latest is None or latest[0] != batch or reader in latest[1]:
            latest = self._latest[thread] = (batch, set(), compute())
        latest[1].add(reader)
        results: _Result = latest[2]
        return results


def to_array(rows: list[Any], sizes: Sizes, dtype: Any) -> Any:
    """Rows as one array, or as an array of arrays if their lengths can differ."""
    import numpy as np

    if None not in sizes:
        return np.array(rows, dtype).reshape(len(rows), *sizes)
    arrays = np.empty(len(rows), object)
    for position, row in enumerate(rows):
        arrays[position] = to_array(row, sizes[1:], dtype)
    return arrays


def _held_values(function: object) -> list[object]:
    """The numbers and strings in a function's closure, defaults and bound arguments."""
    held: list[object] = []
    while isinstance(function, functools.partial):
        held += [*function.args, *function.keywords.values()]
        function = function.func
    held += getattr(function, "__defaults__", None) or ()
    for cell in getattr(function, "__closure__", None) or ():
        try:
            held.append(cell.cell_contents)
        except ValueError:
            continue  # not assigned yet
    return [value for value in held if type(value) in (str, bytes, int, float, bool)]
