"""Analyzers over a sparse feature with two index columns, whole and position by position."""

import tensorflow as tf
import tensorflow_transform as tft


def per_row(value, inputs):
    return tf.gather(tf.expand_dims(value, 0), tf.zeros_like(inputs["row"]))


def preprocessing_fn(inputs):
    grid = inputs["grid"]
    return {
        "sum": per_row(tft.sum(grid), inputs),
        "size": per_row(tft.size(grid), inputs),
        "mean": per_row(tft.mean(grid), inputs),
        "var": per_row(tft.var(grid), inputs),
        "min": per_row(tft.min(grid), inputs),
        "max_by_position": per_row(
            tf.reshape(tft.max(grid, reduce_instance_dims=False), [2, 3]), inputs
        ),
        "mean_by_position": per_row(
            tf.reshape(tft.mean(grid, reduce_instance_dims=False), [2, 3]), inputs
        ),
    }
