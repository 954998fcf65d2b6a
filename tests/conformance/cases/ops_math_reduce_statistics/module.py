"""Spread, norms and the position of the least value within a row."""

import tensorflow as tf


def preprocessing_fn(inputs):
    v, n, g = inputs["v"], inputs["n"], inputs["g"]
    return {
        "std": tf.math.reduce_std(v, axis=1),
        "variance": tf.math.reduce_variance(v, axis=-1, keepdims=True),
        "logsumexp": tf.reduce_logsumexp(v, axis=1),
        "euclidean": tf.math.reduce_euclidean_norm(v, axis=1),
        "argmin": tf.argmin(v, axis=1),
        "argmax_narrow": tf.cast(tf.math.argmax(g, axis=-1, output_type=tf.int32), tf.int64),
        "argmin_middle": tf.math.argmin(g, 1),
        "kept": tf.reduce_min(g, axis=(1, 2), keepdims=True),
        "whole_mean": tf.reduce_mean(n, axis=1),
        "whole_product": tf.math.reduce_prod(n, axis=1),
        "nonzero": tf.math.count_nonzero(g, axis=[1, 2], keepdims=True, dtype=tf.float32),
        "moments": tf.stack(tf.nn.moments(v, axes=[1]), axis=1),
    }
