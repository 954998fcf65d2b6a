"""Outputs with awkward names, one tensor under two names, and ragged rows with a fixed inner axis."""

import tensorflow as tf


def preprocessing_fn(inputs):
    x, ids = inputs["x"], inputs["ids"]
    return {
        "x": x,
        "x again": x,
        "user/größe:1": x + 1,
        "pairs": tf.gather([[0.0, 1.0], [2.0, 3.0]], ids),
        "nested": tf.ragged.stack([ids, ids[:, :1]], axis=1),
    }
