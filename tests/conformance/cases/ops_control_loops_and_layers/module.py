"""A loop of a known length, functions of neural networks, and counts of a row's distinct values."""

import tensorflow as tf
import tensorflow_transform as tft


@tf.autograph.experimental.do_not_convert
def halve(step, x):
    return step + 1, x / 2


def count_of_each(row):
    _, positions, counts = tf.unique_with_counts(row, tf.int64)
    return tf.gather(counts, positions)


def preprocessing_fn(inputs):
    v, n = inputs["v"], inputs["n"]
    positive = tf.ragged.boolean_mask(v, v > 0)
    rows = tf.ragged.row_splits_to_segment_ids(positive.row_splits)
    table = tf.constant([[1.0, 0.0], [0.0, 1.0], [2.0, 2.0], [-1.0, 0.5], [4.0, -4.0]])
    ids, weights = tf.sparse.from_dense(tf.abs(n) % 4 + 1), tf.sparse.from_dense(tf.abs(v) + 1)
    # tf.Transform cannot save a graph that holds this function's custom gradient.
    with tf.init_scope():
        gains = tf.nn.silu([-2.0, -0.5, 1.0, 3.0], beta=1.5)
    return {
        "embedded": tf.nn.embedding_lookup_sparse(table, ids, None, "mean", max_norm=2.0),
        "weighted": tf.nn.embedding_lookup_sparse(table, ids, weights, "sqrtn"),
        "eighth": tf.while_loop(lambda step, x: step < 3, halve, [tf.constant(0), v])[1],
        "silu": v * gains,
        "normalized": tf.nn.batch_normalization(v, tft.mean(v), tft.var(v), 0.5, 2.0, 1e-3),
        "counts": tf.map_fn(count_of_each, n, fn_output_signature=tf.TensorSpec([4], tf.int64)),
        "less_first": positive.with_values(positive.values - tf.gather(v[:, 0], rows)),
    }
