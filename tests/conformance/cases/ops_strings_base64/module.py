"""Web-safe base64, with and without padding, and back."""

import tensorflow as tf


def preprocessing_fn(inputs):
    s = inputs["s"]
    return {
        "encoded": tf.io.encode_base64(s),
        "padded": tf.io.encode_base64(s, pad=True),
        "decoded": tf.io.decode_base64(tf.io.encode_base64(s)),
    }
