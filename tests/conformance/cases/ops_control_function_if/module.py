"""Python's if, elif, and, or, not and conditional expressions on a row's value, under tf.function."""

import tensorflow as tf


@tf.function
def band(x):
    if x < 0:
        return "negative"
    elif x < 10:
        return "small"
    else:
        return "large"


@tf.function
def fee(amount, items):
    rate = 0.1
    if amount > 5 and not items < 1:
        rate = 0.2
        if items > 3 or amount > 100:
            amount = amount - 1
    return amount * rate


@tf.function
def magnitude(n):
    return n if n >= 0 else -n


def preprocessing_fn(inputs):
    x, n = inputs["x"], inputs["n"]
    return {
        "band": tf.map_fn(band, x, fn_output_signature=tf.string),
        "fee": tf.map_fn(lambda row: fee(*row), (x, n), fn_output_signature=tf.float32),
        "magnitude": tf.map_fn(magnitude, n),
    }
