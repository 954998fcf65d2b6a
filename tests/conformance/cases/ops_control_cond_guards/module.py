"""A branch that would fail is not taken: parsing, dividing and indexing behind tf.cond."""

import tensorflow as tf


def parse(text):
    is_number = tf.strings.regex_full_match(text, r"-?\d+(\.\d+)?")
    return tf.cond(is_number, true_fn=lambda: tf.strings.to_number(text), false_fn=lambda: -1.0)


def second_word(text):
    words = tf.strings.split(text)
    return tf.cond(tf.size(words) > 1, lambda: words[1], lambda: tf.constant("none"))


def preprocessing_fn(inputs):
    s, n = inputs["s"], inputs["n"]
    return {
        "number": tf.map_fn(parse, s, fn_output_signature=tf.float32),
        "quotient": tf.map_fn(lambda d: tf.cond(d == 0, lambda: d, lambda: 100 // d), n),
        "second": tf.map_fn(second_word, s),
    }
