"""Parsing serialized tf.Examples that are themselves a column."""

from __future__ import annotations

import tensorflow as tf

from fullpass._export._saved_model import inputs
from fullpass._export._saved_model.column import Column
from fullpass._export._saved_model.dtypes import storage
from fullpass._export._saved_model.step import RULES, Step


@RULES.rule("find_features")
def find_features(step: Step) -> Column:
    """Each place holds the whole record, since TensorFlow finds and parses a feature at once."""
    records = step.input(0)
    shape = records.shape.outer(0).then_fixed([len(step.params["features"])])
    # TensorFlow's parser takes a record that is cut short for an empty one. This op fails on it,
    # and in older versions on an empty batch too.
    whole = records.filled("")
    sizes, _ = tf.io.decode_proto(
        tf.concat([whole, [""]], 0),
        "tensorflow.SequenceExample",
        ["context"],
        [tf.string],
        sanitize=True,
    )
    return Column(shape.axes[0].spread(step.guard(whole, sizes < 0, "a record is damaged")), shape)


@RULES.rule("parse_feature")
def parse_feature(step: Step) -> Column:
    found, ty, name = step.input(0), step.node.type, step.params["feature"]["name"]
    records = tf.gather(found.values, found.axes[0].starts)
    dtype = tf.string if ty.is_text else tf.float32 if storage(ty.dtype).is_floating else tf.int64
    spec = {name: tf.io.RaggedFeature(dtype, row_splits_dtype=tf.int64)}
    if ty.is_ragged and len(ty.dims) > 1:
        parsed = tf.io.parse_sequence_example(records, None, spec)[1]
    else:
        parsed = tf.io.parse_example(records, spec)
    return inputs.as_declared(step, inputs.nested(parsed[name]))
