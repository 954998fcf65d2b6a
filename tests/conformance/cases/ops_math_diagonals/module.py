"""Diagonals and traces of square, wide, tall and stacked matrices, and of a fitted one."""

import tensorflow as tf
import tensorflow_transform as tft


def preprocessing_fn(inputs):
    v, n = inputs["v"], inputs["n"]
    twelve = tf.concat([v, v + 10, v * 3], 1)
    return {
        "square": tf.linalg.diag_part(tf.reshape(n, [-1, 2, 2])),
        "wide": tf.linalg.diag_part(tf.reshape(twelve, [-1, 3, 4])),
        "tall": tf.linalg.diag_part(tf.reshape(twelve, [-1, 6, 2])),
        "stacked": tf.linalg.diag_part(tf.reshape(twelve, [-1, 2, 2, 3])),
        "trace": tf.linalg.trace(tf.reshape(twelve, [-1, 4, 3])),
        "share": v / tf.linalg.trace(tft.covariance(v, tf.float32)),
    }
