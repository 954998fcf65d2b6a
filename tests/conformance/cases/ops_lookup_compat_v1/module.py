"""Version 1 tables, made from a dict."""

import tensorflow.compat.v1 as tf

SIZES = {"S": 90, "M": 100, "L": 110}


def preprocessing_fn(inputs):
    size, sizes = inputs["size"], inputs["sizes"]
    keys, values = list(SIZES), list(SIZES.values())
    pairs = tf.lookup.KeyValueTensorInitializer(keys, values, value_dtype=tf.int64)
    table = tf.lookup.StaticHashTable(pairs, default_value=-1)
    positions = tf.lookup.KeyValueTensorInitializer(keys, tf.range(len(keys), dtype=tf.int64))
    ids = tf.lookup.StaticVocabularyTable(positions, 2)
    return {
        "chest": table.lookup(size),
        "id": ids.lookup(size),
        "ids": ids.lookup(sizes),
    }
