"""Sentences wrapped in markers and brought to a fixed length by padding what the batch's width lacks."""

import tensorflow as tf
import tensorflow_transform as tft

LENGTH = 6


def _tokens(lines):
    lines = tf.strings.regex_replace(tf.strings.lower(lines), "[.,]", " ")
    words = tf.strings.split(lines)[:, : LENGTH - 2]
    marker_shape = [tf.shape(lines)[0], 1]
    words = tf.concat(
        [tf.fill(marker_shape, "[GO]"), words, tf.fill(marker_shape, "[STOP]")], axis=1
    )
    dense = words.to_tensor(default_value="[PAD]")
    dense = tf.pad(dense, [[0, 0], [0, LENGTH - tf.shape(dense)[1]]], constant_values="[PAD]")
    return tf.reshape(dense, [-1, LENGTH])


def preprocessing_fn(inputs):
    tokens = _tokens(tf.squeeze(inputs["line"], axis=1))
    return {
        "ids": tft.compute_and_apply_vocabulary(tokens, num_oov_buckets=2, vocab_filename="words"),
        "mask": tf.cast(tf.not_equal(tokens, "[PAD]"), tf.int64),
    }
