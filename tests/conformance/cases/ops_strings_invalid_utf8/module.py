"""Bytes that are not UTF-8 pass through byte-wise functions and never match a dot."""

import tensorflow as tf


def preprocessing_fn(inputs):
    s = inputs["s"]
    return {
        "lower": tf.strings.lower(s),
        "stripped": tf.strings.strip(s),
        "length": tf.cast(tf.strings.length(s), tf.int64),
        "prefix": tf.strings.substr(s, 0, 2),
        "words": tf.strings.split(s),
        "bytes": tf.strings.bytes_split(s),
        "dots": tf.strings.regex_replace(s, ".", "x"),
        "matches": tf.cast(tf.strings.regex_full_match(s, ".*"), tf.int64),
        "hashed": tf.strings.to_hash_bucket_fast(s, 1000),
    }
