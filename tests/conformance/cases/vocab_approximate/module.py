"""approximate_vocabulary is exact while top_k has room for every distinct token."""

import tensorflow_transform as tft


def preprocessing_fn(inputs):
    word = inputs["word"]
    w = inputs["w"]
    path = tft.experimental.approximate_vocabulary(word, 10, vocab_filename="plain")
    tft.experimental.approximate_vocabulary(
        word, 10, weights=w, store_frequency=True, vocab_filename="weighted"
    )
    return {
        "plain": tft.apply_vocabulary(word, path),
        "reserved": tft.experimental.compute_and_apply_approximate_vocabulary(
            word, top_k=8, num_oov_buckets=3, reserved_tokens=["<pad>"], vocab_filename="reserved"
        ),
    }
