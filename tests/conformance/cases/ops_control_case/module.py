"""tf.case takes the first true branch, tf.switch_case defaults out of range, and tf.cond can test a constant."""

import tensorflow as tf


def grade(score):
    branches = [(score >= 90, lambda: tf.constant("A")), (score >= 50, lambda: tf.constant("B"))]
    return tf.case(branches, default=lambda: tf.constant("F"), exclusive=False)


def convert(row):
    length, unit = row
    branches = {0: lambda: length, 1: lambda: length * 0.3048, 2: lambda: length * 1000}
    return tf.switch_case(tf.cast(unit, tf.int32), branches, default=lambda: tf.constant(0.0))


def preprocessing_fn(inputs):
    x, unit = inputs["x"], inputs["unit"]
    return {
        "grade": tf.map_fn(grade, x, fn_output_signature=tf.string),
        "converted": tf.map_fn(convert, (x, unit), fn_output_signature=tf.float32),
        "constant": tf.cond(tf.constant(2) > 1, lambda: x + 1, lambda: x - 1),
        "pair": tf.stack(tf.cond(tf.constant(False), lambda: (x, -x), lambda: (-x, x)), axis=1),
    }
