"""Products written as Einstein sums that keep the batch first."""

import tensorflow as tf


def preprocessing_fn(inputs):
    v, g = inputs["v"], inputs["g"]
    return {
        "dot": tf.einsum("bi,bi->b", v, v),
        "outer": tf.einsum("bi,bj->bij", v[:, :2], v),
        "projected": tf.einsum("bij,j->bi", g, tf.constant([1.0, 0.5, -1.0])),
    }
