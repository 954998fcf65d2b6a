"""Casts through the narrow integer types wrap, and saturating casts stop at the type's limits."""

import numpy as np
import tensorflow as tf


def preprocessing_fn(inputs):
    n, x = inputs["n"], inputs["x"]
    return {
        "int8": tf.cast(tf.cast(n, tf.int8), tf.int64),
        "int16": tf.cast(tf.cast(n, tf.int16), tf.int64),
        "uint8": tf.cast(tf.cast(n, tf.uint8), tf.int64),
        "uint16": tf.cast(tf.cast(n, tf.uint16), tf.int64),
        "uint32": tf.cast(tf.cast(n, tf.uint32), tf.int64),
        "byte_sum": tf.cast(tf.cast(n, tf.uint8) + 200, tf.int64),
        "saturated": tf.cast(tf.saturate_cast(n, tf.int8), tf.int64),
        "saturated_float": tf.cast(tf.dtypes.saturate_cast(x, tf.uint8), tf.int64),
        "numpy_type": tf.cast(tf.cast(x, np.int32), tf.int64),
        "double": tf.cast(tf.cast(n, tf.double) + 0.5, tf.float32),
    }
