"""covariance divides by the count; a constant column gives a zero row and column."""

import tensorflow as tf
import tensorflow_transform as tft


def per_row(value, inputs):
    return tf.gather(tf.expand_dims(value, 0), tf.zeros_like(inputs["row"]))


def preprocessing_fn(inputs):
    x = inputs["x"]
    return {
        "single": per_row(tft.covariance(x, tf.float32), inputs),
        "double": per_row(
            tf.cast(tft.covariance(tf.cast(x, tf.float64), tf.float64), tf.float32), inputs
        ),
    }
