"""Beside the module file, so it is packaged with it."""

import tensorflow as tf

NUMBERS = ["fare", "miles"]
LABEL = "tip"


def filled(x):
    if not isinstance(x, tf.SparseTensor):
        return tf.squeeze(x, 1)
    column = tf.SparseTensor(x.indices, x.values, [x.dense_shape[0], 1])
    return tf.squeeze(tf.sparse.to_dense(column, "" if x.dtype == tf.string else 0), 1)
