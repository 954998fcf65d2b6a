"""A vocabulary with nothing in it holds one placeholder token, which takes id 0."""

import tensorflow_transform as tft


def preprocessing_fn(inputs):
    tags = inputs["tags"]
    word = inputs["word"]
    n = inputs["n"]
    return {
        "absent": tft.compute_and_apply_vocabulary(tags, vocab_filename="absent"),
        "pruned": tft.compute_and_apply_vocabulary(
            word, frequency_threshold=9, num_oov_buckets=3, vocab_filename="pruned"
        ),
        "numbers": tft.compute_and_apply_vocabulary(
            n, frequency_threshold=9, vocab_filename="numbers"
        ),
    }
