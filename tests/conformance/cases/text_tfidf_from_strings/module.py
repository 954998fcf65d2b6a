"""Split, vocabulary and tfidf in a chain, with unknown words in an OOV bucket."""

import tensorflow as tf
import tensorflow_transform as tft


def preprocessing_fn(inputs):
    line = inputs["line"]
    words = tf.compat.v1.string_split(line)
    terms = tft.compute_and_apply_vocabulary(
        words, top_k=5, num_oov_buckets=1, vocab_filename="words"
    )
    ids, weights = tft.tfidf(terms, 6)
    return {
        "ids": ids,
        "weights": weights,
    }
