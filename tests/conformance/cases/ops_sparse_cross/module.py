"""Crosses of sparse and dense columns of strings and integers; an empty list gives an empty cross."""

import tensorflow as tf


def preprocessing_fn(inputs):
    tags, ids, city, hours = inputs["tags"], inputs["ids"], inputs["city"], inputs["hours"]
    return {
        "pairs": tf.sparse.cross([tags, ids]),
        "separated": tf.sparse.cross([tags, city, tags], separator="|"),
        "dense": tf.sparse.cross([city, hours]),
        "single": tf.sparse.cross([ids]),
    }
