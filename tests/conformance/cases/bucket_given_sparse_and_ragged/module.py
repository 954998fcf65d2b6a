"""Given boundaries applied to sparse, ragged and two-index sparse values, plainly and interpolated."""

import numpy as np
import tensorflow as tf
import tensorflow_transform as tft


def preprocessing_fn(inputs):
    x, grid = inputs["x"], inputs["grid"]
    steps = tf.RaggedTensor.from_sparse(x)
    edges = [[0.0, 2.0, 5.0]]
    return {
        "sparse": tft.apply_buckets(x, edges),
        "ragged": tft.apply_buckets(steps, edges),
        "matrix": tft.apply_buckets(grid, edges),
        "sparse_smooth": tft.apply_buckets_with_interpolation(x, edges),
        "ragged_smooth": tft.apply_buckets_with_interpolation(steps, edges),
        "open_ended": tft.apply_buckets_with_interpolation(x, [[-np.inf, 0.0, 4.0, np.inf]]),
    }
