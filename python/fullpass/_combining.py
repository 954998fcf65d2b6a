"""The state of an analyzer that is written in Python, as the engine drives it."""

from __future__ import annotations

import io
import itertools
import sys
import threading
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any, TypeAlias

from fullpass._errors import DataError, TraceError
from fullpass._loading.table import published_table
from fullpass._native import Expr
from fullpass._python_call import Sizes, name_of, run_on_data, to_array
from fullpass._trace import call_many, current_trace

_METHODS = ("create_accumulator", "add_input", "merge_accumulators", "extract_output")

#: The bytes of an input's elements or else its rows, the number of rows, and the sizes of one.
_Batch: TypeAlias = tuple[bytearray | list[Any], int, Sizes]


class _Uses(Counter[object]):
    """How often a trace has asked for each analyzer."""


class Combiner:
    """An object with the four methods of a `CombineFn`, applied to some inputs."""

    def __init__(self, methods: Any, inputs: Sequence[Expr], name: str | None = None) -> None:
        self.name = name or name_of(methods)
        if isinstance(methods, type):
            raise TraceError(f"the combiner must be an object, such as {self.name}(), not a class")
        for method in _METHODS:
            if not callable(getattr(methods, method, None)):
                raise TraceError(f"{self.name} is no combiner: it lacks the method {method}")
        self.methods = methods
        self.inputs = inputs
        self._table = published_table.get()
        self._lock = threading.Lock()
        self._is_set_up = False

    def results(
        self, dtypes: Sequence[str], shapes: Sequence[Sizes], cache_key: str | None
    ) -> list[Expr]:
        """Adds the analyzer to the trace, and gives a constant for each of its outputs."""
        if len(dtypes) != len(shapes) or not dtypes:
            raise TraceError(
                f"{self.name} needs a dtype and a shape for each of its outputs, but has "
                f"{len(dtypes)} and {len(shapes)}"
            )
        self._dtypes, self._first_rank = dtypes, len(shapes[0])
        outputs = [
            {"dtype": dtype, "dims": list(map(_dim, shape)), "nullable": False}
            for dtype, shape in zip(dtypes, shapes, strict=True)
        ]
        # Two objects may differ in ways that cannot be seen, so they never share their work.
        identity = (self.name, cache_key, *(expr.key for expr in self.inputs))
        uses = current_trace().state(_Uses)
        uses[identity] += 1
        declared = {
            "analyzer": self.name,
            "key": f"{uses[identity]} {cache_key!a}",
            "is_cacheable": cache_key is not None,
            "outputs": outputs,
        }
        return call_many("combine", declared, lambda: State(self), self.inputs)

    def call(self, method: str, *arguments: object) -> Any:
        """Calls a method of the user's object, after its `setup` if it has one."""
        with self._lock:
            if not self._is_set_up and hasattr(self.methods, "setup"):
                run_on_data(self.methods.setup)
            self._is_set_up = True
        result = run_on_data(getattr(self.methods, method), *arguments)
        if result is None and method in ("add_input", "merge_accumulators"):
            raise DataError(f"{self.name}.{method} must return the accumulator, not None")
        return result

    def outputs_in(self, extracted: Any) -> list[object]:
        """A value for each output, from the result of `extract_output`. One may come bare."""
        is_list = isinstance(extracted, list | tuple) or getattr(extracted, "ndim", 0) > 0
        if is_list and len(self._dtypes) == 1:
            is_list = len(extracted) == 1 and _may_be_deeper(extracted, self._first_rank)
        outputs = list(extracted) if is_list else [extracted]
        for at, dtype in enumerate(self._dtypes[: len(outputs)]):
            if dtype.startswith("float"):
                outputs[at] = _with_floats(outputs[at])
        return outputs

    def tear_down(self) -> None:
        """Undoes `setup`."""
        self._is_set_up = False
        if hasattr(self.methods, "teardown"):
            run_on_data(self.methods.teardown)

    def importable(self) -> AbstractContextManager[None]:
        """Lets `pickle` find the classes of a module file."""
        return nullcontext() if self._table is None else self._table.published()

    def encode(self, accumulator: object) -> bytes:
        """An accumulator as bytes, for another process or a later run."""
        import pickle

        with self.importable():
            return pickle.dumps(accumulator, protocol=5)

    def decode(self, encoded: bytes) -> object:
        """The inverse of `encode`."""
        import pickle

        rename: Callable[[str], str] = str if self._table is None else self._table.own_name

        class Unpickler(pickle.Unpickler):
            def find_class(self, module: str, name: str) -> Any:
                return super().find_class(rename(module), name)

        with self.importable():
            return Unpickler(io.BytesIO(encoded)).load()


