"""Rows of a constant table, combined over each row's list of ids."""

from __future__ import annotations

from typing import Any

from fullpass._errors import TraceError
from fullpass.compat._registry import export, resolve
from fullpass.compat._tensors import RaggedTensor, SparseTensor, convert

_tf = resolve("tf")


def _lists(value: Any) -> Any:
    x = convert(value)
    if not isinstance(x, SparseTensor | RaggedTensor) or x.ndim != 2:
        raise TraceError(f"expected a sparse or ragged tensor of rank 2, found {x!r}")
    return RaggedTensor.of(x.values.expr)


@export("tf.nn.embedding_lookup_sparse")
def embedding_lookup_sparse(
    params: Any,
    sp_ids: Any,
    sp_weights: Any,
    combiner: str | None = None,
    max_norm: Any = None,
    name: str | None = None,
    allow_fast_lookup: bool = False,
) -> Any:
    ids = _lists(sp_ids)
    rows = _tf.nn.embedding_lookup(params, ids, max_norm)
    weights = _tf.cast(_tf.ones_like(ids) if sp_weights is None else _lists(sp_weights), rows.dtype)
    while weights.ndim < rows.ndim:
        weights = weights[..., None]
    total = _tf.reduce_sum(rows * weights, 1)
    if combiner == "sum":
        return total
    if combiner == "sqrtn":
        return _tf.math.divide_no_nan(total, _tf.sqrt(_tf.reduce_sum(weights * weights, 1)))
    if combiner not in ("mean", None):
        raise TraceError(f"the combiner must be 'mean', 'sqrtn' or 'sum', not {combiner!r}")
    return _tf.math.divide_no_nan(total, _tf.reduce_sum(weights, 1))


@export("tf.nn.safe_embedding_lookup_sparse")
def safe_embedding_lookup_sparse(
    embedding_weights: Any,
    sparse_ids: Any,
    sparse_weights: Any = None,
    combiner: str = "mean",
    default_id: Any = None,
    max_norm: Any = None,
    name: str | None = None,
    allow_fast_lookup: bool = False,
) -> Any:
    """Drops negative ids, and unless it sums, weights that are not positive."""
    ids = _lists(sparse_ids)
    weights = _tf.ones_like(ids) if sparse_weights is None else _lists(sparse_weights)
    keep = ids >= 0 if combiner == "sum" else (ids >= 0) & (weights > 0)
    ids, weights = (_tf.ragged.boolean_mask(x, keep).to_sparse() for x in (ids, weights))
    if default_id is not None:
        ids, _ = _tf.sparse.fill_empty_rows(ids, default_id)
        weights, _ = _tf.sparse.fill_empty_rows(weights, 1)
    return embedding_lookup_sparse(embedding_weights, ids, weights, combiner, max_norm)
