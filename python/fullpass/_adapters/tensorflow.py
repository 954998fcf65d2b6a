"""Batches as a `tf.data.Dataset`.

A generator hands over plain arrays, and the graph puts sparse and ragged tensors together.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import tensorflow as tf

from fullpass._arrays import Feature, RaggedArray, SparseArray
from fullpass._batches import Batches

_DTYPES = {"bytes": "string", "timestamp": "int64"}


def to_dataset(batches: Batches) -> Any:
    """The dataset, each iterator of which is another pass over `batches`."""
    features, options = batches._program.features(), batches._options
    is_full = options["drop_final_batch"] or options["num_epochs"] is None
    rows = int(options["batch_size"]) if is_full else None

    def generate() -> Iterator[dict[str, Any]]:
        for batch in batches._begin("tensors"):
            yield {name: tuple(_arrays(column)) for name, column in batch.items()}

    def assemble(parts: dict[str, Any]) -> Any:
        return batches._with_label({f[0]: _tensor(f, parts[f[0]], rows) for f in features})

    signature = {feature[0]: tuple(_specs(feature, rows)) for feature in features}
    return tf.data.Dataset.from_generator(generate, output_signature=signature).map(assemble)


def _arrays(column: Any) -> list[Any]:
    """The elements, then the offsets from the outermost axis in, then any positions."""
    if isinstance(column, SparseArray):
        return [column.values, column.offsets, column.indices]
    if isinstance(column, RaggedArray):
        values, *inner = _arrays(column.values)
        return [values, column.offsets, *inner]
    return [column.view("int64") if column.dtype.kind == "M" else column]


def _specs(feature: Feature, rows: int | None) -> list[Any]:
    """The type of each of `_arrays`."""
    _, name, kind, sizes = feature
    dtype, offsets = _DTYPES.get(name, name), tf.TensorSpec([None], tf.int64)
    if kind == "dense":
        return [tf.TensorSpec([rows, *sizes], dtype)]
    outermost = tf.TensorSpec([rows and rows + 1], tf.int64)
    if kind == "sparse":
        return [tf.TensorSpec([None], dtype), outermost, tf.TensorSpec([None, len(sizes)], "int64")]
    nested = len(sizes) - sizes[::-1].index(None)
    return [tf.TensorSpec([None, *sizes[nested:]], dtype), outermost, *[offsets] * (nested - 1)]


def _tensor(feature: Feature, parts: Any, rows: int | None) -> Any:
    _, _, kind, sizes = feature
    values, *offsets = parts
    if kind == "dense":
        return values
    if kind == "sparse":
        return _sparse(values, *offsets, sizes=sizes, rows=rows)
    for size, splits in reversed(list(zip(sizes, offsets, strict=False))):
        if size is None:
            values = tf.RaggedTensor.from_row_splits(values, splits, validate=False)
        else:
            lists = tf.size(splits, tf.int64) - 1
            values = tf.RaggedTensor.from_uniform_row_length(values, size, lists, validate=False)
    return values.to_sparse() if kind == "var_len" else values


def _sparse(
    values: Any, offsets: Any, indices: Any, *, sizes: list[int | None], rows: int | None
) -> Any:
    """An axis with no size is as long as this batch needs."""
    row_ids = tf.ragged.row_splits_to_segment_ids(offsets)
    needed = tf.maximum(tf.reduce_max(indices, axis=0), -1) + 1
    shape = [needed[axis] if size is None else size for axis, size in enumerate(sizes)]
    shape.insert(0, rows or tf.size(offsets, tf.int64) - 1)
    shape = [tf.cast(size, tf.int64) for size in shape]
    return tf.SparseTensor(tf.concat([row_ids[:, None], indices], axis=1), values, shape)
