"""Analyzers of the user's own."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from fullpass._column import Column, Operand
from fullpass._errors import TraceError
from fullpass._functions.math import DTypeLike, dtype_name
from fullpass._trace import call


def combine(
    inputs: Sequence[Operand],
    combiner: Any,
    output_dtypes: Sequence[DTypeLike],
    output_shapes: Sequence[Sequence[int | None]],
    *,
    cache_key: str | None = None,
) -> list[Column]:
    """Reduces columns over the whole dataset with your own code. Only the results are saved.

    The analyzer runs in the same passes as the built-in ones, and may read their results or feed
    them. The fitted transform loads and serves without your code. Beam is not needed.

    - Batches have their rows along axis 0, except that a constant has no such axis. Text and lists
      of varying length are arrays of objects.
    - A result that does not fit its dtype or shape, such as 2.5 for an `int64`, is an error.
    - An exception becomes a `DataError` that shows your lines and has the original as its cause.
    - Batches and merges depend on the input alone, and accumulators merge in the order of their
      rows. The methods are called from several threads, so keep all state in the accumulator.
    - If they exist, `setup` is called first, and `teardown` after the results are extracted, so not
      in a fit that fails.
    - An accumulator's estimated size counts toward the memory limit. It cannot spill.
    - With a `cache_key`, accumulators are unpickled from the cache, so use only one that you trust.

    Args:
        inputs: The columns. A row with a null in any of them is left out.
        combiner: An object with the methods of a Beam `CombineFn`: `create_accumulator()`,
            `add_input(accumulator, batches)`, `merge_accumulators(accumulators)` and
            `extract_output(accumulator)`. `batches` holds a NumPy array for each input, and
            `extract_output` returns a value for each output.
        output_dtypes: The dtype that each output is converted to.
        output_shapes: The shape of each output, with `None` for a size that depends on the data.
        cache_key: Lets the analyzer cache keep the accumulators, which must pickle. Change it
            whenever the combiner's code or parameters change.

    Example:
        >>> import fullpass as fp
        >>> class Total:
        ...     def create_accumulator(self):
        ...         return 0
        ...     def add_input(self, total, batches):
        ...         return total + int(batches[0].sum())
        ...     def merge_accumulators(self, totals):
        ...         return sum(totals)
        ...     def extract_output(self, total):
        ...         return [total]
        >>> def preprocessing_fn(inputs):
        ...     [total] = fp.combine([inputs["x"]], Total(), ["int64"], [[]])
        ...     return {"share": inputs["x"] / total}
        >>> fp.analyze(preprocessing_fn, [{"x": 1}, {"x": 3}]).transform_row({"x": 1})
        {'share': 0.25}
    """
    from fullpass._combining import Combiner

    lists = (inputs, output_dtypes, output_shapes)
    if not all(isinstance(given, list | tuple) for given in lists) or not all(
        isinstance(shape, list | tuple) for shape in output_shapes
    ):
        raise TraceError(
            "combine takes a list of inputs, a list of dtypes and a list of shapes, as in "
            'combine([x], combiner, ["int64"], [[]])'
        )
    applied = Combiner(combiner, [call("expr", x) for x in inputs])
    dtypes = [dtype_name(dtype) for dtype in output_dtypes]
    return [Column(result) for result in applied.results(dtypes, output_shapes, cache_key)]
