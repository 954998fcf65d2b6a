"""Scalers with names, positional arguments, narrow inputs and float64 results."""

import tensorflow as tf
import tensorflow_transform as tft


def preprocessing_fn(inputs):
    x, key = inputs["x"], inputs["key"]
    double = tf.cast(x, tf.float64)
    assert tft.scale_to_z_score(double).dtype == tf.float64
    return {
        "z": tft.scale_to_z_score(x, False, "z"),
        "unit": tft.scale_to_0_1(x=x, name="unit"),
        "ranged": tft.scale_by_min_max(x, -1, 1, False, "ranged"),
        "narrow": tft.scale_to_0_1(tf.cast(x, tf.int32)),
        "double": tf.cast(tft.scale_by_min_max(double, output_max=100.0), tf.float32),
        "keyed_z": tf.cast(
            tft.scale_to_z_score_per_key(
                tf.cast(x, tf.int64), key, name="keyed_z", output_dtype=tf.float64
            ),
            tf.float32,
        ),
        "keyed_unit": tft.scale_to_0_1_per_key(x=x, key=key, name="keyed_unit"),
        "keyed_range": tft.scale_by_min_max_per_key(x, key, 2.0, 4.0, False, None, "keyed_range"),
    }
