"""A stateful Python function with two results, one over strings, and one fed by an analyzer."""

import numpy as np
import tensorflow as tf
import tensorflow_transform as tft


def bounds(rows):
    return rows.min(axis=1), rows.max(axis=1)


def backwards(words):
    return np.array([word[::-1] for word in words], dtype=object)


def preprocessing_fn(inputs):
    v, word = inputs["v"], inputs["word"]
    low, high = tft.apply_pyfunc(bounds, [tf.float32, tf.float32], True, None, v)
    turned = tft.apply_pyfunc(backwards, tf.string, False, "backwards", word)
    above = tft.apply_pyfunc(np.subtract, tf.float32, False, None, v, tft.mean(v))
    for result in (low, high, turned):
        result.set_shape([None])
    above.set_shape([None, 2])
    return {
        "low": low,
        "high": high,
        "turned": turned,
        "id": tft.compute_and_apply_vocabulary(turned),
        "above": above,
    }
