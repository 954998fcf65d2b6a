"""Several columns added at once, scaled by a constant, and put through a polynomial."""

import tensorflow as tf


def preprocessing_fn(inputs):
    a, b, n = inputs["a"], inputs["b"], inputs["n"]
    return {
        "add_n": tf.add_n([a, b, a]),
        "accumulate_n": tf.math.accumulate_n([a, b]),
        "builtin_sum": sum([a, b, b]),
        "scalar_mul": tf.math.scalar_mul(2.5, a),
        "polyval": tf.math.polyval([2.0, -1.0, 0.5], a),
        "stacked_mean": tf.reduce_mean(tf.stack([a, b], axis=1), axis=1),
        "wrapped": n * n + n,
        "bounded": tf.minimum(tf.maximum(n, -3), 3),
        "clipped_by_column": tf.clip_by_value(
            a, clip_value_min=-tf.abs(b), clip_value_max=tf.abs(b)
        ),
    }
