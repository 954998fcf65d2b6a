"""The text mappers with names and keyword arguments."""

import tensorflow as tf
import tensorflow_transform as tft


def per_row(value, inputs):
    return tf.gather(tf.expand_dims(value, 0), tf.zeros_like(inputs["row"]))


def preprocessing_fn(inputs):
    words = inputs["words"]
    ids = tft.compute_and_apply_vocabulary(words)
    terms, weights = tft.tfidf(x=ids, vocab_size=5, smooth=True, name="weights")
    return {
        "terms": terms,
        "weights": weights,
        "frequency": tft.experimental.document_frequency(x=ids, vocab_size=5, name="frequency"),
        "idf": tft.experimental.idf(ids, 5, False, False, "idf"),
        "ngrams": tft.ngrams(tokens=words, ngram_range=(1, 2), separator="", name="ngrams"),
        "bag": tft.bag_of_words(tokens=words, ngram_range=(2, 3), separator=" ", name="bag"),
        "count": tft.word_count(tokens=words, name="count"),
        "distinct": tft.deduplicate_tensor_per_row(input_tensor=words, name="distinct"),
        "hashed": tft.hash_strings(strings=words, hash_buckets=11, key=None, name="hashed"),
        "position": words.with_values(
            tft.segment_indices(segment_ids=words.indices[:, 0], name="position")
        ),
    }
