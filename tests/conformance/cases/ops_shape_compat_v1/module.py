"""Version 1 spellings of shape and math functions, with their old argument names."""

import tensorflow.compat.v1 as tf


def preprocessing_fn(inputs):
    v, n = inputs["v"], inputs["n"]
    return {
        "expanded": tf.expand_dims(v, dim=1),
        "squeezed": tf.squeeze(v[:, :1], squeeze_dims=[1]),
        "summed": tf.reduce_sum(v, reduction_indices=[1], keep_dims=True),
        "argmax": tf.argmax(v, dimension=1),
        "arg_min": tf.arg_min(v, 1),
        "batch_gather": tf.batch_gather(v, tf.abs(n[:, :2]) % 4),
        "where_v2": tf.where_v2(v > 0, v, 0.0),
        "div": tf.div(n, 2),
        "div_no_nan": tf.div_no_nan(1.0, v),
        "floor_div": tf.floor_div(n, 3) + tf.mod(n, 3) + tf.floormod(n, 2),
        "cast": tf.to_int64(tf.to_int32(tf.to_double(tf.to_float(n) / 2))),
        "functions": tf.log(tf.abs(v) + 1)
        + tf.log1p(tf.abs(v))
        + tf.ceil(v)
        + tf.rsqrt(tf.abs(v) + 1),
        "finite": tf.to_int64(tf.is_finite(tf.reciprocal(v)) & ~tf.is_nan(v) & ~tf.is_inf(v)),
        "softmax": tf.nn.softmax(v, dim=1),
    }
