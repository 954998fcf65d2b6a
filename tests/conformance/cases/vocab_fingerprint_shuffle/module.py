"""fingerprint_shuffle orders the kept tokens by their SHA-1, after top_k has chosen them."""

import tensorflow_transform as tft


def preprocessing_fn(inputs):
    word = inputs["word"]
    n = inputs["n"]
    tft.vocabulary(word, fingerprint_shuffle=True, store_frequency=True, vocab_filename="all")
    return {
        "top": tft.compute_and_apply_vocabulary(
            word, top_k=4, fingerprint_shuffle=True, vocab_filename="top"
        ),
        "n": tft.compute_and_apply_vocabulary(
            n, fingerprint_shuffle=True, vocab_filename="numbers"
        ),
    }
