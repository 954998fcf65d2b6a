"""Version 1 string functions: splitting at any of several bytes, into sparse or ragged tokens."""

import tensorflow.compat.v1 as tf


def preprocessing_fn(inputs):
    s, digits = inputs["s"], inputs["digits"]
    return {
        "spaces": tf.string_split(s),
        "any_of": tf.string_split(s, sep=", "),
        "kept": tf.string_split(s, delimiter=",", skip_empty=False),
        "bytes": tf.string_split(s, ""),
        "ragged": tf.string_split(s, ",", result_type="RaggedTensor"),
        "whole_separator": tf.strings.split(s, sep=", "),
        "limited": tf.strings.split(source=s, sep=",", maxsplit=1, result_type="RaggedTensor"),
        "joined": tf.string_join([tf.string_strip(s), tf.substr(s, 0, 1)], "|"),
        "reduced": tf.reduce_join(
            tf.stack([s, s], 1), reduction_indices=1, keep_dims=True, separator="+"
        ),
        "replaced": tf.regex_replace(s, ",+", ";"),
        "number": tf.string_to_number(digits, tf.int64),
        "fast": tf.string_to_hash_bucket_fast(s, 100),
        "strong": tf.string_to_hash_bucket_strong(s, 100, [1, 2]),
        "old": tf.string_to_hash_bucket(s, 100),
    }
