"""Crosses of ragged and dense columns, as text and hashed."""

import tensorflow as tf


def preprocessing_fn(inputs):
    tags, ids, city = inputs["tags"], inputs["ids"], inputs["city"]
    return {
        "pairs": tf.ragged.cross([tags, ids]),
        "with_dense": tf.ragged.cross([city, tags]),
        "hashed": tf.ragged.cross_hashed([tags, city], num_buckets=1000),
        "unbounded": tf.ragged.cross_hashed([tags, ids]),
        "keyed": tf.ragged.cross_hashed([ids, city], 97, hash_key=7),
    }
