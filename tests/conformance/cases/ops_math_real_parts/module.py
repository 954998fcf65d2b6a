"""The complex-number functions applied to real columns, and the step to the next float."""

import tensorflow as tf


def preprocessing_fn(inputs):
    x = inputs["x"]
    return {
        "real": tf.math.real(x),
        "imag": tf.math.imag(x),
        "conj": tf.math.conj(x),
        "angle": tf.math.angle(x),
        "step": (tf.math.nextafter(x, 100.0) - x) * 2.0**24,
    }
