"""Sensor windows: gaps filled, differences, moving averages, a trend, and the time of day as a circle."""

import math

import tensorflow as tf
import tensorflow_transform as tft

WINDOW = 6
DAY = 24 * 60 * 60


def preprocessing_fn(inputs):
    readings = inputs["readings"]
    missing = tf.math.is_nan(readings)
    known = tf.where(missing, tf.zeros_like(readings), readings)
    count = tf.reduce_sum(1.0 - tf.cast(missing, readings.dtype), axis=1, keepdims=True)
    window = tf.where(
        missing, tf.math.divide_no_nan(tf.reduce_sum(known, 1, keepdims=True), count), readings
    )
    history, target = window[:, :-1], window[:, -1]

    totals = tf.pad(tf.cumsum(history, axis=1), [[0, 0], [1, 0]])
    steps = tf.range(WINDOW - 1, dtype=tf.float32)
    steps -= tf.reduce_mean(steps)
    angle = tf.cast(inputs["timestamp"] % DAY, tf.float32) * (2 * math.pi / DAY)
    outputs = {
        "history": tft.scale_to_z_score(history)[..., tf.newaxis],
        "change": history[:, 1:] - history[:, :-1],
        "moving_average": (totals[:, 3:] - totals[:, :-3]) / 3,
        "trend": tf.linalg.matvec(history, steps) / tf.reduce_sum(tf.square(steps)),
        "volatility": tf.math.reduce_std(history, axis=1),
        "time_of_day": tf.stack([tf.sin(angle), tf.cos(angle)], axis=-1),
        "weekday": tf.one_hot((inputs["timestamp"] // DAY + 3) % 7, 7),
        "target": (target - tft.mean(history)) / tf.sqrt(tft.var(history)),
    }
    outputs.update({f"lag_{lag}": history[:, -lag] for lag in (1, 3)})
    return outputs
