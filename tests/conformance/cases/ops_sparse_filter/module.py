"""Values kept by a test, zeros dropped from dense rows, and empty rows filled."""

import tensorflow as tf


def at_width(x, default):
    return tf.sparse.to_dense(tf.SparseTensor(x.indices, x.values, [x.dense_shape[0], 3]), default)


def preprocessing_fn(inputs):
    tags, ids, v, w = inputs["tags"], inputs["ids"], inputs["v"], inputs["w"]
    filled, was_empty = tf.sparse.fill_empty_rows(tags, "none")
    positive = ids.values > 0
    masked = tf.SparseTensor(
        tf.boolean_mask(ids.indices, positive),
        tf.boolean_mask(ids.values, positive),
        ids.dense_shape,
    )
    return {
        "filled": filled,
        "was_empty": tf.cast(tf.reshape(was_empty, [-1]), tf.int64),
        "retained": at_width(tf.sparse.retain(tags, tags.values != "a"), "-"),
        "masked": at_width(masked, -1),
        "nonzero": tf.ensure_shape(tf.sparse.to_dense(tf.sparse.from_dense(v), -1.0), [None, 3]),
        "nonempty": tf.ensure_shape(tf.sparse.to_dense(tf.sparse.from_dense(w), "?"), [None, 3]),
        "first_two": tf.sparse.slice(ids, [0, 0], [ids.dense_shape[0], 2]),
    }
