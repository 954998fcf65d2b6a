"""Each position made Gaussian by its own fit; the values come from one row."""

import tensorflow as tf
import tensorflow_transform as tft


def preprocessing_fn(inputs):
    x = inputs["x"]
    pairs = tf.reshape(x, [-1, 2])
    scaled = tft.scale_to_gaussian(pairs, elementwise=True)
    return {
        "scaled": tf.reshape(scaled, [-1, 24]),
    }
