"""Scientific, shortest, padded and signed formats, with ties, huge values and non-finite ones."""

import tensorflow as tf


def preprocessing_fn(inputs):
    x, n = inputs["x"], inputs["n"]
    return {
        "plain": tf.as_string(x),
        "scientific": tf.as_string(x, scientific=True),
        "scientific_short": tf.as_string(x, precision=1, scientific=True),
        "shortest": tf.as_string(x, shortest=True),
        "shortest_three": tf.as_string(x, precision=3, shortest=True),
        "whole": tf.as_string(x, precision=0),
        "wide": tf.as_string(x, precision=1, width=8),
        "zeros": tf.as_string(x, precision=2, width=8, fill="0"),
        "double": tf.as_string(tf.cast(x, tf.float64), precision=10),
        "spaces": tf.as_string(n, width=4),
        "left": tf.as_string(n, width=4, fill="-"),
        "signed": tf.as_string(n, fill="+"),
        "narrow": tf.as_string(tf.cast(n, tf.int8)),
    }
