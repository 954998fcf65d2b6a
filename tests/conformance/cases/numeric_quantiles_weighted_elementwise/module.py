"""Weights move quantiles, a zero weight drops a row, and each column can have its own boundaries."""

import tensorflow as tf
import tensorflow_transform as tft


def per_row(value, inputs):
    return tf.gather(tf.expand_dims(value, 0), tf.zeros_like(inputs["row"]))


def preprocessing_fn(inputs):
    x = inputs["x"]
    pair = inputs["pair"]
    w = inputs["w"]
    return {
        "weighted": per_row(tft.quantiles(x, 3, 0.01, weights=w), inputs),
        "by_column": per_row(tft.quantiles(pair, 3, 0.01, reduce_instance_dims=False), inputs),
        "both": per_row(
            tft.quantiles(pair, 4, 0.01, weights=w, reduce_instance_dims=False), inputs
        ),
    }
