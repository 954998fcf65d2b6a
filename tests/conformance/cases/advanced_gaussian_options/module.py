"""Tukey fits with names and float64 results, on integers and on sparse and ragged values, all in one row."""

import tensorflow as tf
import tensorflow_transform as tft


def per_row(value, inputs):
    return tf.gather(tf.expand_dims(value, 0), tf.zeros_like(inputs["row"]))


def preprocessing_fn(inputs):
    x, n = inputs["x"], inputs["n"]
    ragged = tf.RaggedTensor.from_sparse(x)
    left, right = tft.tukey_h_params(ragged, output_dtype=tf.float32, name="tails")
    return {
        "sparse": tft.scale_to_gaussian(x, name="sparse"),
        "ragged": tft.scale_to_gaussian(ragged),
        "integers": tf.cast(tft.scale_to_gaussian(n, output_dtype=tf.float64), tf.float32),
        "location": per_row(
            tf.cast(tft.tukey_location(n, True, tf.float64, "location"), tf.float32), inputs
        ),
        "scale": per_row(
            tf.cast(tft.tukey_scale(n, output_dtype=tf.float64, name="scale"), tf.float32), inputs
        ),
        "tails": per_row(tf.stack([left, right]), inputs),
    }
