"""A sparse_tensor representation whose indices come unsorted, and stay so until tf.sparse.reorder."""

import tensorflow as tf


def preprocessing_fn(inputs):
    basket = inputs["basket"]
    return {
        "dense": tf.ensure_shape(tf.sparse.to_dense(tf.sparse.reorder(basket), "-"), [None, 4]),
        "packed": tf.RaggedTensor.from_value_rowids(
            basket.values, basket.indices[:, 0], basket.dense_shape[0]
        ),
    }
