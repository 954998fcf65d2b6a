"""Hashed crosses, with and without buckets and with a key of one's own; integers are not hashed as text."""

import tensorflow as tf


def preprocessing_fn(inputs):
    tags, ids, city, hours = inputs["tags"], inputs["ids"], inputs["city"], inputs["hours"]
    return {
        "bucketed": tf.sparse.cross_hashed([tags, city], num_buckets=1000),
        "unbounded": tf.sparse.cross_hashed([tags, city]),
        "keyed": tf.sparse.cross_hashed([tags, city], 1000, hash_key=12345),
        "integers": tf.sparse.cross_hashed([ids, hours], num_buckets=97),
        "mixed": tf.sparse.cross_hashed([city, hours, tags], num_buckets=2**40),
    }
