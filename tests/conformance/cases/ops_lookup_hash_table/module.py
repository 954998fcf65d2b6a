"""Constant hash tables over string and integer keys, looked up with dense and sparse columns."""

import tensorflow as tf


def _table(keys, values, default):
    return tf.lookup.StaticHashTable(tf.lookup.KeyValueTensorInitializer(keys, values), default)


def preprocessing_fn(inputs):
    with tf.init_scope():
        ranks = _table(["S", "M", "L"], tf.range(3, dtype=tf.int64), -1)
        litres = _table(tf.constant(["S", "L", ""]), tf.constant([0.25, 0.75, 0.0]), 0.5)
        statuses = _table(
            tf.constant([200, 404, -1], tf.int64), ["ok", "not found", "délai"], "other"
        )
    return {
        "rank": ranks.lookup(inputs["size"]),
        "litres": litres[inputs["size"]],
        "status": statuses.lookup(inputs["code"]),
        "ranks": ranks.lookup(inputs["sizes"]),
    }
