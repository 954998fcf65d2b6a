"""Great-circle and straight-line distances between two coordinates, then scaled and banded."""

import math

import tensorflow as tf
import tensorflow_transform as tft

EARTH_KM = 6371.0


def _radians(degrees):
    return degrees * math.pi / 180


def _great_circle(lat1, lon1, lat2, lon2):
    lat1, lon1, lat2, lon2 = map(_radians, (lat1, lon1, lat2, lon2))
    h = tf.sin((lat2 - lat1) / 2) ** 2 + tf.cos(lat1) * tf.cos(lat2) * tf.square(
        tf.sin((lon2 - lon1) / 2)
    )
    return 2 * EARTH_KM * tf.atan2(tf.sqrt(h), tf.sqrt(1 - h))


def preprocessing_fn(inputs):
    km = _great_circle(*(inputs[key] for key in ("from_lat", "from_lon", "to_lat", "to_lon")))
    north = inputs["to_lat"] - inputs["from_lat"]
    east = inputs["to_lon"] - inputs["from_lon"]
    return {
        "km": km,
        "km_scaled": tft.scale_to_z_score(tf.math.log1p(km)),
        "band": tft.apply_buckets(km, [[100.0, 1500.0, 5000.0]]),
        "degrees": tf.sqrt(north * north + east * east),
    }
