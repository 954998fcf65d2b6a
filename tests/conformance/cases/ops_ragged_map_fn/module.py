"""tf.map_fn over ragged rows, returning one value or a list for each."""

import tensorflow as tf


def preprocessing_fn(inputs):
    ids = inputs["ids"]
    spec = tf.RaggedTensorSpec(shape=[None], dtype=tf.int64, ragged_rank=0)
    return {
        "size": tf.cast(tf.map_fn(tf.size, ids, fn_output_signature=tf.int32), tf.int64),
        "total": tf.map_fn(tf.reduce_sum, ids, fn_output_signature=tf.int64),
        "sorted": tf.map_fn(tf.sort, ids, fn_output_signature=spec),
        "distinct": tf.map_fn(lambda row: tf.unique(row).y, ids, fn_output_signature=spec),
        "positive": tf.map_fn(
            lambda row: tf.boolean_mask(row, row > 0), ids, fn_output_signature=spec
        ),
        "gaps": tf.map_fn(lambda row: row[1:] - row[:-1], ids, fn_output_signature=spec),
    }
