"""The approximate vocabulary's default names, formats and weights, on sparse and integer input."""

import tensorflow as tf
import tensorflow_transform as tft


def preprocessing_fn(inputs):
    word, w, tags, n = inputs["word"], inputs["w"], inputs["tags"], inputs["n"]
    tft.experimental.approximate_vocabulary(word, top_k=20)
    tft.experimental.approximate_vocabulary(word, 20, store_frequency=True, name="counts")
    path = tft.experimental.approximate_vocabulary(
        tags, 20, file_format="tfrecord_gzip", vocab_filename="tags"
    )
    return {
        "tags": tft.apply_vocabulary(tags, path, file_format="tfrecord_gzip"),
        "weighted": tft.experimental.compute_and_apply_approximate_vocabulary(
            word,
            top_k=20,
            weights=w,
            default_value=-5,
            store_frequency=True,
            vocab_filename="weighted",
        ),
        "ragged": tft.experimental.compute_and_apply_approximate_vocabulary(
            tf.RaggedTensor.from_sparse(tags), top_k=20, file_format="tfrecord_gzip", name="ragged"
        ),
        "integers": tft.experimental.compute_and_apply_approximate_vocabulary(
            n, top_k=20, vocab_filename="integers"
        ),
    }
