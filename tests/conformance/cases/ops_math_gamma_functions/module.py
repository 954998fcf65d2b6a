"""Derivatives and incomplete forms of the gamma and beta functions, and the zeta function."""

import tensorflow as tf


def preprocessing_fn(inputs):
    a, x, p = inputs["a"], inputs["x"], inputs["p"]
    return {
        "digamma": tf.math.digamma(a),
        "polygamma": tf.math.polygamma(1.0, a),
        "igamma": tf.math.igamma(a, x),
        "igammac": tf.math.igammac(a, x),
        "betainc": tf.math.betainc(a, a + 1, p),
        "lbeta": tf.math.lbeta(tf.stack([a, a + 1], axis=1)),
        "zeta": tf.math.zeta(a + 1, 2.0),
    }
