"""Sparse rows joined, cut, reshaped and transposed behind the batch axis."""

import tensorflow as tf


def dense(x, *shape):
    return tf.ensure_shape(tf.sparse.to_dense(x), [None, *shape])


def preprocessing_fn(inputs):
    a, b = inputs["a"], inputs["b"]
    joined = tf.sparse.concat(1, [a, b])
    grid = tf.sparse.reshape(joined, [-1, 2, 5])
    left, right = tf.sparse.split(sp_input=a, num_split=2, axis=1)
    return {
        "joined": dense(joined, 10),
        "grid": dense(grid, 2, 5),
        "transposed": dense(tf.sparse.transpose(grid, [0, 2, 1]), 5, 2),
        "left": dense(left, 3),
        "right": dense(right, 2),
        "sliced": dense(tf.sparse.slice(a, [0, 1], [a.dense_shape[0], 3]), 3),
        "expanded": dense(tf.sparse.expand_dims(a, axis=1), 1, 5),
        "trailing": dense(tf.sparse.expand_dims(a), 5, 1),
        "widened": dense(tf.sparse.reset_shape(a, [a.dense_shape[0], 7]), 7),
    }
