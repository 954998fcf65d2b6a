"""A lookup_fn that reads a column of the user's file, and one that reads a fitted file's counts."""

import os

import tensorflow as tf
import tensorflow_transform as tft

HERE = os.path.dirname(__file__)


def group_of(tokens, path):
    lines = tf.lookup.TextFileInitializer(path, tf.string, 0, tf.int64, 1, delimiter=",")
    table = tf.lookup.StaticHashTable(lines, -1)
    return table.lookup(tokens), table.size()


def count_of(tokens, path):
    lines = tf.lookup.TextFileInitializer(path, tf.string, 1, tf.int64, 0, delimiter=" ")
    table = tf.lookup.StaticHashTable(lines, 0)
    return table.lookup(tokens), table.size()


def preprocessing_fn(inputs):
    word = inputs["word"]
    counted = tft.vocabulary(word, store_frequency=True, vocab_filename="counted")
    return {
        "group": tft.apply_vocabulary(
            word, tf.constant(os.path.join(HERE, "groups.csv")), lookup_fn=group_of
        ),
        "count": tft.apply_vocabulary(word, counted, lookup_fn=count_of),
    }
