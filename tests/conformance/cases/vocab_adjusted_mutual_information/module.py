"""Adjusted mutual information subtracts the score expected by chance; three classes, VarLen tokens."""

import tensorflow_transform as tft


def preprocessing_fn(inputs):
    words = inputs["words"]
    label = inputs["label"]
    tft.vocabulary(
        words,
        labels=label,
        use_adjusted_mutual_info=True,
        min_diff_from_avg=0,
        store_frequency=True,
        vocab_filename="scores",
    )
    return {
        "id": tft.compute_and_apply_vocabulary(
            words, labels=label, use_adjusted_mutual_info=True, top_k=4
        ),
    }
