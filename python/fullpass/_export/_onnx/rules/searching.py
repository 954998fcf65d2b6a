"""A token's place in a vocabulary, and a number's among edges."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fullpass._export._chains import Chain
from fullpass._export._graph import Node
from fullpass._export._onnx.rules.edges import exactly
from fullpass._export._onnx.step import RULES, Step
from fullpass._export._onnx.tensor import Tensor, either, tensor, where
from fullpass._export._onnx.value import Value

# Up to this many edges, comparing with them all takes fewer operators than a search.
_FEW_EDGES = 32

_DECIMAL = re.compile(rb"0|-?[1-9][0-9]{0,18}")


@RULES.rule("lookup", limits="More than one bucket for unknown tokens")
def lookup(step: Step, x: Value, _keys: Value) -> Value:
    keys, is_text = step.node.inputs[1], x.data.dtype == object
    default = _unknown_id(step.node, len(keys.value))
    ids = _ids(keys, is_text)
    if not ids:
        return step.each(tensor(default, np.int64).expand(x.data.shape()))
    table: dict[str, Any] = {"keys_strings" if is_text else "keys_int64s": list(ids)}
    table |= {"values_int64s": list(ids.values()), "default_int64": default}
    return step.each(x.data.giving(np.int64, "LabelEncoder", **table))


def _unknown_id(node: Node, size: int) -> int:
    match node.params["unknown"]:
        case {"value": int(only)} | {"buckets_from": {"first": int(only), "count": 1}}:
            return only
        case {"buckets": 1}:
            return size
    node.refuse(
        "unknown tokens are hashed into several buckets, and ONNX cannot hash; use "
        "num_oov_buckets=1, or a default_value"
    )


RULES.screens["lookup"] = lambda node: _unknown_id(node, size=0)


def _ids(keys: Node, is_text: bool) -> dict[Any, int]:
    """The keys as tokens of the other's kind: an integer equals the string of its digits."""
    tokens = enumerate(keys.array().tolist())
    if keys.type.is_text == is_text:
        return {token: id for id, token in tokens}
    if is_text:
        return {b"%d" % token: id for id, token in tokens}
    integers = ((id, int(token)) for id, token in tokens if _DECIMAL.fullmatch(token))
    return {token: id for id, token in integers if -(2**63) <= token < 2**63}


@RULES.rule("bucket")
def bucket(step: Step, x: Value, _edges: Value) -> Value:
    edges = step.node.inputs[1].array()

    def of_argument(chain: Chain, argument: Tensor) -> Tensor:
        firsts = chain.first_to(np.greater_equal, edges)
        return count_not_above(firsts[~np.isnan(firsts)], argument)

    ids = exactly(step, count_not_above(edges, x.data), of_argument)
    nan_is_null = x.data.dtype.kind == "f" and step.params["nan"] == "null"
    return step.each_with(ids, either(x.nulls, x.data.is_nan() if nan_is_null else None))


def count_not_above(rising: NDArray[Any], x: Tensor) -> Tensor:
    """How many edges are at or below each element. For NaN, that is all of them."""
    count, bits = len(rising), len(rising).bit_length()
    if 0 < count <= _FEW_EDGES:
        return count - (x.unsqueeze(-1) < rising).count(-1)
    # The answer is found bit by bit, among edges whose last is repeated up to a power of two.
    edges = tensor(rising.take(np.arange(-1, 2**bits - 1), mode="clip") if count else 0, x.dtype)
    found = tensor(0, np.int64).expand(x.shape())
    for bit in reversed(range(bits)):
        further = found + 2**bit
        found = where(x < edges.take(further), found, further)
    return where(found > count, count, found)


@RULES.rule("search_sorted", limits="Strings, and sorted lists of varying length")
def search_sorted(step: Step, lists: Value, x: Value) -> Value:
    axis, size, side = lists.rank, lists.dims[-1], step.params["side"]
    if size is None or x.data.dtype == object:
        step.refuse("ONNX can search only a fixed number of numbers; use resize, or a vocabulary")
    if lists.dims[:-1] != x.dims[: axis - 1]:
        step.refuse("a ragged axis is matched with a fixed one; give both one length with resize")
    values = x.data.cast(np.int64) if x.data.dtype == bool else x.data
    edges = lists.data.cast(values.dtype)
    if step.node.inputs[0].kind == "constant":
        found = _search(values, edges.take(0).take, size, side)
    else:
        found = _search(values.merged_from(axis), lambda at: edges.take_along(at, -1), size, side)
        found = found.reshape(values.shape())
    nulls = x.nulls
    if lists.nulls is not None:
        has_null = (lists.nulls.count(-1) > 0).unsqueeze(*range(axis, x.rank + 1))
        nulls = x.full(either(nulls, has_null))
    return Value(found, step.dims, nulls, step.same_lengths(x.lengths, lists.lengths))


def _search(x: Tensor, edge_at: Callable[[Tensor], Tensor], count: int, side: str) -> Tensor:
    """The engine's binary search, unrolled."""
    low, high = (tensor(end, np.int64).expand(x.shape()) for end in (0, count))
    for _ in range(count.bit_length()):
        middle, is_open = (low + high) / 2, low < high
        edge = edge_at(where(is_open, middle, 0))
        is_after = is_open & (edge < x if side == "left" else ~(x < edge))
        low, high = where(is_after, middle + 1, low), where(is_after, high, middle)
    return low
