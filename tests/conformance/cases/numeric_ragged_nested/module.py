"""Analyzers over doubly ragged values, and over a ragged tensor's flat values."""

import tensorflow as tf
import tensorflow_transform as tft


def per_row(value, inputs):
    return tf.gather(tf.expand_dims(value, 0), tf.zeros_like(inputs["row"]))


def preprocessing_fn(inputs):
    lines = inputs["lines"]
    lengths = tf.cast(tf.strings.length(tf.strings.split(lines)), tf.int64)
    _, counts = tft.count_per_key(lines)
    return {
        "min": per_row(tft.min(lengths), inputs),
        "max": per_row(tft.max(lengths), inputs),
        "sum": per_row(tft.sum(lengths), inputs),
        "size": per_row(tft.size(lengths), inputs),
        "mean": per_row(tft.mean(lengths), inputs),
        "var": per_row(tft.var(lengths), inputs),
        "quartiles": per_row(tft.quantiles(lengths.flat_values, 4, 0.01), inputs),
        "counts": per_row(tf.reshape(counts, [4]), inputs),
    }
