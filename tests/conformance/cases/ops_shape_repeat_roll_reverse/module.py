"""Values repeated, rotated and reversed within a row."""

import tensorflow as tf


def preprocessing_fn(inputs):
    v, g, w, length = inputs["v"], inputs["g"], inputs["w"], inputs["length"]
    return {
        "repeated": tf.repeat(w, 2, axis=1),
        "uneven": tf.ensure_shape(tf.repeat(v, [2, 0, 1, 3], axis=1), [None, 6]),
        "tiled": tf.tile(g, [1, 2, 2]),
        "rolled": tf.roll(v, shift=1, axis=1),
        "rolled_back": tf.roll(w, -4, -1),
        "rolled_twice": tf.roll(g, shift=[1, 2], axis=[1, 2]),
        "reversed": tf.reverse(w, axis=[1]),
        "flipped": tf.reverse(g, [1, -1]),
        "prefix_reversed": tf.reverse_sequence(v, length, seq_axis=1, batch_axis=0),
    }
