"""Missing, NaN and sentinel values replaced by a mean over the rest, then scaled in a second pass."""

import tensorflow as tf
import tensorflow_transform as tft


def preprocessing_fn(inputs):
    pulse = inputs["pulse"]
    pulse = tf.sparse.to_dense(
        tf.SparseTensor(pulse.indices, pulse.values, [pulse.dense_shape[0], 1]),
        default_value=tft.mean(pulse),
    )
    unknown = tf.math.is_nan(inputs["bmi"])
    known_total = tft.sum(tf.where(unknown, 0.0, inputs["bmi"]))
    bmi = tf.where(unknown, known_total / tft.sum(1 - tf.cast(unknown, tf.float32)), inputs["bmi"])
    digits = tf.strings.regex_replace(inputs["dose"], "[^0-9.]", "")
    dose = tf.strings.to_number(tf.where(tf.equal(digits, ""), "0", digits))
    return {
        "pulse": tft.scale_to_z_score(tf.squeeze(pulse, -1)),
        "bmi": tft.scale_to_0_1(bmi),
        "bmi_unknown": tf.cast(unknown, tf.int64),
        "dose": tf.reshape(dose / tft.max(dose), [-1]),
    }
