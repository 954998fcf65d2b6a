"""A sparse feature of known width scaled position by position, and one with two index columns."""

import tensorflow as tf
import tensorflow_transform as tft


def preprocessing_fn(inputs):
    a, grid = inputs["a"], inputs["grid"]
    return {
        "z": tf.ensure_shape(
            tf.sparse.to_dense(tft.scale_to_z_score(a, elementwise=True)), [None, 3]
        ),
        "unit": tf.ensure_shape(
            tf.sparse.to_dense(tft.scale_to_0_1(a, elementwise=True)), [None, 3]
        ),
        "matrix_z": tft.scale_to_z_score(grid),
        "matrix_unit": tft.scale_to_0_1(grid),
    }
