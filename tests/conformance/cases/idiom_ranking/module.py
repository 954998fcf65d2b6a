"""Search ranking: per-document lists padded to a fixed size, query overlap, position discounts and a mask."""

import tensorflow as tf
import tensorflow_transform as tft

LIST_SIZE = 3


def pad(documents, value):
    return documents.to_tensor(default_value=value, shape=(None, LIST_SIZE))


def preprocessing_fn(inputs):
    query = tf.strings.split(tf.strings.lower(inputs["query"]))
    titles = tf.strings.lower(inputs["titles"])
    vocabulary = tft.vocabulary(
        tf.concat([query.flat_values, tf.strings.split(titles).flat_values], 0),
        vocab_filename="terms",
    )
    first_word = query.to_tensor(shape=[None, 1])
    title_words = tf.strings.split(titles).to_tensor("<pad>", shape=[None, LIST_SIZE, 3])
    relevance = pad(inputs["relevance"], -1)
    mask = tf.sequence_mask(titles.row_lengths(), LIST_SIZE)
    gain = tf.where(mask, tf.pow(2.0, tf.cast(relevance, tf.float32)) - 1, 0.0)
    discount = tf.math.log(2.0) / tf.math.log1p(tf.range(1, LIST_SIZE + 1, dtype=tf.float32))
    ideal = tf.reduce_sum(tf.sort(gain, direction="DESCENDING") * discount, axis=-1)
    return {
        "query_ids": tft.apply_vocabulary(query, vocabulary, num_oov_buckets=1).to_tensor(
            -1, shape=[None, 3]
        ),
        "has_first_word": tf.cast(
            tf.reduce_any(tf.equal(title_words, first_word[:, :, tf.newaxis]), axis=-1), tf.float32
        ),
        "bm25": pad(tft.scale_to_z_score(tf.math.log1p(inputs["bm25"])), 0.0),
        "mask": tf.cast(mask, tf.int64),
        "label": relevance,
        "ndcg": tf.math.divide_no_nan(tf.reduce_sum(gain * discount, axis=-1), ideal),
    }
