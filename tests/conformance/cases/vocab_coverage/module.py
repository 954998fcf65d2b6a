"""Coverage adds each key's best tokens to the ones chosen overall, and the union is sorted as usual."""

import tensorflow_transform as tft


def language(token):
    return token.split(b":")[0]


def preprocessing_fn(inputs):
    word = inputs["word"]
    return {
        "best": tft.compute_and_apply_vocabulary(
            word, top_k=2, coverage_top_k=1, key_fn=language, vocab_filename="best"
        ),
        "common": tft.compute_and_apply_vocabulary(
            word,
            frequency_threshold=5,
            coverage_frequency_threshold=2,
            key_fn=language,
            vocab_filename="common",
        ),
    }
