"""NumPy functions over a batch, and a Python function called for each row."""

import datetime

import numpy as np
import tensorflow as tf


def weekday(day):
    def parse(text):
        return np.int64(datetime.date.fromisoformat(text.decode()).weekday())

    return tf.reshape(tf.numpy_function(parse, [day], tf.int64), [])


def preprocessing_fn(inputs):
    v, day = inputs["v"], inputs["day"]
    median = tf.numpy_function(
        lambda rows: np.median(rows, axis=1), [v], tf.float32, stateful=False
    )
    rounded = tf.compat.v1.py_func(np.rint, [v], tf.float32)
    return {
        "median": tf.reshape(median, [-1]),
        "rounded": tf.ensure_shape(rounded, v.shape),
        "weekday": tf.map_fn(weekday, day, fn_output_signature=tf.int64),
    }
