"""Tables read from a file of one token a line, in both directions and cut short."""

import os

import tensorflow as tf

HERE = os.path.dirname(__file__)


def preprocessing_fn(inputs):
    colour, n = inputs["colour"], inputs["n"]
    path = os.path.join(HERE, "colours.txt")
    line, number = tf.lookup.TextFileIndex.WHOLE_LINE, tf.lookup.TextFileIndex.LINE_NUMBER
    with tf.init_scope():
        ids = tf.lookup.StaticHashTable(
            tf.lookup.TextFileInitializer(path, tf.string, line, tf.int64, number), -1
        )
        names = tf.lookup.StaticHashTable(
            tf.lookup.TextFileInitializer(path, tf.int64, number, tf.string, line), "?"
        )
        first_two = tf.lookup.StaticHashTable(
            tf.lookup.TextFileInitializer(path, tf.string, line, tf.int64, number, vocab_size=2), -1
        )
        shifted = tf.lookup.StaticHashTable(
            tf.lookup.TextFileInitializer(
                path, tf.string, line, tf.int64, number, value_index_offset=2
            ),
            0,
        )
        hashed = tf.lookup.StaticVocabularyTable(
            tf.lookup.TextFileInitializer(path, tf.string, line, tf.int64, number), 3
        )
    return {
        "id": ids.lookup(colour),
        "name": names.lookup(n),
        "first_two": first_two.lookup(colour),
        "shifted": shifted.lookup(colour),
        "hashed": hashed.lookup(colour),
    }
