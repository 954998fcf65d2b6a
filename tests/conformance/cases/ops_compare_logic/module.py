"""Comparisons of numbers and strings, NaN included, combined with logical operators."""

import tensorflow as tf


def preprocessing_fn(inputs):
    a, b, n, s = inputs["a"], inputs["b"], inputs["n"], inputs["s"]
    flags = {
        "greater": tf.greater(a, b),
        "less_equal": tf.less_equal(a, b),
        "equal": a == b,
        "not_equal": a != b,
        "is_a_tenth": tf.equal(a, 0.1),
        "in_range": (n >= 0) & (n < 5),
        "outside": ~(0 <= n) | (n > 5),  # noqa: SIM300
        "is_yes": tf.equal(s, "yes"),
        "not_blank": tf.not_equal(s, b""),
        "both": tf.logical_and(s == "yes", tf.math.greater_equal(n, 4)),
        "either": tf.logical_or(s == "sí", tf.logical_not(tf.less(n, 10))),
    }
    return {name: tf.cast(flag, tf.int64) for name, flag in flags.items()}
