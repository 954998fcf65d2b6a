"""From the tensors that TensorFlow's parser makes, back to the raw columns."""

from __future__ import annotations

import math
from typing import Any

import tensorflow as tf

from fullpass._export._saved_model.column import Axis, Column, Shape, Tensor
from fullpass._export._saved_model.dtypes import held, storage, valid_text
from fullpass._export._saved_model.features import Feature
from fullpass._export._saved_model.items import take_or_null
from fullpass._export._saved_model.step import Step
from fullpass._export._saved_model.vectors import blank, flat, iota, outside, replaced, search


def rows(tensor: Any) -> Tensor:
    if isinstance(tensor, tf.SparseTensor):
        return tensor.dense_shape[0]
    if isinstance(tensor, tf.RaggedTensor):
        return tensor.nrows(tf.int64)
    return tf.shape(tensor, tf.int64)[0]


def column(step: Step, feature: Feature, name: str, tensor: Any) -> Column:
    """The raw column `name`, which is one of those that `tensor` was made from."""
    part = feature.columns.index(name)
    if feature.kind == "dense":
        shape = Shape(rows(tensor)).then_fixed(size or 0 for size in step.node.type.dims)
        return Column(_typed(step, flat(tensor)), shape)
    if isinstance(tensor, tf.SparseTensor):
        return from_sparse(step, tensor, part)
    x = nested(tensor)
    if feature.kind == "nested":
        return as_declared(step, x)
    outer = 2 if feature.kind == "sequence" else 1
    values, depth = x.values, x.shape.rank
    if part:
        depth = [axis for axis in range(outer, depth) if feature.sizes[axis] is None][part - 1]
        values = x.axes[depth].lengths
    shape = x.shape.outer(outer - 1).then(x.shape.merged(outer - 1, depth))
    return as_declared(step, Column(values, shape))


def from_sparse(step: Step, tensor: tf.SparseTensor, part: int = 0) -> Column:
    """Each row's values or, for a `part` above 0, their indices along that axis."""
    count, owners = rows(tensor), tensor.indices[:, 0]
    values = tensor.indices[:, part] if part else tensor.values
    if step.node.type.nullable and not step.node.type.dims:
        problem = "expected at most one value in each row, in the order of the rows"
        owners = step.guard(owners, owners[1:] <= owners[:-1], problem)
        values, shape = _typed(step, values), tensor.dense_shape[:1]
        scattered = tf.raw_ops.SparseToDense
        dense, nulls = (
            scattered(sparse_indices=owners, output_shape=shape, sparse_values=v, default_value=d)
            for v, d in [(values, blank(values.dtype)), (False, True)]
        )
        return Column(dense, Shape(count), nulls)
    problem = "the values are not in the order of the rows; use tf.sparse.reorder"
    owners = step.guard(owners, owners[1:] < owners[:-1], problem)
    lists = Axis(count, splits=search(owners, iota(count + 1), "left"))
    return as_declared(step, Column(values, Shape(count, (lists,))))


def nested(tensor: tf.RaggedTensor) -> Column:
    shape = Shape(rows(tensor))
    for splits in tensor.nested_row_splits:
        shape = shape.then(Axis(shape.count(), splits=tf.cast(splits, tf.int64)))
    return Column(flat(tensor.flat_values), shape.then_fixed(tensor.flat_values.shape[1:]))


def as_declared(step: Step, x: Column) -> Column:
    """Lists of any length as the type of the step's node. A flat list fills any fixed shape."""
    ty = step.node.type
    x = x.with_values(_typed(step, x.values))
    if not ty.is_ragged:
        sizes = [size or 0 for size in ty.dims]
        x = x.with_shape(Shape(x.shape.rows, (x.shape.merged(0),)))
        return _fixed(step, x, 0, math.prod(sizes)).with_shape(x.shape.outer(0).then_fixed(sizes))
    for axis, size in enumerate(ty.dims):
        if size is not None and x.axes[axis].size != size:
            x = _fixed(step, x, axis, size)
    return x


def _fixed(step: Step, x: Column, axis: int, size: int) -> Column:
    """An empty list stands for a missing one."""
    lists, into = x.axes[axis], x.shape.outer(axis).then_fixed([size])
    is_wrong, problem = tf.not_equal(lists.lengths, size), f"expected lists of {size} values"
    if not step.node.type.nullable:
        return Column(step.guard(x.values, is_wrong, problem), into.then(*x.axes[axis + 1 :]))
    is_empty = tf.equal(lists.lengths, 0)
    starts = replaced(step.guard(lists.starts, is_wrong & ~is_empty, problem), is_empty, -size)
    return take_or_null(x, axis + 1, flat(tf.expand_dims(starts, 1) + iota(size)), into)


def _typed(step: Step, values: Tensor) -> Tensor:
    """A tf.Example has three dtypes, and a column may have been declared or inferred as another."""
    dtype = step.node.type.dtype
    if dtype == "string":
        return valid_text(step.guard, values)
    if dtype == "bool":
        values = step.guard(values, outside(values, 0, 1), "expected 0 or 1")
    elif storage(dtype) == tf.int64 and dtype != "timestamp":
        values = held(step.guard, values, dtype)
    return tf.cast(values, storage(dtype))
