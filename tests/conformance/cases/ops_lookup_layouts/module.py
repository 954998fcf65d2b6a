"""Tables of several types looked up with matrices, ragged rows and computed keys, and their sizes."""

import numpy as np
import tensorflow as tf


def preprocessing_fn(inputs):
    w, tags, ids = inputs["w"], inputs["tags"], inputs["ids"]
    letters = tf.lookup.StaticHashTable(
        tf.lookup.KeyValueTensorInitializer(["a", "b", "é"], [1, 2, 3]), 0, name="letters"
    )
    weekend = tf.lookup.StaticHashTable(
        tf.lookup.KeyValueTensorInitializer(["a", "x"], [True, True]), False
    )
    squares = tf.lookup.StaticHashTable(
        tf.lookup.KeyValueTensorInitializer(np.arange(4), np.arange(4.0) ** 2), -0.5
    )
    numbers = tf.lookup.StaticVocabularyTable(
        tf.lookup.KeyValueTensorInitializer(
            tf.constant([3, 2], tf.int64), tf.constant([0, 1], tf.int64)
        ),
        num_oov_buckets=5,
        lookup_key_dtype=tf.int64,
    )
    assert letters.key_dtype == tf.string and letters.value_dtype == tf.int32
    return {
        "matrix": tf.cast(letters.lookup(w), tf.int64),
        "ragged": tf.cast(letters.lookup(tags), tf.int64),
        "flags": tf.cast(weekend.lookup(w), tf.int64),
        "doubles": tf.cast(squares.lookup(ids + 1), tf.float32),
        "numbers": numbers.lookup(ids),
        "sizes": tf.zeros_like(w, tf.int64) + 100 * letters.size() + numbers.size(),
    }
