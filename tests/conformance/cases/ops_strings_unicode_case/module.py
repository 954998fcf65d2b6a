"""Unicode case mapping that changes lengths or depends on position, and substrings by character."""

import tensorflow as tf


def preprocessing_fn(inputs):
    s = inputs["s"]
    return {
        "lower": tf.strings.lower(s, encoding="utf-8"),
        "upper": tf.strings.upper(s, encoding="utf-8"),
        "stripped": tf.strings.strip(s),
        "words": tf.strings.split(s),
        "tail": tf.strings.substr(s, -2, 2, unit="UTF8_CHAR"),
        "rest": tf.strings.substr(s, 1, -1, unit="UTF8_CHAR"),
    }
