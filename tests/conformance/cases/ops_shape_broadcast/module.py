"""Rows and constants stretched to larger shapes."""

import tensorflow as tf


def preprocessing_fn(inputs):
    x, v, g = inputs["x"], inputs["v"], inputs["g"]
    rows = tf.shape(v)[0]
    return {
        "stretched": tf.broadcast_to(x[:, None], [rows, 3]),
        "like": tf.broadcast_to(x[:, None, None], tf.shape(g)),
        "constant": tf.broadcast_to(["a", "b"], [rows, 2]),
        "tiled_constant": tf.tile([[1.0, 2.0]], [rows, 1]),
        "repeated_constant": tf.repeat(tf.constant([[7, 8]], tf.int64), rows, axis=0),
        "outer": v[:, :, None] - v[:, None, :2],
    }
