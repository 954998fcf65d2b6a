"""Request logs: URL parts, a user agent classified by patterns, status classes and a response time against the usual."""

import tensorflow as tf
import tensorflow_transform as tft

AGENTS = ["bot|spider", "iphone|android", "mozilla"]


def preprocessing_fn(inputs):
    url, agent = inputs["url"], tf.strings.lower(inputs["agent"])
    path = tf.strings.regex_replace(url, r"^\w+://[^/]*/?|[?#].*$", "")
    kinds = [tf.strings.regex_full_match(agent, f".*(?:{pattern}).*") for pattern in AGENTS]
    kinds = tf.cast(tf.stack([*kinds, tf.ones_like(kinds[0])], axis=-1), tf.float32)
    millis = tf.sparse.to_dense(
        tf.sparse.reset_shape(inputs["millis"], [tf.shape(url, tf.int64)[0], 1]), -1.0
    )
    millis = tf.reshape(millis, [-1])
    return {
        "secure": tf.cast(tf.strings.substr(url, 0, 6) == "https:", tf.int64),
        "depth": tf.cast(tf.strings.length(tf.strings.regex_replace(path, "[^/]", "")), tf.int64),
        "route": tft.compute_and_apply_vocabulary(
            tf.strings.regex_replace(path, "[0-9]+", ":id"), vocab_filename="routes"
        ),
        "agent": tf.math.argmax(kinds, axis=-1),
        "status": tf.one_hot(inputs["status"] // 100 - 2, 4, dtype=tf.int64),
        "slowness": tf.where(millis < 0, tf.ones_like(millis), millis / tft.mean(inputs["millis"])),
    }
