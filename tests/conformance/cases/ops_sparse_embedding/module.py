"""Rows of a constant table combined over a list of ids, with weights and for empty lists."""

import tensorflow as tf


def preprocessing_fn(inputs):
    ids, w = inputs["ids"], inputs["w"]
    table = tf.constant([[1.0, 0.0], [0.0, 1.0], [2.0, 2.0], [-1.0, 0.5], [4.0, -4.0]])
    weights = ids.with_values(w.values)
    return {
        "mean": tf.nn.safe_embedding_lookup_sparse(table, ids),
        "sum": tf.nn.safe_embedding_lookup_sparse(table, ids, weights, combiner="sum"),
        "sqrtn": tf.nn.safe_embedding_lookup_sparse(table, ids, combiner="sqrtn", default_id=1),
    }
