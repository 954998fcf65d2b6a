"""A negative length takes the rest of the bytes, and a position may be the string's end."""

import tensorflow as tf


def preprocessing_fn(inputs):
    s = inputs["s"]
    return {
        "rest": tf.strings.substr(s, 1, -1),
        "nothing": tf.strings.substr(s, 1, 0),
        "at_end": tf.strings.substr(s, tf.strings.length(s), tf.ones_like(tf.strings.length(s))),
        "all_but_last": tf.strings.substr(
            s, tf.zeros_like(tf.strings.length(s)), tf.strings.length(s) - 1
        ),
    }
