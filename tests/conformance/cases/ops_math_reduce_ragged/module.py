"""Reductions of ragged rows; an empty row gives the reduction's identity, or NaN."""

import tensorflow as tf


def preprocessing_fn(inputs):
    x, n = inputs["x"], inputs["n"]
    return {
        "min": tf.reduce_min(x, axis=1),
        "product": tf.reduce_prod(x, axis=1),
        "variance": tf.math.reduce_variance(x, axis=1),
        "std": tf.math.reduce_std(x, axis=1),
        "kept": tf.reduce_sum(x, axis=1, keepdims=True),
        "whole_min": tf.reduce_min(n, axis=-1),
        "whole_max": tf.reduce_max(n, axis=1),
        "whole_mean": tf.cast(tf.reduce_mean(n, axis=1), tf.float32),
        "any": tf.cast(tf.reduce_any(n > 3, axis=1), tf.int64),
        "all": tf.cast(tf.reduce_all(n > 0, axis=1), tf.int64),
    }
