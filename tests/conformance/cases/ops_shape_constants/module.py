"""Constants built in every way and broadcast against rows."""

import numpy as np
import tensorflow as tf


def preprocessing_fn(inputs):
    v, n, g = inputs["v"], inputs["n"], inputs["g"]
    return {
        "converted": v + tf.convert_to_tensor([1, 2, 3, 4], dtype=tf.float32),
        "from_numpy": v * np.array([1, 0, -1, 2], dtype=np.float32),
        "shaped": g + tf.constant([1, 2, 3, 4, 5, 6], tf.float32, shape=[2, 3]),
        "filled": v
        + tf.constant(0.5, shape=[4])
        + tf.fill([4], 2.0)
        - tf.ones(4)
        + tf.zeros([1, 4]),
        "linspace": v * tf.linspace(0.0, 1.5, 4),
        "steps": v + tf.range(1.0, 0.0, -0.25),
        "whole_steps": n + tf.range(start=2, limit=13, delta=3, dtype=tf.int64),
        "eye": g * tf.eye(2, 3),
        "zeros": tf.zeros([tf.shape(v)[0], 2], tf.int64),
        "ones": tf.ones(tf.shape(g)),
        "limits": tf.where(n > 0, tf.int64.max, tf.constant(tf.int32.min, tf.int64)),
        "smallest": tf.where(v > 0, v, tf.float32.min),
    }
