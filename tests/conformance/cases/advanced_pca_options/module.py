"""Principal axes in float64, all of them when no count is given, compared up to sign."""

import tensorflow as tf
import tensorflow_transform as tft


def per_row(value, inputs):
    return tf.gather(tf.expand_dims(value, 0), tf.zeros_like(inputs["row"]))


def preprocessing_fn(inputs):
    v = inputs["v"]
    double = tf.cast(v, tf.float64)
    return {
        "all_axes": per_row(
            tf.abs(tft.pca(v, output_dim=None, dtype=tf.float32, name="all")), inputs
        ),
        "first": tf.cast(
            tf.abs(
                tf.matmul(
                    double - tft.mean(double, reduce_instance_dims=False),
                    tft.pca(double, 1, tf.float64),
                )
            ),
            tf.float32,
        ),
    }
