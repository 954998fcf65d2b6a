"""Gathering by coordinates, along inner axes, by a constant mask and from an embedding table."""

import tensorflow as tf


def preprocessing_fn(inputs):
    g, at = inputs["g"], inputs["at"]
    table = tf.constant([[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]])
    return {
        "from_table": tf.gather_nd(table, at),
        "table_rows": tf.gather_nd(table, at[:, :1]),
        "from_row": tf.gather_nd(g, at, batch_dims=1),
        "inner": tf.gather(g, [[2, 0], [1, 1]], axis=-1),
        "one": tf.gather(g, 1, axis=1),
        "per_row": tf.gather(g, at, axis=2, batch_dims=1),
        "embedded": tf.nn.embedding_lookup(table, at[:, 0]),
        "masked": tf.ensure_shape(tf.boolean_mask(g, [True, False, True], axis=2), [None, 2, 2]),
    }
