"""Every numeric analyzer takes a name, which changes no value, and its arguments by keyword or position."""

import tensorflow as tf
import tensorflow_transform as tft


def per_row(value, inputs):
    return tf.gather(tf.expand_dims(value, 0), tf.zeros_like(inputs["row"]))


def preprocessing_fn(inputs):
    x, key = inputs["x"], inputs["key"]
    counts, _ = tft.histogram(x, [-5.0, 0.0, 10.0, 30.0], False, "bars")
    _, totals = tft.count_per_key(key=key, name="totals")
    return {
        "min": per_row(tft.min(x=x, name="least"), inputs),
        "max": per_row(tft.max(x, True, "most"), inputs),
        "sum": per_row(tft.sum(x, name="total"), inputs),
        "size": per_row(tft.size(x, name="count"), inputs),
        "mean": per_row(tft.mean(x, True, "centre", tf.float32), inputs),
        "var": per_row(tft.var(x, name="centre"), inputs),
        "quantiles": per_row(tft.quantiles(x, 3, 0.01, None, True, "thirds"), inputs),
        "bars": per_row(tf.reshape(counts, [3]), inputs),
        "totals": per_row(tf.reshape(totals, [3]), inputs),
        "covariance": per_row(
            tft.covariance(tf.stack([x, x * x], 1), dtype=tf.float32, name="spread"), inputs
        ),
    }
