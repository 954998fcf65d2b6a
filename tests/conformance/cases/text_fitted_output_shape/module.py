"""A sparse output annotated with a shape that an analyzer gives."""

import tensorflow as tf
import tensorflow_transform as tft


def preprocessing_fn(inputs):
    words = inputs["words"]
    ids = tft.compute_and_apply_vocabulary(words, vocab_filename="words")
    size = tft.experimental.get_vocabulary_size_by_name("words")
    terms, weights = tft.tfidf(ids, 5)
    indices = tf.stack([terms.indices[:, 0], terms.values], axis=1)
    vector = tf.SparseTensor(indices, weights.values, [terms.dense_shape[0], size])
    tft.experimental.annotate_sparse_output_shape(tensor=vector, shape=size)
    tft.experimental.annotate_true_sparse_output(tensor=vector)
    return {
        "vector": vector,
    }
