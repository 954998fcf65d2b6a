"""Static and dynamic shapes, asserted and used to size other tensors."""

import tensorflow as tf


def preprocessing_fn(inputs):
    v, n, g = inputs["v"], inputs["n"], inputs["g"]
    assert g.get_shape().ndims == 3 and g.shape[1:].num_elements() == 6
    assert g.shape[1:].is_fully_defined() and g.shape.is_compatible_with([None, 2, 3])
    assert tf.is_tensor(g) and isinstance(g, tf.Tensor) and g.shape[1:] == tf.TensorShape([2, 3])
    batch, height, width = tf.unstack(tf.shape(g))
    checked = tf.identity(v)
    checked.set_shape([None, 4])
    return {
        "flat": tf.ensure_shape(tf.reshape(g, [batch, height * width]), [None, 6]),
        "static": tf.reshape(g, [-1, *g.shape[:0:-1]]),
        "ranked": v + tf.cast(tf.rank(g), tf.float32),
        "last": n * tf.shape(g, out_type=tf.int64)[-1],
        "sized": v / tf.cast(tf.size(tf.constant([[1, 2], [3, 4]])), tf.float32),
        "shape_n": tf.fill(tf.shape_n([v, g])[0], "x"),
        "checked": tf.stop_gradient(checked),
    }
