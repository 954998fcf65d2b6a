"""The error function, its relatives, and the logarithm of the gamma function."""

import tensorflow as tf


def preprocessing_fn(inputs):
    x, p = inputs["x"], inputs["p"]
    return {
        "erf": tf.math.erf(x),
        "erfc": tf.math.erfc(x),
        "erfinv": tf.math.erfinv(p),
        "erfcinv": tf.math.erfcinv(p),
        "ndtri": tf.math.ndtri(p),
        "lgamma": tf.math.lgamma(x),
    }
