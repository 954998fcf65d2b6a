"""Exclusive or, the remaining comparisons, and a choice between booleans."""

import tensorflow as tf


def preprocessing_fn(inputs):
    x, n = inputs["x"], inputs["n"]
    big, odd = tf.math.greater(x, 1), tf.math.equal(n % 2, 1)
    return {
        "xor": tf.cast(tf.math.logical_xor(big, odd), tf.int64),
        "caret": tf.cast(big ^ odd, tf.int64),
        "same": tf.cast(tf.equal(big, odd), tf.int64),
        "with_constant": tf.cast(
            tf.math.logical_and(big, True) | tf.math.logical_not(odd), tf.int64
        ),
        "chosen": tf.cast(tf.where(n > 2, big, odd), tf.int64),
        "at_most": tf.cast((x <= 1) & tf.math.less(n, 3), tf.int64),
        "any_of": tf.cast(
            tf.reduce_any(tf.equal(n[:, None], tf.constant([0, 3], tf.int64)), axis=1), tf.int64
        ),
        "all_of": tf.cast(tf.reduce_all(tf.stack([big, odd], axis=1), axis=1), tf.int64),
    }
