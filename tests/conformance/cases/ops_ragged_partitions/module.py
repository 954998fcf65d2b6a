"""Ragged tensors rebuilt from their own row splits, lengths, ids, starts and limits."""

import tensorflow as tf


def preprocessing_fn(inputs):
    ids, scale = inputs["ids"], inputs["scale"]
    values = ids.values * 10
    return {
        "splits": tf.RaggedTensor.from_row_splits(values, ids.row_splits),
        "lengths": tf.RaggedTensor.from_row_lengths(values, ids.row_lengths()),
        "rowids": tf.RaggedTensor.from_value_rowids(values, ids.value_rowids(), nrows=ids.nrows()),
        "starts": tf.RaggedTensor.from_row_starts(values, ids.row_starts()),
        "limits": tf.RaggedTensor.from_row_limits(values, ids.row_limits()),
        "with_values": ids.with_values(values + 1),
        "by_difference": ids.row_splits[1:] - ids.row_splits[:-1],
        "spread": ids.with_values(tf.gather(scale, ids.value_rowids())),
        "repeated": ids.with_values(tf.repeat(scale, ids.row_lengths())),
        "narrow": tf.cast(ids.with_row_splits_dtype(tf.int32).row_lengths(), tf.int64),
    }
