"""Vocabularies, hashes and crosses."""

from __future__ import annotations

import functools

import tensorflow as tf

from fullpass._export._saved_model.column import Axis, Column, Shape, Tensor
from fullpass._export._saved_model.dtypes import wide
from fullpass._export._saved_model.items import take
from fullpass._export._saved_model.step import RULES, Step
from fullpass._export._saved_model.vectors import either

_LARGEST_CROSS = 1 << 31


def _text(values: Tensor) -> Tensor:
    return values if values.dtype == tf.string else tf.as_string(values)


@RULES.rule("lookup")
def lookup(step: Step) -> Column:
    x, keys, unknown = step.input(0), step.node.inputs[1], step.params["unknown"]
    tokens, listed = _text(x.values) if keys.type.is_text else x.values, keys.array()
    spans = {"first": len(listed), "count": unknown.get("buckets", 1)}
    first, count = (unknown.get("buckets_from", spans)[key] for key in spans)
    default = unknown.get("value", first) if count == 1 else -1
    if len(listed):
        ids = step.tables.positions(listed, tokens, default)
    else:
        ids = tf.fill(tf.shape(tokens), tf.constant(default, tf.int64))
    if count > 1:
        ids = tf.where(ids < 0, first + tf.strings.to_hash_bucket_fast(_text(tokens), count), ids)
    return x.with_values(ids)


@RULES.rule("hash_bucket")
def hash_bucket(step: Step) -> Column:
    x, buckets, algorithm = step.input(0), step.node.inputs[1].value, step.params["algorithm"]
    if algorithm == "farmhash":
        return x.with_values(tf.strings.to_hash_bucket_fast(x.values, buckets))
    if algorithm == "murmur":
        return x.with_values(tf.strings.to_hash_bucket(x.values, buckets))
    return x.with_values(tf.strings.to_hash_bucket_strong(x.values, buckets, algorithm["siphash"]))


@RULES.rule("cross")
def cross(step: Step) -> Column:
    parts, combine = step.inputs, step.params["combine"]
    if step.node.type.dims:
        parts = _combinations(step)
    if "join" in combine:
        values = tf.strings.join([part.values for part in parts], combine["join"])
    else:
        values = tf.raw_ops.SparseCross(
            indices=[],
            values=[],
            shapes=[],
            dense_inputs=[tf.expand_dims(part.values, 1) for part in parts],
            hashed_output=True,
            num_buckets=combine["hash"]["buckets"],
            hash_key=combine["hash"]["key"],
            out_type=tf.int64,
            internal_type=tf.int64,
        ).output_values
    return Column(values, parts[0].shape, either(*(part.nulls for part in parts)))


def _combinations(step: Step) -> list[Column]:
    """Each input's element in each combination. The last input varies fastest."""
    axes, rows = [x.shape.merged(0) for x in step.inputs], step.inputs[0].shape.rows
    counts = functools.reduce(tf.multiply, (wide(axis.lengths) for axis in axes))
    problem = f"a cross is past the limit of {_LARGEST_CROSS} values"
    counts = step.guard(tf.cast(counts, tf.int64), counts > _LARGEST_CROSS, problem)
    out = Axis.of_lengths(rows, counts)
    parts, rest = [], out.positions
    for x, axis in zip(reversed(step.inputs), reversed(axes), strict=True):
        length = out.spread(axis.lengths)
        elements, rest = out.spread(axis.starts) + rest % length, rest // length
        parts.append(take(x, x.shape.rank, elements, Shape(rows, (out,))))
    return parts[::-1]
