"""Counts of ids within each row, weighted and binary; ids past maxlength are dropped."""

import tensorflow as tf


def preprocessing_fn(inputs):
    n, w, tags = inputs["n"], inputs["w"], inputs["tags"]
    ids = tf.cast(n, tf.int32)

    def counted(**options):
        return tf.reshape(
            tf.math.bincount(ids, minlength=4, maxlength=4, axis=-1, **options), [-1, 4]
        )

    return {
        "counts": tf.cast(counted(), tf.int64),
        "wide": counted(dtype=tf.int64),
        "weighted": counted(weights=w),
        "binary": tf.cast(counted(binary_output=True), tf.int64),
        "ragged": tf.cast(
            tf.reshape(tf.math.bincount(tags, minlength=3, maxlength=3, axis=-1), [-1, 3]), tf.int64
        ),
    }
