"""Numbers written in hexadecimal, with bare points, beyond float32's range and at the integer limits."""

import tensorflow as tf


def preprocessing_fn(inputs):
    real, whole, listed = inputs["real"], inputs["whole"], inputs["listed"]
    return {
        "real": tf.strings.to_number(real),
        "double": tf.cast(tf.math.log(tf.abs(tf.strings.to_number(real, tf.float64))), tf.float32),
        "whole": tf.strings.to_number(whole, tf.int64),
        "listed": tf.strings.to_number(tf.strings.split(listed, ","), tf.int64),
        "guarded": tf.strings.to_number(
            tf.where(tf.strings.regex_full_match(real, r"-?\d*\.?\d+"), real, "0")
        ),
    }
