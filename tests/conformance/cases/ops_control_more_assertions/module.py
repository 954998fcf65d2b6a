"""Every assertion that holds, in both versions, and what only prints, change no value."""

import tensorflow as tf

v1 = tf.compat.v1


def preprocessing_fn(inputs):
    v, n = inputs["v"], inputs["n"]
    size = tf.abs(v)
    checks = [
        tf.debugging.Assert(tf.reduce_all(size < 1000), [v]),
        tf.debugging.assert_greater(size + 1, size),
        tf.debugging.assert_greater_equal(size, v),
        tf.debugging.assert_less_equal(v, size),
        tf.debugging.assert_none_equal(n, n + 1),
        tf.debugging.assert_near(v, v + 0.01, atol=0.1),
        tf.debugging.assert_positive(size + 1),
        tf.debugging.assert_negative(-size - 1),
        tf.debugging.assert_non_positive(-size),
        v1.assert_equal(n, n, [n], 3, "a message after the data"),
        v1.assert_greater(size + 1, size, data=[v]),
        v1.assert_greater_equal(size, v),
        v1.assert_less(v, size + 1),
        v1.assert_less_equal(v, size),
        v1.assert_none_equal(n, n + 1),
        v1.assert_positive(size + 1),
        v1.assert_negative(-size - 1),
        v1.assert_non_negative(size),
        v1.assert_non_positive(-size),
    ]
    tf.debugging.assert_integer(n)
    tf.debugging.assert_scalar(tf.constant(1))
    tf.debugging.assert_rank_at_least(v, 1)
    tf.debugging.assert_rank_in(v, (1, 2))
    tf.debugging.assert_shapes([(v, ("rows", 4)), (n, ("rows", "width"))])
    with tf.control_dependencies([tf.group(*checks), tf.no_op(), tf.print(end="")]):
        checked = tf.identity(size)
    return {
        "checked": checked,
        "finite": tf.debugging.assert_all_finite(v, "v must be finite"),
        "printed": v1.Print(n, [n], first_n=0),
    }
