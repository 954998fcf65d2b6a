"""Ragged rows reversed, strided, tiled, stacked and joined to dense columns."""

import tensorflow as tf


def preprocessing_fn(inputs):
    ids, n = inputs["ids"], inputs["n"]
    return {
        "reversed": tf.reverse(ids, axis=[1]),
        "backwards": ids[:, ::-1],
        "every_other": ids[:, 1::2],
        "inner": ids[:, 1:-1],
        "tiled": tf.tile(ids, [1, 2]),
        "marked": tf.concat([n[:, None], ids, n[:, None]], axis=1),
        "stacked": tf.ragged.stack([ids, ids[:, :1]], axis=1).merge_dims(1, 2),
        "pairs": tf.stack([ids, -ids], axis=2).merge_dims(1, 2),
        "squeezed": tf.squeeze(tf.expand_dims(ids, 2), axis=[2]),
        "left_padded": tf.reverse(tf.reverse(ids, [1]).to_tensor(shape=[None, 3]), [1]),
    }
