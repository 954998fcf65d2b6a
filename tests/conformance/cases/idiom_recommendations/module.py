"""Recommendations: a watch history that shares the item vocabulary, recency weights and multi-hot genres."""

import tensorflow as tf
import tensorflow_transform as tft

HISTORY = 3


def preprocessing_fn(inputs):
    outputs = dict(inputs)
    history = outputs.pop("history")[:, -HISTORY:]
    item = outputs.pop("item")
    items = tft.vocabulary(
        tf.concat([item, history.values], axis=0), vocab_filename="items", reserved_tokens=["<pad>"]
    )
    outputs["item_id"] = tft.apply_vocabulary(item, items, num_oov_buckets=1)
    outputs["history_ids"] = tft.apply_vocabulary(history, items, num_oov_buckets=1).to_tensor(
        shape=[None, HISTORY]
    )
    seen = tf.reduce_any(tf.equal(history, tf.expand_dims(item, -1)), axis=1)
    outputs["seen_before"] = tf.cast(seen, tf.int64)

    days = tf.cast(outputs.pop("days_ago")[:, -HISTORY:], tf.float32)
    recency = tf.exp(-days / 30.0)
    outputs["recency"] = (recency / tf.reduce_sum(recency, axis=1, keepdims=True)).to_tensor(
        shape=[None, HISTORY]
    )

    genres = tft.compute_and_apply_vocabulary(
        tf.strings.split(outputs.pop("genres"), "|"), vocab_filename="genres"
    )
    depth = tf.cast(tft.experimental.get_vocabulary_size_by_name("genres"), tf.int32)
    multi_hot = tf.reduce_max(tf.one_hot(genres.to_tensor(-1), depth), axis=1)
    outputs["genres"] = tf.reshape(multi_hot, [-1, depth])

    outputs["user"] = tft.hash_strings(tf.strings.as_string(inputs["user"]), hash_buckets=64)
    outputs["rating"] = tft.scale_to_z_score_per_key(
        inputs["rating"], key=tf.as_string(inputs["user"])
    )
    return outputs
