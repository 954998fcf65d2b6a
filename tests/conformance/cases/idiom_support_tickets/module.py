"""Ticket text cleaned step by step, stop words dropped, then word ids, hashed trigrams and simple counts."""

import tensorflow as tf
import tensorflow_transform as tft

STOP_WORDS = ["the", "a", "is", "my", "to"]
CLEANING = [
    (r"<[^>]+>", " "),
    (r"https?://\S+", " url "),
    (r"n't\b", " not"),
    (r"\d+", "0"),
    (r"[^\pL0 ]", " "),
]


def preprocessing_fn(inputs):
    raw = tf.strings.join([tf.squeeze(inputs["subject"], -1), tf.squeeze(inputs["body"], -1)], " ")
    text = tf.strings.lower(raw, encoding="utf-8")
    for pattern, rewrite in CLEANING:
        text = tf.strings.regex_replace(input=text, pattern=pattern, rewrite=rewrite)
    words = tf.strings.split(input=tf.strings.strip(text))
    with tf.init_scope():
        stop = tf.lookup.StaticHashTable(
            tf.lookup.KeyValueTensorInitializer(STOP_WORDS, tf.ones(len(STOP_WORDS), tf.int32)), 0
        )
    words = tf.ragged.boolean_mask(
        words, tf.equal(tf.ragged.map_flat_values(stop.lookup, words), 0)
    )
    ids = tft.compute_and_apply_vocabulary(
        words, top_k=8, reserved_tokens=["[PAD]", "[UNK]"], default_value=1, vocab_filename="words"
    )
    trigrams = tf.strings.ngrams(
        tf.strings.unicode_split(words[:, :2], "UTF-8"),
        3,
        separator="",
        pad_values="#",
        padding_width=1,
    )
    capitals = tf.strings.length(tf.strings.regex_replace(raw, "[^A-Z]", ""))
    return {
        "input_ids": ids.to_tensor(shape=[None, 6]),
        "input_mask": tf.ones_like(ids).to_tensor(shape=[None, 6]),
        "trigrams": tf.strings.to_hash_bucket_fast(trigrams.merge_dims(1, 2), 512).to_sparse(),
        "length": tft.bucketize(words.row_lengths(), 3),
        "shouting": tf.cast(capitals / tf.strings.length(raw, unit="UTF8_CHAR"), tf.float32),
    }
