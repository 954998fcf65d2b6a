"""Every named division: true, floored and truncated, on both signs."""

import tensorflow as tf


def preprocessing_fn(inputs):
    n, d, x = inputs["n"], inputs["d"], inputs["x"]
    return {
        "truediv": tf.cast(tf.truediv(n, d), tf.float32),
        "divide": tf.cast(tf.math.divide(n, d), tf.float32),
        "narrow": tf.cast(tf.cast(n, tf.int32) / 4, tf.float32),
        "realdiv": tf.realdiv(x, 4.0),
        "truncatediv": tf.truncatediv(n, d),
        "truncatemod": tf.truncatemod(n, d),
        "float_truncatemod": tf.truncatemod(x, 2.0),
        "float_floordiv": tf.math.floordiv(x, -0.5),
        "rint": tf.math.rint(x),
        "whole_round": tf.round(n),
        "whole_sign": tf.sign(n),
    }
