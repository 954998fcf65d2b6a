"""The script of each character, as ICU numbers them."""

import tensorflow as tf


def preprocessing_fn(inputs):
    s = inputs["s"]
    return {
        "scripts": tf.cast(
            tf.strings.unicode_script(tf.strings.unicode_decode(s, "UTF-8")), tf.int64
        ),
    }
