"""A module written against tensorflow.compat.v1, with the old names and the old row-selecting where."""

import tensorflow.compat.v1 as tf
import tensorflow_transform as tft


def preprocessing_fn(inputs):
    clicks = inputs["clicks"]
    clicks = tf.sparse_to_dense(
        clicks.indices, [clicks.dense_shape[0], 1], clicks.values, default_value=0
    )
    clicks = tf.to_float(tf.squeeze(clicks, squeeze_dims=[1]))
    rate = tf.string_to_number(inputs["rate"])
    with tf.name_scope("paths"):
        steps = tf.string_split(inputs["path"], "/")
    return {
        "log_clicks": tf.log(tf.maximum(clicks, 0.0) + 1),
        "rate": tf.where(tf.is_nan(rate), tf.zeros_like(rate), rate),
        "pair_if_clicked": tf.where(clicks > 0, inputs["pair"], -inputs["pair"]),
        "steps": tft.compute_and_apply_vocabulary(steps),
        "bucket": tf.string_to_hash_bucket_fast(
            tf.string_join([inputs["path"], inputs["rate"]]), 64
        ),
        "whole_rate": tf.to_int64(tf.mod(clicks, 7.0)),
    }
