"""An unknown token gets the vocabulary size plus its fingerprint modulo the bucket count."""

import tensorflow_transform as tft


def preprocessing_fn(inputs):
    word = inputs["word"]
    return {
        "one": tft.compute_and_apply_vocabulary(word, num_oov_buckets=1),
        "many": tft.compute_and_apply_vocabulary(
            word, top_k=2, num_oov_buckets=1000, default_value=-9
        ),
    }
