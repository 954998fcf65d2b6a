"""Norms, unit vectors and softmax within a row, with a row of zeros and one that would overflow."""

import numpy as np
import tensorflow as tf


def preprocessing_fn(inputs):
    v, g = inputs["v"], inputs["g"]
    return {
        "norm": tf.norm(v, axis=1),
        "manhattan": tf.norm(v, ord=1, axis=-1, keepdims=True),
        "largest": tf.linalg.norm(v, ord=np.inf, axis=1),
        "cubic": tf.norm(v, ord=3, axis=1),
        "frobenius": tf.norm(g, ord="fro", axis=[1, 2]),
        "unit": tf.math.l2_normalize(v, axis=1),
        "damped": tf.nn.l2_normalize(g, axis=-1, epsilon=4.0),
        "normalized": tf.linalg.normalize(v, ord=1, axis=1)[0],
        "clipped": tf.clip_by_norm(v, 5.0, axes=[1]),
        "softmax": tf.nn.softmax(v),
        "softmax_down": tf.math.softmax(g, axis=1),
        "log_softmax": tf.nn.log_softmax(v, axis=-1),
    }
