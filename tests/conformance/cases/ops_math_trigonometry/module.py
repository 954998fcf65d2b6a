"""Circular and hyperbolic functions and their inverses, inside and outside their domains."""

import tensorflow as tf


def preprocessing_fn(inputs):
    x, y = inputs["x"], inputs["y"]
    return {
        "tan": tf.tan(x),
        "asin": tf.asin(x),
        "acos": tf.math.acos(x),
        "atan": tf.atan(x),
        "atan2": tf.atan2(x, y),
        "sinh": tf.sinh(x),
        "cosh": tf.cosh(x),
        "asinh": tf.asinh(x),
        "acosh": tf.acosh(x),
        "atanh": tf.math.atanh(x),
    }
