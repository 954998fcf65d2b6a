"""A template filled in with each row's values."""

import tensorflow as tf


def preprocessing_fn(inputs):
    n = inputs["n"]

    def describe(row):
        return tf.strings.format("{} of {}", (row[0], row[1]))

    return {
        "pair": tf.map_fn(describe, n, fn_output_signature=tf.string),
        "whole": tf.map_fn(
            lambda row: tf.strings.format("n=%", row, placeholder="%", summarize=1),
            n,
            fn_output_signature=tf.string,
        ),
    }
