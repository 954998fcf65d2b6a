"""Joins over several axes and of ragged rows, and substrings at several positions."""

import tensorflow as tf


def preprocessing_fn(inputs):
    grid, tags = inputs["grid"], inputs["tags"]
    return {
        "kept": tf.strings.reduce_join(grid, axis=-1, keepdims=True, separator=","),
        "down": tf.strings.reduce_join(grid, axis=1),
        "both": tf.strings.reduce_join(grid, axis=[1, 2], separator="/"),
        "columns_first": tf.strings.reduce_join(grid, axis=[2, 1], separator="/"),
        "prefixed": tf.strings.join(["tag", tags], separator=":"),
        "zipped": tf.strings.join([tags, tf.strings.upper(tags)], "="),
        "added": "<" + grid + ">",
        "initials": tf.strings.substr(tags, 0, 1),
        "lengths": tf.cast(tf.strings.length(tags), tf.int64),
        "hashed": tf.strings.to_hash_bucket_fast(tags, 64),
        "nonempty": tf.math.count_nonzero(grid, axis=[1, 2]),
    }
