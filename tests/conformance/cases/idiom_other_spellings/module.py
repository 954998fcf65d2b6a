"""Less common spellings: padding by concat, dense to sparse by where, and columns in a list."""

import tensorflow as tf
import tensorflow_transform as tft
from tensorflow_transform.mappers import scale_to_0_1


def without(dense, blank):
    indices = tf.where(tf.not_equal(dense, blank))
    return tf.SparseTensor(indices, tf.gather_nd(dense, indices), tf.shape(dense, tf.int64))


def preprocessing_fn(inputs):
    date, text, v = inputs["date"], inputs["text"], inputs["v"]
    words = tf.strings.split(text, " ").to_tensor()
    parts = tf.strings.split(date, "-").to_tensor()
    rows, width = tf.shape(words)[0], tf.shape(words)[1]
    filled = tf.concat([words, tf.fill([rows, 5 - width], "")], axis=1)
    cut = tf.concat([words, tf.fill([rows, 2], "")], axis=-1)[:, :2]
    _, month_and_day = tf.split(parts, [1, 2], axis=1)
    return {
        "filled": tf.reshape(filled, [-1, 5]),
        "cut": tf.reshape(cut, [-1, 2]),
        "words": without(words, ""),
        "nonzero": without(v, 0.0),
        "nonzero_at": tf.reshape(tf.sparse.to_dense(without(v, 0.0), -1.0), [-1, 3]),
        "month": tf.gather(parts, 1, axis=1),
        "day_and_year": tf.gather(parts, [2, 0], axis=1),
        "month_and_day": tf.reshape(month_and_day, [-1, 2]),
        "crossed": tf.strings.reduce_join([date, text], axis=0, separator="_"),
        "second": tf.stack([v, v * 2])[1],
        "bins": tf.cast(tf.histogram_fixed_width_bins(v, [0.0, 5.0], nbins=4), tf.int64),
        "scaled": scale_to_0_1(v) - tft.analyzers.mean(v),
    }
