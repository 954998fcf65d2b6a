"""Sorting a row and taking its largest values; equal values keep their order."""

import tensorflow as tf


def preprocessing_fn(inputs):
    v, n, g, target = inputs["v"], inputs["n"], inputs["g"], inputs["target"]
    top = tf.math.top_k(v, k=2)
    values, positions = tf.nn.top_k(n, 3)
    return {
        "rising": tf.sort(v),
        "falling": tf.sort(n, axis=1, direction="DESCENDING"),
        "down": tf.sort(g, axis=1),
        "order": tf.cast(tf.argsort(v, stable=True), tf.int64),
        "falling_order": tf.cast(
            tf.argsort(n, axis=-1, direction="DESCENDING", stable=True), tf.int64
        ),
        "ranks": tf.cast(tf.argsort(tf.argsort(v, axis=1), axis=1), tf.int64),
        "top_values": top.values,
        "top_positions": tf.cast(top.indices, tf.int64),
        "whole_values": values,
        "whole_positions": tf.cast(positions, tf.int64),
        "best": tf.math.top_k(g).values,
        "in_top_two": tf.cast(tf.math.in_top_k(target, v, 2), tf.int64),
    }
