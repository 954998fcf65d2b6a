"""Densities with the default bins, of a one-wide column, and of integer categories."""

import tensorflow as tf
import tensorflow_transform as tft


def preprocessing_fn(inputs):
    share, n = inputs["share"], inputs["n"]
    return {
        "default": tft.estimated_probability_density(share, name="default"),
        "column": tf.reshape(
            tft.estimated_probability_density(share[:, None], tf.constant([0.0, 0.5, 1.0])), [-1]
        ),
        "integers": tft.estimated_probability_density(n, categorical=True),
        "integer_bins": tft.estimated_probability_density(x=n, boundaries=3),
    }
