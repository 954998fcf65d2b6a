"""`tf.py_function` and its relatives: a Python function, called on the data."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from fullpass._errors import DataError, TraceError
from fullpass._native import Expr
from fullpass._python_call import (
    PythonCall,
    Rows,
    SharedResults,
    Sizes,
    name_of,
    run_on_data,
    to_array,
)
from fullpass.compat import _real
from fullpass.compat._registry import export
from fullpass.compat._tensors import Dense, DType, Lead, as_dtype, convert, dtypes
from fullpass.compat._tensors.unshaped import Fit, Unshaped, row_shape

_Function = Callable[..., Any]


@export("tf.py_function")
def py_function(func: Any = None, inp: Any = None, Tout: Any = None, name: Any = None) -> Any:
    return _apply(func, inp, Tout, eager=True)


@export("tf.numpy_function", v1=["tf.py_func"])
def numpy_function(
    func: Any = None, inp: Any = None, Tout: Any = None, stateful: bool = True, name: Any = None
) -> Any:
    return _apply(func, inp, Tout, eager=False)


@export("tft.apply_pyfunc")
def apply_pyfunc(
    func: _Function, Tout: Any, stateful: bool = True, name: Any = None, *args: Any
) -> Any:
    return _apply(func, args, Tout, eager=False)


def _apply(function: _Function | None, arguments: Any, declared: Any, *, eager: bool) -> Any:
    if declared is None:
        raise TraceError("Tout must give the dtype of each result")
    if function is None:
        return functools.partial(_apply, arguments=None, declared=declared, eager=eager)
    if arguments is None:  # a decorator
        return functools.wraps(function)(lambda *inp: _apply(function, inp, declared, eager=eager))
    is_several = isinstance(declared, list | tuple)
    specs = declared if is_several else [declared]
    types = [as_dtype(spec.dtype if hasattr(spec, "value_type") else spec) for spec in specs]
    results = _Call(function, list(map(_dense, arguments)), types, eager).results()
    return results if is_several else results[0]


def _dense(argument: object) -> Dense:
    tensor = convert(argument)
    if not isinstance(tensor, Dense):
        raise TraceError(getattr(tensor, "refusal", f"{tensor!r} is not dense; pass its .values"))
    return tensor


class _Call:
    """One call in a trace. It is given a batch, a batch's flat values, or one row at a time."""

    def __init__(
        self, function: _Function, inputs: list[Dense], types: list[DType], eager: bool
    ) -> None:
        self._function = function
        self._name = name_of(function)
        self._inputs = inputs
        self._types = types
        self._eager = eager
        self._shared = SharedResults()
        self._varying = [x for x in inputs if not x.expr.is_constant]
        self._lead = self._varying[0].lead if self._varying else Lead.NONE
        if self._lead is Lead.BAG or any(x.lead != self._lead for x in self._varying):
            raise TraceError("the arguments do not have the same rows")

    def results(self) -> list[Any]:
        if all(x.expr.is_known for x in self._inputs):
            arrays = self._call([x.numpy() for x in self._inputs])
            return [convert(*pair) for pair in zip(arrays, self._types, strict=True)]
        site = PythonCall(self._function, [x.expr for x in self._inputs])
        like = (self._varying or self._inputs)[0]

        def result(index: int, shape: Sequence[int | Expr | None], fit: Fit) -> Expr:
            dtype = self._types[index]
            # TensorFlow's strings need not be text.
            name = "bytes" if dtype is dtypes.string else dtype.name
            kernel = functools.partial(self._rows, index, fit)
            return site.result(kernel, name, shape, variant=f"-{index}-{fit.value}")

        return [
            Unshaped(functools.partial(result, index), row_shape(like), like)
            for index in range(len(self._types))
        ]

    def _rows(
        self, index: int, fit: Fit, inputs: list[Rows], count: int, sizes: Sizes
    ) -> Iterable[object]:
        if len(self._types) == 1:
            calls: Iterable[list[Any]] = self._calls(inputs, count)
        else:
            calls = self._shared.get(index, inputs, lambda: list(self._calls(inputs, count)))
        if self._lead is Lead.NONE:
            return (self._shaped(results[index], sizes, fit).tolist() for results in calls)
        (results,) = calls
        if self._lead is Lead.ROWS:
            rows: list[object] = self._shaped(results[index], [count, *sizes], fit).tolist()
            return rows
        lengths = self._lengths(inputs)
        values = iter(self._shaped(results[index], [sum(lengths), *sizes[1:]], fit).tolist())
        return [[next(values) for _ in range(length)] for length in lengths]

    def _lengths(self, inputs: list[Rows]) -> list[int]:
        """How many of the flat values each row has."""
        rows, _ = inputs[[x.expr.is_constant for x in self._inputs].index(False)]
        return [len(row or ()) for row in rows]

    def _calls(self, inputs: list[Rows], count: int) -> Iterator[list[Any]]:
        """The results of each call that a batch takes."""
        columns = [self._column(x, *rows) for x, rows in zip(self._inputs, inputs, strict=True)]
        for at in range(count if self._lead is Lead.NONE else 1):
            yield self._call([column[at % len(column)] for column in columns])

    def _column(self, x: Dense, rows: list[Any], sizes: Sizes) -> list[Any]:
        """One argument of each call, or of all of them."""
        dtype = x.dtype.as_numpy_dtype
        if x.dtype is dtypes.string:
            rows = _encoded(rows)
        if x.lead is Lead.NONE:
            return [to_array([row], _measured(row, sizes), dtype)[0] for row in rows]
        if x.lead is Lead.ROWS:
            return [to_array(rows, sizes, dtype)]
        return [to_array([value for row in rows for value in row or ()], sizes[1:], dtype)]

    def _call(self, arrays: list[Any]) -> list[Any]:
        import numpy as np

        def call() -> list[Any]:
            arguments = map(_eager_tensor, arrays, self._inputs) if self._eager else arrays
            returned = self._function(*arguments)
            results = list(returned) if isinstance(returned, list | tuple) else [returned]
            if len(results) != len(self._types):
                raise DataError(
                    f"{self._name} returned {len(results)} results, but Tout has "
                    f"{len(self._types)}; a list means several results, and an array one"
                )
            plain = map(_without_tensors, results)
            return [x if isinstance(x, np.ndarray) else np.array(x, object) for x in plain]

        return run_on_data(call)

    def _shaped(self, array: Any, sizes: Sizes, fit: Fit) -> Any:
        if (shaped := fit.apply(array, sizes)) is None:
            advice = "; declare its shape with set_shape" if fit is Fit.GUESSED else ""
            raise DataError(
                f"{self._name} returned the shape {list(array.shape)}, not {list(sizes)}{advice}"
            )
        return shaped


class _Eager(Dense):
    """Where TensorFlow is not installed, a constant serves as its eager tensor."""

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        import numpy as np

        return np.asarray(self.numpy(), dtype)

    def __array_ufunc__(  # type: ignore[override]
        self, ufunc: Any, method: str, *inputs: Any, **options: Any
    ) -> Any:
        return getattr(ufunc, method)(*_without_tensors(inputs), **options)


def _eager_tensor(array: Any, like: Dense) -> Any:
    if _real.is_installed("tf"):
        return _real.real("tf.constant")(array, like.dtype.name)
    return _Eager(convert(array, like.dtype).expr, Lead.NONE)


def _without_tensors(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [_without_tensors(item) for item in value]
    return value.numpy() if hasattr(value, "numpy") else value


def _encoded(value: Any) -> Any:
    if isinstance(value, list):
        return [_encoded(item) for item in value]
    return value.encode() if isinstance(value, str) else value


def _measured(row: Any, sizes: Sizes) -> Sizes:
    """The sizes of one row, whose outermost list has just one length."""
    return [len(row or ()), *sizes[1:]] if sizes else sizes