class State:
    """A combiner's accumulator. Each method that changes it returns its size in bytes."""

    def __init__(self, combiner: Combiner) -> None:
        self._combiner = combiner
        #: The accumulator, once there have been rows.
        self._held: list[object] = []

    def add(self, batches: Sequence[_Batch]) -> int:
        arrays = tuple(map(_to_numpy, self._combiner.inputs, batches))
        self._held = [self._combiner.call("add_input", self._accumulator(), arrays)]
        return _size(self._held[0])

    def merge(self, later: State) -> int:
        return self._take(later._held)

    def to_bytes(self) -> bytes:
        return b"+" + self._combiner.encode(self._held[0]) if self._held else b""

    def merge_bytes(self, later: bytes) -> int:
        return self._take([self._combiner.decode(later[1:])] if later else [])

    def finish(self) -> list[object]:
        with self._combiner.importable():
            results = self._combiner.call("extract_output", self._accumulator())
        self._combiner.tear_down()
        return self._combiner.outputs_in(results)

    def _accumulator(self) -> object:
        return self._held[0] if self._held else self._combiner.call("create_accumulator")

    def _take(self, later: list[object]) -> int:
        self._held += later
        if len(self._held) > 1:
            self._held = [self._combiner.call("merge_accumulators", self._held)]
        return sum(map(_size, self._held))


def _dim(size: object) -> object:
    if size is None:
        return "fitted"
    if not hasattr(size, "__index__") or size.__index__() < 0:
        raise TraceError(f"a size in output_shapes is 0 or more, or None, not {size!r}")
    return size


def _may_be_deeper(value: Any, rank: int) -> bool:
    """Whether `value` has more than `rank` axes, or is too empty to tell."""
    if isinstance(value, list | tuple) or getattr(value, "dtype", None) == "O":
        return rank == 0 or len(value) == 0 or _may_be_deeper(value[0], rank - 1)
    return getattr(value, "ndim", 0) > rank or getattr(value, "size", 1) == 0


def _with_floats(value: object) -> object:
    """Python's integers as floats, since an exact total may be past `int64`."""
    if isinstance(value, list | tuple):
        return list(map(_with_floats, value))
    return float(value) if isinstance(value, int) else value


def _to_numpy(expr: Expr, batch: _Batch) -> Any:
    import numpy as np

    elements, rows, sizes = batch
    if isinstance(elements, list):
        is_object = expr.dtype in ("string", "bytes", "timestamp")
        array = to_array(elements, sizes, object if is_object else expr.dtype)
    else:
        dtype = "datetime64[us]" if expr.dtype == "timestamp" else expr.dtype
        stored = np.frombuffer(elements, "int64" if "int" in dtype else dtype)
        array = stored.astype(dtype, copy=False).reshape(rows, *sizes)
    return array[0] if expr.is_constant else array


def _size(value: Any, depth: int = 4) -> int:
    """About how many bytes a value takes, judging a collection by its first few items."""
    if hasattr(value, "nbytes"):
        return int(value.nbytes)
    parts = getattr(value, "__dict__", None) or value
    own = sys.getsizeof(parts)
    if depth == 0 or not isinstance(parts, list | tuple | set | dict) or not parts:
        return own
    sample = list(itertools.islice(parts.items() if isinstance(parts, dict) else parts, 8))
    return own + sum(_size(item, depth - 1) for item in sample) * len(parts) // len(sample)
