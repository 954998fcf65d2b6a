"""Feature crosses of sparse, ragged and dense columns."""

from __future__ import annotations

from typing import Any

from fullpass._errors import TraceError
from fullpass._functions.text import hash_key as as_key
from fullpass._native import Expr
from fullpass._trace import call
from fullpass.compat._registry import export
from fullpass.compat._tensors import AnyTensor, Lead, RaggedTensor, SparseTensor, convert, known
from fullpass.compat._tf.strings import text_argument

_SEPARATOR = "_X_"


def _lists(inputs: Any) -> list[AnyTensor]:
    if not isinstance(inputs, list | tuple):
        raise TraceError("the inputs must be a list of tensors")
    tensors = [convert(x) for x in inputs]
    for x in tensors:
        if x.lead is not Lead.ROWS or x.ndim != 2:
            raise TraceError(f"each input must be a column of rank 2, not {x!r}")
    return tensors


def _sparse_first(inputs: Any) -> list[Expr]:
    """The inputs as `tf.sparse` crosses them: the dense ones last, and numbers as integers."""
    tensors = sorted(_lists(inputs), key=lambda x: not isinstance(x, SparseTensor))
    return [
        x.expr if x.dtype == "string" else call("cast_with", x.expr, "int64", "wrap")
        for x in tensors
    ]


def _hashed(exprs: list[Expr], num_buckets: Any, hash_key: int | None) -> Expr:
    key = None if hash_key is None else as_key(hash_key)
    return call(
        "cross_hashed", exprs, {"buckets": known(num_buckets, "num_buckets") or None, "key": key}
    )


@export("tf.sparse.cross")
def sparse_cross(inputs: Any, name: str | None = None, separator: Any = None) -> SparseTensor:
    between = _SEPARATOR if separator is None else text_argument(separator, "the separator")
    return SparseTensor.of(call("cross", _sparse_first(inputs), between))


@export("tf.sparse.cross_hashed")
def sparse_cross_hashed(
    inputs: Any, num_buckets: int = 0, hash_key: int | None = None, name: str | None = None
) -> SparseTensor:
    # Only here does a key of 0 stand for the default.
    return SparseTensor.of(_hashed(_sparse_first(inputs), num_buckets, hash_key or None))


@export("tf.ragged.cross")
def ragged_cross(inputs: Any, name: str | None = None) -> RaggedTensor:
    return RaggedTensor.of(call("cross", [x.expr for x in _lists(inputs)], _SEPARATOR))


@export("tf.ragged.cross_hashed")
def ragged_cross_hashed(
    inputs: Any, num_buckets: int = 0, hash_key: int | None = None, name: str | None = None
) -> RaggedTensor:
    return RaggedTensor.of(_hashed([x.expr for x in _lists(inputs)], num_buckets, hash_key))
