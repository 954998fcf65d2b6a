"""Weights and labels for dense matrices and for sparse and ragged tokens."""

import tensorflow as tf
import tensorflow_transform as tft


def preprocessing_fn(inputs):
    pair = inputs["pair"]
    pair_weights = inputs["pair_weights"]
    tags = inputs["tags"]
    scores = inputs["scores"]
    label = inputs["label"]
    ragged = tf.RaggedTensor.from_sparse(tags)
    tft.vocabulary(pair, weights=pair_weights, store_frequency=True, vocab_filename="matrix")
    tft.vocabulary(tags, weights=scores.values, store_frequency=True, vocab_filename="sparse")
    tft.vocabulary(
        ragged, labels=label, min_diff_from_avg=0, store_frequency=True, vocab_filename="ragged"
    )
    return {
        "matrix": tft.compute_and_apply_vocabulary(pair, weights=pair_weights, top_k=2),
        "sparse": tft.compute_and_apply_vocabulary(
            tags, weights=scores.values, frequency_threshold=2
        ),
    }
