"""The way out to Python, for what no operator does."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from fullpass._column import Column, Operand
from fullpass._errors import DataError, TraceError
from fullpass._python_call import PythonCall, Rows, Sizes, run_on_data, to_array
from fullpass._trace import call

_NUMPY_TYPES = {"string": "object", "bytes": "object", "timestamp": "object"}


def apply_python(
    function: Callable[..., Any],
    *columns: Operand,
    dtype: str,
    shape: Sequence[int | None] = (),
    cache_key: str | None = None,
) -> Column:
    """Calls a Python function on each batch. Every row's result must depend on that row alone.

    The function is not saved with the transform, so `load` needs the module file that defines it.
    If all of `columns` are constants, it is called just once, and only its result is saved.

    Args:
        function: Takes a NumPy array for each of `columns`, and returns an array or list with an
            entry for each row, which may be `None`. Strings and lists of varying length come in
            arrays of objects. A constant has no axis for the rows.
        columns: What to call it on. A row with a null in any of them is left out, and is null.
        dtype: The type of each element of the result.
        shape: The shape of one row of the result, with `None` for a length that varies.
        cache_key: Lets analyzers of the result be cached. Change it whenever the function, or
            anything that it reads, changes.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     def title(names):
        ...         return [name.title() for name in names]
        ...     return {"name": fp.apply_python(title, inputs["name"], dtype="string")}
        >>> fitted = fp.analyze(preprocessing_fn, [{"name": "ada lovelace"}])
        >>> fitted.transform([{"name": "alan turing"}, {}])
        [{'name': 'Alan Turing'}, {'name': None}]
    """
    if not callable(function):
        raise TraceError(f"apply_python needs a function, not {function!r}")
    exprs = [call("expr", column) for column in columns]
    site = PythonCall(function, exprs, cache_key)
    is_constant = all(expr.is_constant for expr in exprs)

    def kernel(inputs: list[Rows], count: int, sizes: Sizes) -> list[object]:
        present: Sequence[int] = range(count)
        for expr, (rows, _) in zip(exprs, inputs, strict=True):
            if expr.nullable:
                present = [at for at in present if _is_whole(rows[0 if expr.is_constant else at])]
        if not present:
            return [None] * count

        arrays = []
        for expr, (rows, own_sizes) in zip(exprs, inputs, strict=True):
            kept = rows if expr.is_constant else [rows[at] for at in present]
            array = to_array(kept, own_sizes, _NUMPY_TYPES.get(expr.dtype, expr.dtype))
            arrays.append(array[0] if expr.is_constant else array)
        returned = run_on_data(function, *arrays)
        returned = returned.tolist() if hasattr(returned, "tolist") else returned
        results = [returned] if is_constant else returned
        if not isinstance(results, list | tuple) or len(results) != len(present):
            found = len(results) if isinstance(results, list | tuple) else type(results).__name__
            raise DataError(f"{site.name} must return {len(present)} rows, not {found}")
        by_row = dict(zip(present, results, strict=True))
        return [by_row.get(at) for at in range(count)]

    return Column(site.result(kernel, dtype, shape, nullable=True))


def _is_whole(value: object) -> bool:
    return all(map(_is_whole, value)) if isinstance(value, list) else value is not None
