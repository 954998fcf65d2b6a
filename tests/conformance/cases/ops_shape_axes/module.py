"""Axes moved, split, stacked and removed in rows of two and three dimensions."""

import tensorflow as tf


def preprocessing_fn(inputs):
    g = inputs["g"]
    cube = tf.reshape(tf.concat([g, -g], axis=2), [-1, 2, 3, 2])
    first, second = tf.unstack(g, num=2, axis=-2)
    head, rest = tf.split(g, [1, -1], axis=2)
    return {
        "transposed": tf.transpose(cube, perm=[0, 3, 1, 2]),
        "matrix": tf.linalg.matrix_transpose(g),
        "restacked": tf.stack([second, first, second], axis=2),
        "joined": tf.concat([g, first[:, None]], axis=1),
        "head": tf.squeeze(head, [2]),
        "rest": rest,
        "squeezed": tf.squeeze(g[:, :1, :1], axis=[1, 2]),
        "middle": tf.expand_dims(g, axis=-2),
        "single": tf.concat([first], axis=1),
    }
