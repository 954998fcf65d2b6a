"""Hashing, counting and densifying ragged tokens, matrices and two-index sparse features."""

import tensorflow as tf
import tensorflow_transform as tft


def per_row(value, inputs):
    return tf.gather(tf.expand_dims(value, 0), tf.zeros_like(inputs["row"]))


def preprocessing_fn(inputs):
    words, pair, grid = inputs["words"], inputs["pair"], inputs["grid"]
    ragged = tf.RaggedTensor.from_sparse(words)
    return {
        "ragged_hash": tft.hash_strings(ragged, 100),
        "ragged_keyed": tft.hash_strings(ragged, 100, key=[3, 4]),
        "matrix_hash": tft.hash_strings(pair, 100),
        "grid_hash": tft.hash_strings(grid, 100),
        "grid_count": tft.word_count(grid),
        "pair_distinct": tft.deduplicate_tensor_per_row(pair),
        "grid_dense": tft.sparse_tensor_to_dense_with_shape(
            x=grid, shape=[None, 2, 3], default_value="."
        ),
    }
