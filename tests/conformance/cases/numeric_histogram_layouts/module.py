"""Histograms and counts of sparse values, of matrices and of integer categories."""

import tensorflow as tf
import tensorflow_transform as tft


def per_row(value, inputs):
    return tf.gather(tf.expand_dims(value, 0), tf.zeros_like(inputs["row"]))


def preprocessing_fn(inputs):
    x, m, tags = inputs["x"], inputs["m"], inputs["tags"]
    sparse_counts, _ = tft.histogram(x, boundaries=tf.constant([0.0, 1.0, 4.0, 9.0]))
    matrix_counts, edges = tft.histogram(m, 3)
    id_counts, ids = tft.histogram(m, categorical=True)
    tag_names, tag_counts = tft.count_per_key(tags)
    return {
        "sparse_counts": per_row(tf.reshape(sparse_counts, [3]), inputs),
        "matrix_counts": per_row(tf.reshape(matrix_counts, [2]), inputs),
        "edges": per_row(tf.reshape(edges, [3]), inputs),
        "id_counts": per_row(tf.reshape(id_counts, [4]), inputs),
        "ids": per_row(tf.reshape(ids, [4]), inputs),
        "tag_names": per_row(tf.reshape(tag_names, [3]), inputs),
        "tag_counts": per_row(tf.reshape(tag_counts, [3]), inputs),
    }
