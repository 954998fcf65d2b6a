"""Ragged representations with two row_length partitions, with a uniform one inside, and with int32 splits."""

import tensorflow as tf


def preprocessing_fn(inputs):
    book, paths, narrow = inputs["book"], inputs["paths"], inputs["narrow"]
    return {
        "book": book,
        "sentences": book.row_lengths(axis=2),
        "paths": paths,
        "path_sums": tf.reduce_sum(paths, axis=[2, 3]),
        "narrow": tf.cast(narrow.row_lengths(), tf.int64),
    }
