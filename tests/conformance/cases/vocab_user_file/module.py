"""Vocabulary files supplied by the user, applied to dense, sparse and ragged tokens and to integers."""

import os

import tensorflow as tf
import tensorflow_transform as tft

HERE = os.path.dirname(__file__)


def preprocessing_fn(inputs):
    word, tags, code = inputs["word"], inputs["tags"], inputs["code"]
    animals = os.path.join(HERE, "animals.txt")
    return {
        "plain": tft.apply_vocabulary(word, animals),
        "by_tensor": tft.apply_vocabulary(
            word, deferred_vocab_filename_tensor=tf.constant(animals), default_value=9, name="known"
        ),
        "sparse": tft.apply_vocabulary(tags, animals, num_oov_buckets=3),
        "ragged": tft.apply_vocabulary(tf.strings.split(word, "a"), animals, num_oov_buckets=1),
        "integers": tft.apply_vocabulary(code, os.path.join(HERE, "codes.txt"), num_oov_buckets=10),
    }
