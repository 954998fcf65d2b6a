"""A schema's features as the tensors that tf.Transform would pass to a preprocessing function."""

from __future__ import annotations

from fullpass._native import Expr
from fullpass.compat._tensors import AnyTensor, Dense, Lead, RaggedTensor, SparseTensor


def present(expr: Expr, kind: str) -> AnyTensor:
    """The tensor for a "dense", "var_len", "sparse" or "ragged" feature."""
    if kind == "dense":
        return Dense(expr, Lead.ROWS)
    return (RaggedTensor if kind == "ragged" else SparseTensor).of(expr, Lead.ROWS)
