"""Sums and maxima of the values present, and products with a dense matrix."""

import tensorflow as tf


def dense(x, *shape):
    return tf.ensure_shape(tf.sparse.to_dense(x), [None, *shape])


def preprocessing_fn(inputs):
    a, b = inputs["a"], inputs["b"]
    weights = tf.constant([[1.0, 0.0], [0.0, 1.0], [2.0, 2.0], [-1.0, 0.5], [0.5, 0.0]])
    return {
        "sum": tf.reshape(tf.sparse.reduce_sum(a, axis=-1), [-1]),
        "kept": tf.reshape(tf.sparse.reduce_sum(a, axis=1, keepdims=True), [-1, 1]),
        "max": tf.reshape(tf.sparse.reduce_max(b, axis=1), [-1]),
        "sparse_max": dense(
            tf.sparse.reduce_max(a, axis=1, keepdims=True, output_is_sparse=True), 1
        ),
        "count": tf.reshape(
            tf.sparse.reduce_sum(a.with_values(tf.ones_like(a.values, tf.int64)), 1), [-1]
        ),
        "product": tf.ensure_shape(tf.sparse.sparse_dense_matmul(a, weights), [None, 2]),
    }
