"""SequenceExample feature lists partitioned uniformly within each step."""

import tensorflow as tf


def preprocessing_fn(inputs):
    queries, points = inputs["queries"], inputs["points"]
    return {
        "user": inputs["user"],
        "queries": queries,
        "pairs_per_step": points.row_lengths(axis=2),
        "points": points,
        "step_sums": tf.reduce_sum(points, axis=[2, 3]),
    }
