"""apply_vocabulary hands the file to a lookup_fn and declares the id range from the size it returns."""

import tensorflow as tf
import tensorflow_transform as tft


def look_up(tokens, path):
    lines = tf.lookup.TextFileInitializer(
        path,
        tf.string,
        tf.lookup.TextFileIndex.WHOLE_LINE,
        tf.int64,
        tf.lookup.TextFileIndex.LINE_NUMBER,
    )
    table = tf.lookup.StaticHashTable(lines, default_value=-1)
    return table.lookup(tokens), table.size()


def preprocessing_fn(inputs):
    word = inputs["word"]
    path = tft.vocabulary(word, vocab_filename="words")
    return {
        "id": tft.apply_vocabulary(word, path, lookup_fn=look_up),
    }
