"""Coverage in the analyzer itself, with weights, counts, shuffling and integer tokens."""

import tensorflow_transform as tft


def preprocessing_fn(inputs):
    word, w, n = inputs["word"], inputs["w"], inputs["n"]
    tft.vocabulary(
        word,
        top_k=1,
        coverage_top_k=2,
        coverage_frequency_threshold=1.5,
        key_fn=lambda token: token[:1],
        weights=w,
        store_frequency=True,
        vocab_filename="weighted",
    )
    tft.vocabulary(
        word,
        frequency_threshold=3,
        coverage_top_k=1,
        key_fn=len,
        fingerprint_shuffle=True,
        vocab_filename="shuffled",
    )
    path = tft.vocabulary(n, top_k=1, coverage_top_k=1, key_fn=len, vocab_filename="digits")
    return {
        "n": tft.apply_vocabulary(n, path),
    }
