"""Ride records whose every feature is optional: fill, scale, index, bucketize, and derive the label."""

import tensorflow as tf
import tensorflow_transform as tft

SCALED = ["km", "price", "minutes"]
INDEXED = ["operator", "paid_by"]
BUCKETED = ["start_lat"]
KEPT = ["hour"]


def _out(key):
    return key + "_xf"


def _densify(x):
    if not isinstance(x, tf.sparse.SparseTensor):
        return x
    blank = "" if x.dtype == tf.string else 0
    one_wide = tf.SparseTensor(x.indices, x.values, [x.dense_shape[0], 1])
    return tf.squeeze(tf.sparse.to_dense(one_wide, blank), axis=1)


def preprocessing_fn(inputs):
    dense = {key: _densify(value) for key, value in inputs.items()}
    result = {_out(key): dense[key] for key in KEPT}
    for key in SCALED:
        result[_out(key)] = tft.scale_to_z_score(dense[key])
    for key in INDEXED:
        result[_out(key)] = tft.compute_and_apply_vocabulary(
            dense[key], top_k=3, num_oov_buckets=5, vocab_filename=key
        )
    for key in BUCKETED:
        result[_out(key)] = tft.bucketize(dense[key], 3)
    price = dense["price"]
    generous = tf.greater(dense["gratuity"], tf.multiply(price, tf.constant(0.15)))
    result[_out("generous")] = tf.where(
        tf.math.is_nan(price), tf.cast(tf.zeros_like(price), tf.int64), tf.cast(generous, tf.int64)
    )
    return result
