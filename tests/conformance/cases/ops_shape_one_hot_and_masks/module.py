"""One-hot rows along another axis and of other types, and masks made from lengths."""

import tensorflow as tf


def preprocessing_fn(inputs):
    length, pair = inputs["length"], inputs["pair"]
    return {
        "middle": tf.one_hot(pair, 3, axis=1),
        "words": tf.one_hot(length, 3, on_value="yes", off_value="no"),
        "flags": tf.cast(tf.one_hot(length, 2, on_value=True, off_value=False), tf.int64),
        "signed": tf.one_hot(length, tf.constant(4), on_value=1, off_value=-1, dtype=tf.int64),
        "counts": tf.reduce_sum(tf.one_hot(pair, 3), axis=1),
        "mask": tf.cast(tf.sequence_mask(length, 4), tf.int64),
        "weights": tf.sequence_mask(length, maxlen=3, dtype=tf.float32),
        "nested": tf.sequence_mask(pair, 2, tf.int64),
        "by_range": tf.cast(tf.range(4, dtype=tf.int64)[None, :] < length[:, None], tf.int64),
    }
