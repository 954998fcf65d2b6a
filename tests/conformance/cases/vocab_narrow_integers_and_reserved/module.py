"""Integer vocabularies from int32 and as gzipped records, and reserved tokens beside shuffling."""

import tensorflow as tf
import tensorflow_transform as tft


def preprocessing_fn(inputs):
    n, word = inputs["n"], inputs["word"]
    tft.vocabulary(tf.cast(n, tf.int32), vocab_filename="narrow")
    return {
        "gzipped": tft.compute_and_apply_vocabulary(
            n, file_format="tfrecord_gzip", num_oov_buckets=4, vocab_filename="numbers"
        ),
        "shuffled": tft.compute_and_apply_vocabulary(
            word,
            reserved_tokens=["<pad>", "dog"],
            fingerprint_shuffle=True,
            file_format="tfrecord_gzip",
            vocab_filename="shuffled",
        ),
    }
