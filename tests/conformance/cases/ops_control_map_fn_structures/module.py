"""tf.map_fn over tuples and dicts, nested, with several results, and tf.vectorized_map."""

import tensorflow as tf


def preprocessing_fn(inputs):
    v, g, at = inputs["v"], inputs["g"], inputs["at"]
    low, high = tf.map_fn(
        lambda row: (tf.reduce_min(row), tf.reduce_max(row)),
        v,
        fn_output_signature=(tf.float32, tf.float32),
    )
    return {
        "low": low,
        "high": high,
        "picked": tf.map_fn(lambda row: row["v"][row["at"]], {"v": v, "at": at}, dtype=tf.float32),
        "nested": tf.map_fn(lambda matrix: tf.map_fn(lambda line: line - line[0], matrix), g),
        "transposed": tf.map_fn(
            tf.transpose,
            g,
            fn_output_signature=tf.TensorSpec([3, 2], tf.float32),
            parallel_iterations=4,
        ),
        "running": tf.map_fn(lambda row: tf.concat([[0.0], tf.cumsum(row)], axis=0), v),
        "vectorized": tf.vectorized_map(lambda row: tf.tensordot(row, row, 1), v),
    }
