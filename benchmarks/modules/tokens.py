"""The commonest tokens of a column in which nearly all are distinct."""

import tensorflow_transform as tft


def preprocessing_fn(inputs):
    ids = tft.compute_and_apply_vocabulary(
        inputs["token"], top_k=100_000, vocab_filename="tokens", store_frequency=True
    )
    return {"token": ids}
