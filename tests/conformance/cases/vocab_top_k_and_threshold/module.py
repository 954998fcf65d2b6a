"""top_k cuts through a tie in vocabulary order, and frequency_threshold keeps counts equal to it."""

import tensorflow_transform as tft


def preprocessing_fn(inputs):
    word = inputs["word"]
    return {
        "top": tft.compute_and_apply_vocabulary(word, top_k=3, vocab_filename="top"),
        "frequent": tft.compute_and_apply_vocabulary(
            word, frequency_threshold=2, vocab_filename="frequent"
        ),
        "both": tft.compute_and_apply_vocabulary(
            word, top_k=50, frequency_threshold=3, vocab_filename="both"
        ),
    }
