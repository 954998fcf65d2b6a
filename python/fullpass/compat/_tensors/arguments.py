"""Arguments that the functions which move or combine whole lists have in common."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from fullpass._errors import TraceError
from fullpass._native import Expr
from fullpass._trace import call
from fullpass.compat._tensors.axes import as_rows, mixes_rows
from fullpass.compat._tensors.base import AnyTensor, Lead, Partition
from fullpass.compat._tensors.conversion import convert, known
from fullpass.compat._tensors.sparse import SparseTensor


def not_sparse(value: Any) -> AnyTensor:
    """`convert` for an argument that must be dense or ragged."""
    tensor = convert(value)
    if isinstance(tensor, SparseTensor):
        raise TraceError("expected a dense tensor, found a sparse one; use tf.sparse.to_dense")
    return tensor


def known_list(value: Any, what: str) -> list[Any]:
    """`known` for an argument that is one number or several."""
    plain = known(value, what)
    return plain if isinstance(plain, list) else [plain]


def row_by_row(tensors: Sequence[AnyTensor]) -> list[AnyTensor]:
    """Tensors whose entries along axis 0 belong together, so that their `expr`s line up."""
    leads = [not_sparse(tensor).lead for tensor in tensors]
    if Lead.NONE in leads and any(lead is not Lead.NONE for lead in leads):
        for tensor in tensors:
            tensor.expr  # noqa: B018  # a symbol has a better reason to give
        raise TraceError(
            "a constant has no batch axis to match a column's; repeat it in every row with "
            "tf.fill or tf.tile and tf.shape(x)[0]"
        )
    if Lead.ROWS in leads or Lead.BAG in leads:
        return [
            tensor if leads.count(Lead.BAG) == len(leads) else as_rows(tensor) for tensor in tensors
        ]
    return list(tensors)


def own_entries(x: AnyTensor) -> Expr:
    """Each row's share of axis 0 of `x`, as a list: for a column, a list of one."""
    return call("expand_dims", x.expr, 0) if x.lead is Lead.ROWS else x.expr


def count_entries(lead: Lead | Partition) -> Expr:
    """How many entries each row has along an axis 0 that is `lead`."""
    if lead is Lead.ROWS:
        return call("expr", 1)
    if not isinstance(lead, Partition):
        raise mixes_rows()
    lists = lead.template if lead.template.dims else call("as_list", lead.template)
    return call("reduce", call("lengths", lists, lead.depth - 1), "sum", {})
