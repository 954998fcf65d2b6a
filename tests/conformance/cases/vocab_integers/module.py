"""Integer tokens tie by their decimal text, and an unknown one is hashed as that text."""

import tensorflow_transform as tft


def preprocessing_fn(inputs):
    n = inputs["n"]
    return {
        "plain": tft.compute_and_apply_vocabulary(n, vocab_filename="plain"),
        "hashed": tft.compute_and_apply_vocabulary(
            n, top_k=3, num_oov_buckets=100, vocab_filename="hashed"
        ),
    }
