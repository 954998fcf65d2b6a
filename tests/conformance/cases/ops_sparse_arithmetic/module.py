"""Sparse tensors added to and compared with each other, and scaled by dense ones."""

import tensorflow as tf


def dense(x, *shape):
    return tf.ensure_shape(tf.sparse.to_dense(x), [None, *shape])


def preprocessing_fn(inputs):
    v, a, b = inputs["v"], inputs["a"], inputs["b"]
    return {
        "added": dense(tf.sparse.add(a, b), 5),
        "thresholded": dense(tf.sparse.add(a, b, threshold=1.0), 5),
        "plus_dense": tf.ensure_shape(tf.sparse.add(a, v), [None, 5]),
        "maximum": dense(tf.sparse.maximum(a, b), 5),
        "minimum": dense(tf.sparse.minimum(a, b), 5),
        "times": dense(a * v, 5),
        "halved": dense(a / 2.0, 5),
        "negative": dense(tf.negative(a), 5),
        "square": dense(tf.square(a), 5),
        "sign": dense(tf.sign(a), 5),
        "softmax": dense(tf.sparse.softmax(a), 5),
    }
