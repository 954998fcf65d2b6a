"""With sparse labels a row counts once for its token and once under each of its labels."""

import tensorflow_transform as tft


def preprocessing_fn(inputs):
    word = inputs["word"]
    labels = inputs["labels"]
    tft.vocabulary(
        word, labels=labels, min_diff_from_avg=0, store_frequency=True, vocab_filename="scores"
    )
    return {
        "id": tft.compute_and_apply_vocabulary(word, labels=labels, top_k=2),
    }
