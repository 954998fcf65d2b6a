"""TF-IDF sized by the fitted vocabulary, over bigrams."""

import tensorflow_transform as tft


def preprocessing_fn(inputs):
    words = inputs["words"]
    grams = tft.ngrams(words, (1, 2), " ")
    ids = tft.compute_and_apply_vocabulary(
        grams, top_k=6, num_oov_buckets=1, vocab_filename="grams"
    )
    size = tft.experimental.get_vocabulary_size_by_name(vocab_filename="grams") + 1
    terms, weights = tft.tfidf(ids, size)
    return {
        "terms": terms,
        "weights": weights,
        "idf": tft.experimental.idf(
            ids, tft.get_num_buckets_for_transformed_feature(transformed_feature=ids)
        ),
    }
