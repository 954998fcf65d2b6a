"""House prices: settings from a JSON file, robust scaling by quartiles, a location grid and whitened sizes."""

import json
from pathlib import Path

import numpy as np
import tensorflow as tf
import tensorflow_transform as tft

CONFIG = json.loads(Path(__file__).with_name("settings.json").read_text())


def preprocessing_fn(inputs):
    features = {
        key: tf.cast(value, tf.float32) for key, value in inputs.items() if value.dtype != tf.string
    }
    outputs = {}
    for key in CONFIG["robust"]:
        low, median, high = tf.unstack(
            tf.reshape(tft.quantiles(features[key], 4, epsilon=0.01), [3])
        )
        outputs[key] = (features[key] - median) / tf.maximum(high - low, 1e-6)

    side = CONFIG["grid"]
    cells = [
        tft.apply_buckets(
            tft.scale_to_0_1(features[key]), [np.linspace(0, 1, side + 1)[1:-1].tolist()]
        )
        for key in ("latitude", "longitude")
    ]
    outputs["cell"] = tf.one_hot(cells[0] * side + cells[1], side**2, dtype=tf.int64)

    sizes = tf.stack([features["area"], features["rooms"]], axis=-1)
    centered = sizes - tft.mean(sizes, reduce_instance_dims=False)
    outputs["sizes"] = centered * tf.math.rsqrt(
        tf.linalg.diag_part(tft.covariance(sizes, tf.float32))
    )

    conditions = tf.constant(CONFIG["conditions"])
    matches = tf.equal(tf.expand_dims(inputs["condition"], 1), conditions)
    outputs["condition"] = tf.where(
        tf.reduce_any(matches, 1), tf.argmax(tf.cast(matches, tf.int32), 1), -1
    )
    outputs["price"] = tf.math.log(features["price"]) - tf.math.log(tft.max(features["price"]))
    return outputs
