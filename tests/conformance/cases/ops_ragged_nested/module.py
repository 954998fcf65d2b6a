"""Documents of sentences of words: inner lengths, slices, reductions and flattening."""

import tensorflow as tf


def preprocessing_fn(inputs):
    text = inputs["text"]
    words = tf.strings.split(tf.strings.split(text, "."))
    sizes = tf.cast(tf.strings.length(words), tf.int64)
    assert words.ragged_rank == 2 and words.shape.rank == 3
    return {
        "words": words,
        "sentence_lengths": words.row_lengths(axis=2),
        "flat": words.merge_dims(1, -1),
        "first_words": words[:, :, :1],
        "first_sentence": words[:, :1],
        "letters": tf.reduce_sum(sizes, axis=2),
        "by_position": tf.reduce_max(sizes, axis=1),
        "total": tf.reduce_sum(sizes, axis=[1, 2]),
        "sentences": tf.strings.reduce_join(words, axis=-1, separator="_"),
        "padded": words.to_tensor("", shape=[None, 2, 3]),
        "by_splits": tf.RaggedTensor.from_nested_row_splits(
            sizes.flat_values, words.nested_row_splits
        ),
        "by_lengths": tf.RaggedTensor.from_nested_row_lengths(
            sizes.flat_values, words.nested_row_lengths()
        ),
    }
