"""Elementwise functions of one and two ragged tensors, and dense rows broadcast into them."""

import tensorflow as tf


def preprocessing_fn(inputs):
    ids, x, floor = inputs["ids"], inputs["x"], inputs["floor"]
    return {
        "product": x * tf.cast(ids, tf.float32),
        "centered": x - tf.reduce_mean(x, axis=1, keepdims=True),
        "clipped": tf.clip_by_value(x, -1.0, 2.0),
        "larger": tf.maximum(ids, floor[:, None]),
        "chosen": tf.where(ids > 1, x, -x),
        "flags": tf.cast(tf.logical_and(ids >= 0, tf.math.is_finite(x)), tf.int64),
        "ones": tf.ones_like(ids) + tf.zeros_like(ids),
        "text": tf.strings.as_string(ids % 3),
        "added": tf.add_n([x, x]),
        "mapped": tf.ragged.map_flat_values(tf.multiply, ids, ids),
        "running": tf.cumsum(ids, axis=1),
        "softmax": tf.nn.softmax(x),
    }
