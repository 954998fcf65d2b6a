"""N-grams of ragged and dense tokens: several widths, padding, and rows too short for one."""

import tensorflow as tf


def preprocessing_fn(inputs):
    text, w = inputs["text"], inputs["w"]
    words = tf.strings.split(text)
    return {
        "bigrams": tf.strings.ngrams(words, 2),
        "several": tf.strings.ngrams(words, [1, 3], separator="_"),
        "padded": tf.strings.ngrams(tf.strings.split(text + " ."), 3, pad_values=("<s>", "</s>")),
        "padded_once": tf.strings.ngrams(words, ngram_width=3, pad_values="#", padding_width=1),
        "short_kept": tf.strings.ngrams(words, 3, preserve_short_sequences=True),
        "characters": tf.strings.ngrams(tf.strings.unicode_split(text, "UTF-8"), 3, separator=""),
        "dense": tf.ensure_shape(tf.strings.ngrams(w, 2, "+"), [None, 2]),
    }
