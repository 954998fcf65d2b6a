"""Buckets for each position of a matrix, with and without row weights."""

import tensorflow_transform as tft


def preprocessing_fn(inputs):
    m, w = inputs["m"], inputs["w"]
    return {
        "weighted": tft.bucketize(m[:, 0], 3, weights=w, elementwise=True),
        "matrix": tft.bucketize(m, 2, epsilon=0.001, elementwise=True),
    }
