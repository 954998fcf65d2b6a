"""tf.function with a signature, nested, with Python arguments and loops, and returning structures."""

import tensorflow as tf


@tf.function(input_signature=[tf.TensorSpec([None], tf.float32)] * 2)
def ratio(top, bottom):
    return tf.math.divide_no_nan(top, bottom)


@tf.function(reduce_retracing=True)
def split_amount(x):
    whole = tf.floor(x)
    return {"whole": whole, "rest": (x - whole,)}


@tf.function
def smooth(x, target, steps):
    if not steps:
        return x
    for _ in range(steps):
        x += ratio(target - x, tf.ones_like(x) * 2)
    return x


def preprocessing_fn(inputs):
    x, y = inputs["x"], inputs["y"]
    parts = split_amount(x)
    return {
        "ratio": ratio(x, y),
        "whole": parts["whole"],
        "fraction": parts["rest"][0],
        "smoothed": smooth(x, y, steps=3),
        "unsmoothed": smooth(x, y, steps=0),
        "called": tf.function(lambda t: t * 2, autograph=False)(x),
    }
