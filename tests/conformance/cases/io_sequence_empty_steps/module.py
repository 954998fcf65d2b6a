"""SequenceExample steps without values and absent feature lists, beside optional and defaulted context."""

import tensorflow as tf


def preprocessing_fn(inputs):
    clicks = inputs["clicks"]
    return {
        "clicks": clicks,
        "steps": clicks.row_lengths(),
        "per_step": tf.reduce_sum(clicks, axis=2),
        "last_two": clicks[:, -2:].to_tensor(-1, shape=[None, 2, 2]),
        "tags": inputs["tags"],
        "age": inputs["age"],
    }
