"""A label adds nothing to a token's weighted score when its count is near chance; the default margin is 2."""

import tensorflow_transform as tft


def preprocessing_fn(inputs):
    word = inputs["word"]
    label = inputs["label"]
    w = inputs["w"]
    tft.vocabulary(word, labels=label, weights=w, store_frequency=True, vocab_filename="automatic")
    tft.vocabulary(
        word,
        labels=label,
        weights=w,
        min_diff_from_avg=1,
        store_frequency=True,
        vocab_filename="one",
    )
    return {
        "id": tft.compute_and_apply_vocabulary(word, labels=label, weights=w, min_diff_from_avg=2),
    }
