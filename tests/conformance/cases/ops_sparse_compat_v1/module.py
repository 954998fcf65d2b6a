"""Version 1 spellings of the sparse functions."""

import tensorflow.compat.v1 as tf


def dense(x, *shape):
    return tf.ensure_shape(tf.sparse.to_dense(x), [None, *shape])


def preprocessing_fn(inputs):
    a, b = inputs["a"], inputs["b"]
    shape = [a.dense_shape[0], 5]
    return {
        "dense": tf.reshape(tf.sparse_tensor_to_dense(a, default_value=-1.0), [-1, 5]),
        "from_parts": tf.reshape(tf.sparse_to_dense(a.indices, shape, a.values, 9.0), [-1, 5]),
        "sum": tf.reshape(tf.sparse_reduce_sum(a, reduction_axes=1, keep_dims=True), [-1, 1]),
        "added": dense(tf.sparse_add(a, b), 5),
        "joined": dense(tf.sparse_concat(1, [a, b]), 10),
        "retained": dense(tf.sparse_reorder(tf.sparse_retain(a, a.values > 0)), 5),
        "reshaped": dense(tf.sparse_reshape(a, [-1, 5, 1]), 5, 1),
        "filled": dense(tf.sparse_fill_empty_rows(a, 8.0)[0], 5),
    }
