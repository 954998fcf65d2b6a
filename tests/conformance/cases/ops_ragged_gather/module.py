"""Ragged ids into constant tables and into their own rows, and one-hot rows of them."""

import tensorflow as tf


def preprocessing_fn(inputs):
    ids, v, k = inputs["ids"], inputs["v"], inputs["k"]
    table = tf.constant([[1.0, 0.0], [0.5, 0.5], [0.0, 2.0], [-1.0, 4.0]])
    synonyms = tf.ragged.constant([["a"], [], ["c", "see"], ["d"]])
    return {
        "names": tf.gather(["a", "b", "c", "d"], ids),
        "pooled": tf.reduce_sum(tf.gather(table, ids), axis=1),
        "embedded": tf.nn.embedding_lookup(table, ids).to_tensor(shape=[None, 2, 2]),
        "from_row": tf.gather(v, ids, batch_dims=1),
        "synonyms": tf.gather(synonyms, k),
        "multi_hot": tf.reduce_sum(tf.one_hot(ids, 4), axis=1),
    }
