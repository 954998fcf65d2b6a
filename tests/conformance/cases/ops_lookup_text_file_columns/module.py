"""Tables whose keys and values are columns of delimited files."""

import os

import tensorflow as tf

HERE = os.path.dirname(__file__)


def table(name, key_dtype, key_index, value_dtype, value_index, default, **options):
    with tf.init_scope():
        lines = tf.lookup.TextFileInitializer(
            os.path.join(HERE, name), key_dtype, key_index, value_dtype, value_index, **options
        )
        return tf.lookup.StaticHashTable(lines, default)


def preprocessing_fn(inputs):
    code, prefix = inputs["code"], inputs["prefix"]
    countries = table("countries.csv", tf.string, 0, tf.string, 1, "elsewhere", delimiter=",")
    rates = table("countries.csv", tf.string, 0, tf.float32, 2, 1.0, delimiter=",")
    codes = table("codes.tsv", tf.int64, 1, tf.string, 0, "")
    return {
        "country": countries.lookup(code),
        "rate": rates.lookup(code),
        "dialled": codes.lookup(prefix),
    }
