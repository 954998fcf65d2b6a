"""Padding with a constant, by reflection and by symmetry, on one axis and two."""

import tensorflow as tf


def preprocessing_fn(inputs):
    v, g, w = inputs["v"], inputs["g"], inputs["w"]
    return {
        "reflected": tf.pad(v, [[0, 0], [2, 1]], mode="REFLECT"),
        "symmetric": tf.pad(v, [[0, 0], [1, 4]], "symmetric"),
        "framed": tf.pad(g, tf.constant([[0, 0], [1, 0], [1, 1]]), constant_values=-1),
        "mirrored": tf.pad(g, [[0, 0], [1, 1], [0, 2]], "REFLECT"),
        "blank": tf.pad(w, [[0, 0], [2, 0]]),
    }
