"""Analyzers over int8, uint8, int32 and float64 columns: sums widen, extremes keep their type."""

import tensorflow as tf
import tensorflow_transform as tft


def per_row(value, inputs):
    return tf.gather(tf.expand_dims(value, 0), tf.zeros_like(inputs["row"]))


def preprocessing_fn(inputs):
    n = inputs["n"]
    small, byte, word, double = (
        tf.cast(n, tf.int8),
        tf.cast(n, tf.uint8),
        tf.cast(n, tf.int32),
        tf.cast(n, tf.float64) / 3,
    )
    assert tft.min(small).dtype == tf.int8 and tft.sum(word).dtype == tf.int64
    assert tft.mean(small).dtype == tf.float32 and tft.mean(double).dtype == tf.float64
    return {
        "small_sum": per_row(tft.sum(small), inputs),
        "small_max": per_row(tf.cast(tft.max(small), tf.int64), inputs),
        "byte_sum": per_row(tf.cast(tft.sum(byte), tf.int64), inputs),
        "byte_mean": per_row(tft.mean(byte), inputs),
        "word_min": per_row(tf.cast(tft.min(word), tf.int64), inputs),
        "word_var": per_row(tft.var(word), inputs),
        "double_sum": per_row(tf.cast(tft.sum(double), tf.float32), inputs),
        "double_var": per_row(tf.cast(tft.var(double), tf.float32), inputs),
        "double_median": per_row(tft.quantiles(double, 2, 0.01), inputs),
    }
