"""Running sums and products along a row, exclusive and reversed."""

import tensorflow as tf


def preprocessing_fn(inputs):
    v, n, g = inputs["v"], inputs["n"], inputs["g"]
    return {
        "sum": tf.cumsum(v, axis=1),
        "before": tf.cumsum(v, axis=1, exclusive=True),
        "remaining": tf.math.cumsum(n, axis=-1, reverse=True),
        "after": tf.cumsum(n, 1, exclusive=True, reverse=True),
        "product": tf.math.cumprod(v, axis=1),
        "product_after": tf.math.cumprod(n, axis=1, exclusive=True, reverse=True),
        "down": tf.cumsum(g, axis=1),
        "logsumexp": tf.math.cumulative_logsumexp(v, axis=1),
    }
