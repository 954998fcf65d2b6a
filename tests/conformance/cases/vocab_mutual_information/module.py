"""With labels, tokens are ranked and thresholded by mutual information with the label."""

import tensorflow_transform as tft


def preprocessing_fn(inputs):
    word = inputs["word"]
    label = inputs["label"]
    tft.vocabulary(
        word, labels=label, min_diff_from_avg=0, store_frequency=True, vocab_filename="scores"
    )
    return {
        "top": tft.compute_and_apply_vocabulary(word, labels=label, top_k=3, vocab_filename="top"),
        "informative": tft.compute_and_apply_vocabulary(
            word, labels=label, frequency_threshold=2, vocab_filename="kept"
        ),
    }
