"""Decoding malformed UTF-8 by replacing or ignoring it, with byte offsets."""

import tensorflow as tf


def preprocessing_fn(inputs):
    s, codes = inputs["s"], inputs["codes"]
    points, starts = tf.strings.unicode_decode_with_offsets(s, "UTF-8")
    characters, character_starts = tf.strings.unicode_split_with_offsets(
        s, "UTF-8", errors="ignore"
    )
    return {
        "points": tf.cast(points, tf.int64),
        "starts": starts,
        "characters": characters,
        "character_starts": character_starts,
        "ignored": tf.cast(tf.strings.unicode_decode(s, "UTF-8", errors="ignore"), tf.int64),
        "question_marks": tf.strings.unicode_split(s, "UTF-8", replacement_char=ord("?")),
        "controls": tf.cast(
            tf.strings.unicode_decode(s, "UTF-8", replace_control_characters=True), tf.int64
        ),
        "encoded": tf.strings.unicode_encode(tf.cast(codes, tf.int32), "UTF-8"),
        "encoded_or_star": tf.strings.unicode_encode(
            tf.cast(codes, tf.int32), "UTF-8", replacement_char=42
        ),
    }
