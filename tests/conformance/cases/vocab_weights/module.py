"""With weights, the order, the threshold and the stored frequency all use summed weight."""

import tensorflow_transform as tft


def preprocessing_fn(inputs):
    word = inputs["word"]
    w = inputs["w"]
    n = inputs["n"]
    tft.vocabulary(word, weights=w, store_frequency=True, vocab_filename="sums")
    return {
        "heavy": tft.compute_and_apply_vocabulary(
            word, weights=w, frequency_threshold=2.5, vocab_filename="heavy"
        ),
        "whole": tft.compute_and_apply_vocabulary(word, weights=n, top_k=3, vocab_filename="whole"),
    }
