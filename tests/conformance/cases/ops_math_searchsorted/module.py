"""Where values fall among sorted edges, constant or the row's own, from the left and the right."""

import tensorflow as tf


def preprocessing_fn(inputs):
    v, edges = inputs["v"], inputs["edges"]
    fixed = tf.tile([[0.0, 2.0, 2.0, 10.0]], [tf.shape(v)[0], 1])
    return {
        "left": tf.cast(tf.searchsorted(edges, v), tf.int64),
        "right": tf.searchsorted(edges, v, side="right", out_type=tf.int64),
        "fixed": tf.cast(tf.searchsorted(fixed, v, side="right"), tf.int64),
        "flat": tf.cast(tf.searchsorted([0.0, 1.0, 3.0], v[:, 0]), tf.int64),
        "bucketized": tf.cast(tf.raw_ops.Bucketize(input=v, boundaries=[0.0, 2.0, 4.0]), tf.int64),
    }
