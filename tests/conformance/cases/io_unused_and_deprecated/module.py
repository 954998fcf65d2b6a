"""Deprecated features never reach the module; unused ones and ones the schema omits never reach the output."""

import tensorflow as tf
import tensorflow_transform as tft


def preprocessing_fn(inputs):
    names = ",".join(sorted(inputs))
    return {
        "kept": tft.scale_to_0_1(inputs["kept"]),
        "seen": tf.fill(tf.shape(inputs["kept"]), names),
    }
