"""A user's vocabulary as gzipped records, whose tokens may be empty or span lines."""

import os

import tensorflow_transform as tft

HERE = os.path.dirname(__file__)


def preprocessing_fn(inputs):
    word = inputs["word"]
    path = os.path.join(HERE, "tokens.tfrecord.gz")
    return {
        "id": tft.apply_vocabulary(word, path, file_format="tfrecord_gzip", num_oov_buckets=2),
    }
