"""Assertions that hold, name scopes, devices and tf.nest change no value."""

import tensorflow as tf


def preprocessing_fn(inputs):
    x, n = inputs["x"], inputs["n"]
    checks = [
        tf.debugging.assert_non_negative(n, message="counts"),
        tf.debugging.assert_less(x, 1000.0),
        tf.debugging.assert_equal(n, tf.abs(n)),
    ]
    tf.debugging.assert_rank(x, 1)
    tf.debugging.assert_type(n, tf.int64)
    with tf.control_dependencies(checks), tf.name_scope("checked"), tf.device("/cpu:0"):
        root = tf.sqrt(tf.cast(n, tf.float32), name="root")
    doubled = tf.nest.map_structure(lambda t: t * 2, {"x": x, "pair": (n, root)})
    return {
        "root": root,
        "finite": tf.debugging.check_numerics(x, "x must be finite"),
        "doubled": tf.nest.flatten(doubled)[0],
        "same": tf.identity_n([x, n])[1],
    }
