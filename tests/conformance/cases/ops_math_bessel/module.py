"""Modified Bessel functions, plain and exponentially scaled."""

import tensorflow as tf


def preprocessing_fn(inputs):
    x = inputs["x"]
    return {
        "i0": tf.math.bessel_i0(x),
        "i0e": tf.math.bessel_i0e(x),
        "i1": tf.math.bessel_i1(x),
        "i1e": tf.math.bessel_i1e(x),
    }
