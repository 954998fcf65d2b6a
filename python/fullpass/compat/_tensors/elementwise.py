"""Applying a function element by element to tensors of any kind, with broadcasting."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from fullpass._errors import Error, TraceError
from fullpass._native import Expr
from fullpass._trace import call
from fullpass.compat._tensors.axes import as_rows
from fullpass.compat._tensors.base import AnyTensor, Dense, Lead
from fullpass.compat._tensors.conversion import convert
from fullpass.compat._tensors.padded import Padded
from fullpass.compat._tensors.ragged import RaggedTensor
from fullpass.compat._tensors.sparse import SparseTensor


def elementwise(function: Callable[..., Expr], *operands: Any, keep_ids: bool = False) -> Any:
    """`function` of one `Expr` for each operand, as a tensor of the kind that they are.

    `function` must broadcast as the core does, and give null where its operands are null.
    """

    def apply(*exprs: Expr) -> Expr:
        result = function(*exprs)
        return result if keep_ids else result.without_ids()

    tensors = _with_one_lead([convert(operand) for operand in operands])
    rank = max(tensor.ndim for tensor in tensors)
    lead = next((x.lead for x in tensors if x.lead is not Lead.NONE), Lead.NONE)
    if lead is not Lead.NONE:
        tensors = [_aligned(tensor, rank, tensors) for tensor in tensors]
    for kind, combine in _KINDS:
        carrier = next((tensor for tensor in tensors if isinstance(tensor, kind)), None)
        if carrier is not None:
            return combine(apply, tensors, carrier)
    return _of_dense(apply, tensors, next(x for x in tensors if x.lead is lead))


def _with_one_lead(tensors: list[AnyTensor]) -> list[AnyTensor]:
    """Flat values meet a column only if each row has one of them."""
    if any(tensor.lead is Lead.ROWS for tensor in tensors):
        return [as_rows(tensor) for tensor in tensors]
    if len({tensor.lead is Lead.BAG for tensor in tensors if tensor.lead is not Lead.NONE}) > 1:
        return [as_rows(tensor) for tensor in tensors]
    return tensors


def _aligned(x: AnyTensor, rank: int, operands: Sequence[AnyTensor]) -> AnyTensor:
    """`x` such that broadcasting within a row is what TensorFlow does with the whole batch."""
    if x.lead is not Lead.NONE:
        if x.ndim == rank:
            return x
    elif not x.expr.is_constant:
        raise TraceError("inside tf.map_fn, a row cannot be combined with a whole batch")
    elif x.ndim < rank:
        return x
    elif x.shape[0] == 1:
        return Dense(call("squeeze", x.expr, 0), Lead.NONE)
    shapes = " and ".join(str(operand.shape) for operand in operands)
    raise TraceError(
        f"broadcasting the shapes {shapes} would mix the rows of a batch; give columns the same "
        "rank with tf.expand_dims or tf.squeeze"
    )


def _is_single(x: AnyTensor) -> bool:
    """Whether `x` has one value for a whole row."""
    is_plain = isinstance(x, Dense) and x.lead in (Lead.NONE, Lead.ROWS)
    return is_plain and all(dim == 1 for dim in x.expr.dims)


def _scalar(x: AnyTensor) -> Expr:
    return call("reshape", x.expr, [])


def _of_dense(apply: Callable[..., Expr], tensors: list[AnyTensor], carrier: Any) -> AnyTensor:
    if carrier.is_optional and all(
        (x.is_optional and x.lead == carrier.lead) or _is_single(x) for x in tensors
    ):
        exprs = [x.elements if x.is_optional else _scalar(x) for x in tensors]
        return Dense(apply(*exprs), carrier.lead)
    exprs = [x.expr for x in tensors]  # first, so that a symbolic tensor gives its refusal
    result: Dense = carrier.with_expr(apply(*exprs))
    return result


def _of_ragged(apply: Callable[..., Expr], tensors: list[AnyTensor], carrier: Any) -> AnyTensor:
    def is_alike(x: AnyTensor) -> bool:
        return isinstance(x, RaggedTensor) and x.partition == carrier.partition

    result: RaggedTensor
    if all(is_alike(x) or (_is_single(x) and x.ndim <= carrier.ndim) for x in tensors):
        result = carrier.with_elements(
            apply(*(x.elements if is_alike(x) else _scalar(x) for x in tensors))
        )
    else:
        result = RaggedTensor.of(apply(*(x.expr for x in tensors)), carrier.lead)
    return result


def _of_sparse(apply: Callable[..., Expr], tensors: list[AnyTensor], carrier: Any) -> AnyTensor:
    def beside_values(x: AnyTensor) -> Expr:
        if isinstance(x, SparseTensor) and x.indices.is_same(carrier.indices):
            return x.values.elements
        if _is_single(x):
            return _scalar(x)
        if isinstance(x, Dense) and x.lead in (Lead.NONE, Lead.ROWS):
            return _at_positions(x, carrier.indices.positions())
        raise TraceError(f"cannot combine {carrier!r} with {x!r}; use tf.sparse.to_dense first")

    result: SparseTensor = carrier.with_elements(apply(*map(beside_values, tensors)))
    return result


def _at_positions(x: Dense, positions: Sequence[Expr]) -> Expr:
    """The elements of `x` that broadcasting would put at the positions of a sparse tensor."""
    at: Any = 0
    for axis, dim in enumerate(x.expr.dims, -len(x.expr.dims)):
        if dim != 1:
            before = call("binary", at, "multiply", call("size_of_axis", x.expr, axis), "fail")
            at = call("binary", before, "add", positions[axis], "fail")
    return call("gather", call("flatten", x.expr, 0, -1), at)


def _of_padded(apply: Callable[..., Expr], tensors: list[AnyTensor], carrier: Any) -> AnyTensor:
    def is_alike(x: AnyTensor) -> bool:
        return (
            isinstance(x, Padded)
            and x.widths.keys() == carrier.widths.keys()
            and all(width.agrees_with(carrier.widths[axis]) for axis, width in x.widths.items())
        )

    if not all(is_alike(x) or _is_single(x) for x in tensors):
        return carrier.elements  # type: ignore[no-any-return]
    lists = apply(*(x.lists if isinstance(x, Padded) else _scalar(x) for x in tensors))
    pads = [x.pad if isinstance(x, Padded) else _scalar(x) for x in tensors]
    try:
        pad = None if None in pads else apply(*pads)
    except Error:
        pad = None
    return Padded(lists, carrier.lead, pad, carrier.widths)


_KINDS = ((SparseTensor, _of_sparse), (Padded, _of_padded), (RaggedTensor, _of_ragged))
