"""Reciprocals, powers and the products that define zero times anything as zero."""

import tensorflow as tf


def preprocessing_fn(inputs):
    x, y, n = inputs["x"], inputs["y"], inputs["n"]
    return {
        "expm1": tf.math.expm1(x),
        "rsqrt": tf.math.rsqrt(x),
        "reciprocal": tf.math.reciprocal(x),
        "reciprocal_no_nan": tf.math.reciprocal_no_nan(x),
        "negative": tf.negative(x),
        "power": tf.pow(x, y),
        "whole_power": tf.math.pow(n, 3) + 2 ** tf.abs(n),
        "squared_difference": tf.math.squared_difference(x, y),
        "multiply_no_nan": tf.math.multiply_no_nan(y, x),
        "xlogy": tf.math.xlogy(x, y),
        "xlog1py": tf.math.xlog1py(x, y),
        "xdivy": tf.math.xdivy(x, y),
        "log10": tf.math.log(y) / tf.math.log(10.0),
    }
