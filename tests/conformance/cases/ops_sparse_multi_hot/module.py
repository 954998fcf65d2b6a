"""Lists of ids as indicator rows and as counts."""

import tensorflow as tf


def dense(x, *shape):
    return tf.ensure_shape(tf.sparse.to_dense(x), [None, *shape])


def preprocessing_fn(inputs):
    ids, w = inputs["ids"], inputs["w"]
    return {
        "indicator": tf.cast(tf.ensure_shape(tf.sparse.to_indicator(ids, 5), [None, 5]), tf.int64),
        "counts": dense(tf.sparse.bincount(ids, minlength=5, maxlength=5, axis=-1), 5),
        "binary": dense(
            tf.sparse.bincount(ids, minlength=3, maxlength=3, axis=-1, binary_output=True), 3
        ),
        "weighted": dense(
            tf.sparse.bincount(ids, ids.with_values(w.values), -1, minlength=5, maxlength=5), 5
        ),
        "by_one_hot": tf.reduce_sum(tf.one_hot(tf.sparse.to_dense(ids, -1), 5), axis=1),
    }
