"""Positions read from a sparse tensor's indices, and tensors rebuilt with other positions."""

import tensorflow as tf


def dense(x, *shape):
    return tf.ensure_shape(tf.sparse.to_dense(x), [None, *shape])


def preprocessing_fn(inputs):
    scale, a = inputs["scale"], inputs["a"]
    rows, columns = a.indices[:, 0], a.indices[:, 1]
    mirrored = tf.SparseTensor(tf.stack([rows, 4 - columns], axis=1), a.values, a.dense_shape)
    batch = a.dense_shape[0]
    return {
        "positions": dense(a.with_values(columns + 1), 5),
        "mirrored": dense(tf.sparse.reorder(mirrored), 5),
        "scaled": dense(a.with_values(a.values * tf.gather(scale, rows)), 5),
        "scattered": tf.ensure_shape(tf.scatter_nd(a.indices, a.values, a.dense_shape), [None, 5]),
        "totals": tf.math.unsorted_segment_sum(a.values, rows, batch),
        "means": tf.math.unsorted_segment_mean(a.values, rows, batch),
        "largest": tf.math.unsorted_segment_max(a.values, rows, batch),
    }
