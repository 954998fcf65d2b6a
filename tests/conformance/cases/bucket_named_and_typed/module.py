"""Bucketizers with names, positional arguments, integer and float64 input, and whole-number weights."""

import numpy as np
import tensorflow as tf
import tensorflow_transform as tft


def preprocessing_fn(inputs):
    x, count = inputs["x"], inputs["count"]
    return {
        "named": tft.bucketize(x, 3, 0.01, None, False, "thirds"),
        "narrow": tft.bucketize(tf.cast(x, tf.int32), 4),
        "double": tft.bucketize(tf.cast(x, tf.float64), 4),
        "weighted": tft.bucketize(x, 3, weights=count),
        "applied": tft.apply_buckets(
            x=x, bucket_boundaries=tft.quantiles(x, 5, 0.01), name="fifths"
        ),
        "from_numpy": tft.apply_buckets(x, np.array([[0.0, 5.0]], np.float32)),
        "smooth": tft.apply_buckets_with_interpolation(
            count, bucket_boundaries=tf.constant([[0, 2, 10]], tf.int64), name="smooth"
        ),
    }
