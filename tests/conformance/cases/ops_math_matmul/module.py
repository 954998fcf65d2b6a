"""Rows multiplied by constant matrices and by each other."""

import tensorflow as tf


def preprocessing_fn(inputs):
    v, n, g = inputs["v"], inputs["n"], inputs["g"]
    weights = tf.constant([[1.0, 0.0], [0.5, -1.0], [0.0, 2.0], [-0.25, 1.0]])
    return {
        "projected": tf.matmul(v, weights),
        "operator": v @ weights + [1.0, -1.0],
        "transposed": tf.linalg.matmul(v, [[1.0, 2.0, 3.0, 4.0]], transpose_b=True),
        "gram": tf.matmul(g, g, transpose_a=True),
        "adjoint": tf.matmul(g, g, adjoint_b=True),
        "whole": tf.matmul(n, tf.constant([[1], [10], [100], [1000]], tf.int64)),
        "matvec": tf.linalg.matvec(g, v[:, :3]),
        "matvec_transposed": tf.linalg.matvec(g, v[:, :2], transpose_a=True),
        "constant_matvec": tf.linalg.matvec(tf.transpose(weights), v),
        "dot": tf.tensordot(v, [1.0, -1.0, 0.5, 2.0], axes=1),
        "contracted": tf.tensordot(g, weights, axes=[[1], [1]]),
        "biased": tf.nn.bias_add(v, [1.0, 2.0, 3.0, 4.0]),
    }
