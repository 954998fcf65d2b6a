"""Flags packed in integers: masks, shifts of negative numbers, and the operators on integers."""

import tensorflow as tf


def preprocessing_fn(inputs):
    flags, mask, by = inputs["flags"], inputs["mask"], inputs["by"]
    return {
        "both": tf.bitwise.bitwise_and(flags, mask),
        "either": tf.bitwise.bitwise_or(flags, mask),
        "differ": tf.bitwise.bitwise_xor(flags, mask),
        "inverted": tf.bitwise.invert(flags),
        "left": tf.bitwise.left_shift(flags, by),
        "right": tf.bitwise.right_shift(flags, by),
        "bits": tf.bitwise.bitwise_and(
            tf.bitwise.right_shift(flags[:, None], tf.range(4, dtype=tf.int64)), 1
        ),
        "narrow_left": tf.cast(tf.bitwise.left_shift(tf.cast(flags, tf.int32), 30), tf.int64),
        "byte_inverted": tf.cast(tf.bitwise.invert(tf.cast(flags, tf.uint8)), tf.int64),
        "operators": (flags & mask) | (~flags ^ 5),
    }
