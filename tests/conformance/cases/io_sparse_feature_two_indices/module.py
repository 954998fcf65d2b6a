"""A sparse_feature with two index columns, passed through, made dense and reduced."""

import tensorflow as tf


def preprocessing_fn(inputs):
    grid = inputs["grid"]
    return {
        "grid": grid,
        "dense": tf.ensure_shape(tf.sparse.to_dense(grid), [None, 2, 3]),
        "by_line": tf.reshape(tf.sparse.reduce_sum(grid, axis=2), [-1, 2]),
    }
