"""One vocabulary over several columns, gathered by concatenating along the batch axis."""

import tensorflow as tf
import tensorflow_transform as tft


def preprocessing_fn(inputs):
    everywhere = tf.concat(
        [inputs["origin"], inputs["destination"], inputs["stops"].values], axis=0
    )
    airports = tft.vocabulary(everywhere, vocab_filename="airports")
    return {key: tft.apply_vocabulary(column, airports) for key, column in inputs.items()}
