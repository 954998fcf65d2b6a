"""From columns to the tensors that parsing the transformed examples would give."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import tensorflow as tf

from fullpass._export._graph import Output
from fullpass._export._saved_model.column import Column, Tensor
from fullpass._export._saved_model.items import as_lists
from fullpass._export._saved_model.step import Step


def features(
    outputs: Sequence[Output], steps: Sequence[Step], columns: Sequence[Column]
) -> dict[str, Any]:
    """One tensor for each feature. The columns of a sparse feature make one together."""
    stored = [_stored(*each) for each in zip(outputs, steps, columns, strict=True)]
    indices = {
        (part["feature"], part["axis"]): x
        for output, x in zip(outputs, stored, strict=True)
        if (part := sparse_part(output, "sparse_indices"))
    }
    tensors = {}
    for output, x in zip(outputs, stored, strict=True):
        if part := sparse_part(output, "sparse_values"):
            name, sizes = part["feature"], part["sizes"]
            along = [as_lists(indices[name, axis]).values for axis in range(len(sizes))]
            tensors[name] = _sparse(as_lists(x), along, sizes)
        elif not sparse_part(output, "sparse_indices"):
            tensors[output.name] = _whole(output, x)
    return tensors


def sparse_part(output: Output, kind: str) -> Any:
    """The details of the output's layout, if it is of this kind."""
    return output.layout.get(kind) if isinstance(output.layout, dict) else None


def _stored(output: Output, step: Step, x: Column) -> Column:
    """`x` in one of a tf.Example's three dtypes, and with no null within a list."""
    if x.values.dtype != tf.string:
        x = x.with_values(tf.cast(x.values, tf.float32 if x.values.dtype.is_floating else tf.int64))
    if x.shape.rank == 0:
        return x
    if x.values.dtype.is_floating:
        return Column(x.filled(math.nan), x.shape)
    problem = f"'{output.name}' cannot hold a null; fill it with impute or fill_missing"
    return Column(step.guard(x.values, x.nulls, problem), x.shape)


def _whole(output: Output, x: Column) -> Any:
    ty = output.node.type
    if output.layout == "ragged" or (ty.is_ragged and len(ty.dims) > 1):
        return _ragged(as_lists(x))
    if ty.is_ragged:
        return _sparse(x, [x.axes[0].positions], [None])
    if ty.nullable and not ty.dims:
        lists = as_lists(x)
        return _sparse(lists, [tf.zeros_like(lists.axes[0].owners)], [1])
    return _dense(x, 0)


def _dense(x: Column, depth: int) -> Tensor:
    sizes = x.shape.sizes(depth) or []
    if not sizes:
        return tf.ensure_shape(x.values, [None])
    return tf.reshape(x.values, [x.shape.count(depth) if 0 in sizes else -1, *sizes])


def _ragged(x: Column) -> tf.RaggedTensor:
    depth = next(depth for depth in range(1, x.shape.rank + 1) if x.shape.sizes(depth) is not None)
    tensor = _dense(x, depth)
    for at, axis in reversed(list(enumerate(x.axes[:depth]))):
        if at and axis.size is not None:
            tensor = tf.RaggedTensor.from_uniform_row_length(tensor, axis.size, axis.lists, False)
        else:
            tensor = tf.RaggedTensor.from_row_splits(tensor, axis.splits, validate=False)
    return tensor


def _sparse(x: Column, indices: Sequence[Tensor], sizes: Sequence[int | None]) -> tf.SparseTensor:
    """An axis with no size of its own is as long as the batch needs."""
    extents = [
        tf.maximum(tf.reduce_max(along), -1) + 1 if size is None else size
        for along, size in zip(indices, sizes, strict=True)
    ]
    shape = tf.stack([x.shape.rows, *extents])
    return tf.SparseTensor(tf.stack([x.axes[0].owners, *indices], 1), x.values, shape)
