"""Ragged values bucketed by a key for each value, with an epsilon and a name."""

import tensorflow_transform as tft


def preprocessing_fn(inputs):
    x, unit = inputs["x"], inputs["unit"]
    return {
        "by_value": tft.bucketize_per_key(x, unit, num_buckets=3, epsilon=0.001, name="by_unit"),
    }
