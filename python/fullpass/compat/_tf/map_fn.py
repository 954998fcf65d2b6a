"""A function of one row, applied to every row."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

from fullpass._errors import TraceError
from fullpass._trace import call
from fullpass.compat._branching import explore_within
from fullpass.compat._registry import export
from fullpass.compat._tensors import (
    AnyTensor,
    Dense,
    Lead,
    Padded,
    RaggedTensor,
    SparseTensor,
    as_dtype,
    convert,
    wrap,
)
from fullpass.compat._tensors.conversion import column_lead
from fullpass.compat._tensors.unshaped import Unshaped
from fullpass.compat._tf import nest
from fullpass.compat._tf.reshaping import ensure_shape
from fullpass.compat._tf.specs import RaggedTensorSpec, TensorSpec, TypeSpec


@export("tf.map_fn")
def map_fn(
    fn: Callable[[Any], Any],
    elems: Any,
    dtype: Any = None,
    parallel_iterations: int | None = None,
    back_prop: bool = True,
    swap_memory: bool = False,
    infer_shape: bool = True,
    name: str | None = None,
    fn_output_signature: Any = None,
) -> Any:
    elems = nest.map_structure(convert, elems)
    leads = [x.lead for x in nest.flatten(elems)]
    if any(isinstance(x, SparseTensor) for x in nest.flatten(elems)):
        raise TraceError("a row cannot be sparse; use tf.RaggedTensor.from_sparse first")
    if all(lead is Lead.ROWS for lead in leads):
        results, gather = _trace_one_row(fn, elems), _as_column
    elif all(lead is Lead.NONE for lead in leads):
        results, gather = _trace_each_item(fn, elems), _as_stack
    else:
        raise TraceError(
            "it can only go over the rows of a batch, or over an axis of fixed length; most "
            "functions apply to all of a tensor's values at once"
        )
    signature = dtype if fn_output_signature is None else fn_output_signature
    leaves = [nest.flatten(result) for result in results]
    specs = _implied_specs(elems, leaves[0]) if signature is None else nest.flatten(signature)
    if len(specs) != len(leaves[0]):
        raise TraceError(f"the function returns {len(leaves[0])} tensors, not {len(specs)}")
    columns = [
        gather([_conform(row[at], spec) for row in leaves], spec) for at, spec in enumerate(specs)
    ]
    return nest.pack_sequence_as(results[0] if signature is None else signature, columns)


@export("tf.vectorized_map")
def vectorized_map(
    fn: Callable[[Any], Any], elems: Any, fallback_to_while_loop: bool = True, warn: bool = True
) -> Any:
    return map_fn(fn, elems)


def _implied_specs(elems: Any, results: list[Any]) -> list[Any]:
    """With no signature, a list that is made from a row of a ragged tensor is ragged too."""
    inputs = nest.flatten(elems)
    if len(inputs) != len(results):
        return [None] * len(results)
    return [
        RaggedTensorSpec(dtype=y.dtype)
        if isinstance(x, RaggedTensor) and isinstance(y, AnyTensor) and y.ndim
        else None
        for x, y in zip(inputs, results, strict=True)
    ]


def _trace_one_row(fn: Callable[[Any], Any], elems: Any) -> list[Any]:
    """An expression is already that of one row, so the column only has to present itself so."""
    token = column_lead.set(Lead.NONE)
    try:
        row = explore_within(lambda: fn(nest.map_structure(_as_row, elems)))
        return [nest.map_structure(_to_tensor, row)]
    finally:
        column_lead.reset(token)


def _to_tensor(value: Any) -> Any:
    return convert(value) if hasattr(value, "__fullpass_expr__") else value


def _as_row(x: AnyTensor) -> AnyTensor:
    return wrap(x.expr, Lead.NONE)


def _trace_each_item(fn: Callable[[Any], Any], elems: Any) -> list[Any]:
    counts = {x.shape[0] if x.ndim else None for x in nest.flatten(elems)}
    if len(counts) != 1 or not counts.pop():
        raise TraceError("within a row it can only go over an axis of one fixed length")
    items = zip(*nest.flatten(elems), strict=True)
    return [explore_within(partial(fn, nest.pack_sequence_as(elems, item))) for item in items]


def _conform(value: Any, spec: Any) -> AnyTensor:
    """One result, which must have the dtype and shape that were declared for it."""
    dtype = None if spec is None else spec.dtype if isinstance(spec, TypeSpec) else as_dtype(spec)
    result = convert(value, dtype)
    if result.lead is not Lead.NONE:
        raise TraceError("the function must return a row, not a whole batch")
    return (
        ensure_shape(result, spec.shape) if isinstance(spec, TensorSpec) and spec.shape else result
    )


def _as_column(results: list[AnyTensor], spec: Any) -> AnyTensor:
    (row,) = results
    if isinstance(row, Unshaped):
        return row.as_column(is_ragged=isinstance(spec, RaggedTensorSpec))
    expr = call("per_row", row.expr)
    if isinstance(row, RaggedTensor) or isinstance(spec, RaggedTensorSpec):
        return RaggedTensor.of(call("as_list", expr))
    # Rows that are stacked must be equally long, so there is no pad.
    sizes = Dense(expr, Lead.ROWS).sizes()[1:]
    widths = {axis: sizes[axis] for axis, dim in enumerate(expr.dims) if dim == "ragged"}
    return Padded.of(expr, Lead.ROWS, None, widths) if widths else Dense(expr, Lead.ROWS)


def _as_stack(results: list[AnyTensor], spec: Any) -> AnyTensor:
    if isinstance(spec, RaggedTensorSpec):
        lists = [call("as_list", item.expr) for item in results]
        return RaggedTensor.of(call("stack", lists, 0), Lead.NONE)
    return convert(results)
