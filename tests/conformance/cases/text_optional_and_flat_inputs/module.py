"""Text functions of optional scalars, flat values and padded lists, with a fitted vocabulary size."""

import tensorflow as tf
import tensorflow_transform as tft


def preprocessing_fn(inputs):
    tag, words = inputs["tag"], inputs["words"]
    tag_ids = tft.compute_and_apply_vocabulary(tag, vocab_filename="tags")
    ids = tft.compute_and_apply_vocabulary(words, vocab_filename="words")
    size = tft.experimental.get_vocabulary_size_by_name("words")
    tag_terms, tag_weights = tft.tfidf(tag_ids, 3)
    letters = tf.strings.unicode_split(words.values, "UTF-8")
    return {
        "tag_terms": tag_terms,
        "tag_weights": tag_weights,
        "tag_idf": tft.experimental.idf(tag_ids, 3),
        "tag_documents": tft.experimental.document_frequency(tag_ids, 3),
        "tag_count": tft.word_count(tag),
        "tag_bag": tft.bag_of_words(tag, (1, 2), " "),
        "tag_distinct": tft.deduplicate_tensor_per_row(tag),
        "tag_hashed": tft.hash_strings(tag, 100, key=[-1, 2]),
        "tag_crossed": tf.sparse.cross([tag, words]),
        "tag_parts": tag.with_values(tf.strings.split(tag.values, "-").row_lengths()),
        "tag_cleaned": tag.with_values(tf.strings.unicode_transcode(tag.values, "UTF-8", "UTF-8")),
        "word_documents": tft.experimental.document_frequency(ids, size),
        "spelled": words.with_values(tf.strings.reduce_join(letters, axis=-1, separator=".")),
        "run_together": tf.strings.reduce_join(tf.sparse.to_dense(words), axis=1),
    }
