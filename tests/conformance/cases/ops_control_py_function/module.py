"""Python functions over a batch's values, as eager tensors, with one result or two."""

import tensorflow as tf


def titled(names):
    return [[name.decode().title() for name in names.numpy()]]


def divided(numbers, by):
    return divmod(numbers.numpy(), int(by))


def preprocessing_fn(inputs):
    s, n = inputs["s"], inputs["n"]
    title = tf.py_function(titled, [s], tf.string)
    whole, rest = tf.py_function(func=divided, inp=[n, 7], Tout=[tf.int64, tf.int64])
    for result in (title, whole, rest):
        result.set_shape([None])
    return {
        "title": title,
        "whole": whole,
        "rest": rest,
    }
