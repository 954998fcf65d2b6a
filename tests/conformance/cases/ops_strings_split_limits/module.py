"""Splitting with a limit, at several characters, and in ragged and two-dimensional input."""

import tensorflow as tf


def preprocessing_fn(inputs):
    s, pair = inputs["s"], inputs["pair"]
    return {
        "once": tf.strings.split(s, maxsplit=1),
        "twice": tf.strings.split(s, " ", 2),
        "arrow": tf.strings.split(s, "→"),
        "empty_separator": tf.strings.split(s, ""),
        "nested": tf.strings.split(tf.strings.split(s, ";"), "="),
        "pairs": tf.strings.split(pair, "-").merge_dims(1, 2),
        "first": tf.strings.split(s, ";")[:, :1].to_tensor(shape=[None, 1]),
        "last": tf.strings.split(s, ";")[:, -1:].to_tensor("?", shape=[None, 1]),
    }
