"""Operations on flat tensors that TensorFlow has no single op for."""

from __future__ import annotations

import functools
from typing import Any, TypeAlias

import tensorflow as tf

Size: TypeAlias = "int | tf.Tensor"


def iota(count: Size) -> tf.Tensor:
    """0, 1, 2 and so on."""
    start, limit, delta = (tf.convert_to_tensor(n, tf.int64) for n in (0, count, 1))
    return tf.raw_ops.Range(start=start, limit=limit, delta=delta)


def size_of(vector: tf.Tensor) -> tf.Tensor:
    return tf.raw_ops.Size(input=vector, out_type=tf.int64)


def multiple(count: Size, times: int) -> Any:
    return count if times == 1 else count * times


def flat(tensor: tf.Tensor) -> tf.Tensor:
    return tensor if tensor.shape.rank == 1 else tf.reshape(tensor, [-1])


def blank(dtype: tf.DType) -> tf.Tensor:
    """Zero, false or the empty string."""
    return tf.constant({tf.string: "", tf.bool: False}.get(dtype, 0), dtype)


def either(*masks: tf.Tensor | None) -> tf.Tensor:
    """What any of `masks` flags. `None` flags nothing."""
    given = list({id(mask): mask for mask in masks if mask is not None}.values())
    return functools.reduce(tf.logical_or, given) if given else None


def unless(flags: tf.Tensor, excused: tf.Tensor | None) -> tf.Tensor:
    return flags if excused is None else flags & ~excused


def outside(values: tf.Tensor, lowest: Any, highest: Any) -> tf.Tensor:
    return (values < lowest) | (values > highest)


def replaced(values: tf.Tensor, mask: tf.Tensor | None, by: Any) -> tf.Tensor:
    return (
        values if mask is None else tf.where(mask, tf.convert_to_tensor(by, values.dtype), values)
    )


def count_true(flags: tf.Tensor, groups: tf.Tensor, count: Size) -> tf.Tensor:
    return tf.math.unsorted_segment_sum(tf.cast(flags, tf.int64), groups, count)


def pick(values: tf.Tensor, positions: tf.Tensor) -> tf.Tensor:
    """Like `tf.gather`, but a negative position gives an arbitrary value."""
    if not values.shape[0]:
        values = tf.concat([values, [blank(values.dtype)]], 0)
    return tf.gather(values, tf.maximum(positions, 0))


def search(edges: tf.Tensor, values: tf.Tensor, side: str) -> tf.Tensor:
    """Where each of `values` would go among the rising `edges`."""
    return flat(search_rows(tf.expand_dims(edges, 0), tf.expand_dims(values, 0), side))


def search_rows(edges: tf.Tensor, values: tf.Tensor, side: str) -> tf.Tensor:
    bound = tf.raw_ops.LowerBound if side == "left" else tf.raw_ops.UpperBound
    return bound(sorted_inputs=edges, values=values, out_type=tf.int64)


def stable_order(keys: tf.Tensor) -> tf.Tensor:
    """The positions that sort `keys`, none of which is NaN. Equal keys keep their order."""
    falling = -keys if keys.dtype.is_floating else tf.bitwise.invert(keys)
    return tf.cast(tf.math.top_k(falling, tf.size(keys)).indices, tf.int64)


def comparable(*vectors: tf.Tensor) -> list[tf.Tensor]:
    """Numbers that compare as the elements of `vectors` do, since only numbers have an order."""
    if vectors[0].dtype == tf.bool:
        return [tf.cast(vector, tf.int64) for vector in vectors]
    if vectors[0].dtype != tf.string:
        return list(vectors)
    distinct, places = tf.unique(tf.concat(vectors, 0), tf.int64)
    ranks = tf.gather(tf.math.invert_permutation(_byte_order(distinct)), places)
    return list(tf.split(ranks, [size_of(vector) for vector in vectors]))


def _byte_order(texts: tf.Tensor) -> tf.Tensor:
    """A radix sort, four bytes at a time. Lengths break the ties that padding with zeros makes."""
    lengths = tf.strings.length(texts)
    count = tf.maximum(tf.reduce_max(lengths), 0) // 4 + 1
    padded = tf.io.decode_raw(texts, tf.uint8, fixed_length=4 * count)
    digits = tf.cast(tf.reshape(padded, [-1, count, 4]), tf.int64)
    words = tf.reduce_sum(digits * [1 << 24, 1 << 16, 1 << 8, 1], 2)

    def by_word(at: tf.Tensor, order: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        return at - 1, tf.gather(order, stable_order(tf.gather(words[:, at], order)))

    start, shapes = (count - 1, stable_order(lengths)), (tf.TensorShape([]), tf.TensorShape([None]))
    return tf.while_loop(lambda at, _: at >= 0, by_word, start, shapes)[1]
