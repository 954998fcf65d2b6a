"""Dense rows made ragged by lengths, by trailing padding and by a mask."""

import tensorflow as tf


def preprocessing_fn(inputs):
    v, w, length = inputs["v"], inputs["w"], inputs["length"]
    return {
        "whole": tf.RaggedTensor.from_tensor(v).to_sparse(),
        "cut": tf.RaggedTensor.from_tensor(v, lengths=length),
        "unpadded": tf.RaggedTensor.from_tensor(v, padding=0),
        "words": tf.RaggedTensor.from_tensor(w, padding=""),
        "masked": tf.ragged.boolean_mask(v, v != 0),
        "counted": tf.ragged.range(length),
        "stepped": tf.ragged.range(length, 6, 2),
        "falling": tf.ragged.range(starts=length, limits=0, deltas=-1),
    }
