"""Default file names under nested, repeated and named scopes."""

import tensorflow as tf
import tensorflow_transform as tft


def preprocessing_fn(inputs):
    a, b = inputs["a"], inputs["b"]
    with tf.name_scope("user"):
        first = tft.compute_and_apply_vocabulary(a)
        tft.vocabulary(b)
        with tf.name_scope("home.town"):
            tft.vocabulary(a, top_k=1)
    with tf.name_scope("user"):
        tft.vocabulary(b, top_k=1)
    with tf.compat.v1.name_scope(None, "item"):
        tft.vocabulary(a, store_frequency=True, name="counts")
    return {
        "first": first,
        "named": tft.compute_and_apply_vocabulary(b, name="brand"),
        "named_again": tft.compute_and_apply_vocabulary(a, name="brand", top_k=2),
        "counted": tft.compute_and_apply_vocabulary(b, store_frequency=True),
    }
