"""A household survey: copied inputs, an optional number, one-hot depth taken from a vocabulary, a label table."""

import tensorflow as tf
import tensorflow_transform as tft

EXTRA_BUCKETS = 1
ANSWERS = ["no", "yes"]


def preprocessing_fn(inputs):
    features = inputs.copy()
    for key in ("age", "weekly_hours"):
        features[key] = tft.scale_to_0_1(inputs[key])
    features["school_years"] = tft.scale_to_0_1(inputs["school_years"]).to_tensor(
        0.0, shape=[None, 1]
    )

    for key in ("sector", "region"):
        ids = tft.compute_and_apply_vocabulary(
            tf.strings.strip(inputs[key]), num_oov_buckets=EXTRA_BUCKETS, vocab_filename=key
        )
        width = tft.experimental.get_vocabulary_size_by_name(key) + EXTRA_BUCKETS
        hot = tf.one_hot(ids, depth=tf.cast(width, tf.int32), on_value=1.0, off_value=0.0)
        features[key] = tf.reshape(hot, [-1, width])

    with tf.init_scope():
        positions = tf.cast(tf.range(len(ANSWERS)), tf.int64)
        answers = tf.lookup.StaticHashTable(
            tf.lookup.KeyValueTensorInitializer(ANSWERS, positions), default_value=-1
        )
    answer = tf.strings.strip(tf.strings.regex_replace(inputs["owner"], r"\.$", ""))
    features["owner"] = tf.one_hot(answers.lookup(answer), len(ANSWERS))
    return features
