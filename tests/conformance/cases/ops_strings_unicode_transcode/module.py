"""Text moved between encodings, and malformed text repaired."""

import tensorflow as tf


def preprocessing_fn(inputs):
    s = inputs["s"]
    return {
        "repaired": tf.strings.unicode_transcode(s, "UTF-8", "UTF-8"),
        "cleaned": tf.strings.unicode_transcode(s, "UTF-8", "UTF-8", errors="ignore"),
        "spaced": tf.strings.unicode_transcode(
            s, "UTF-8", "UTF-8", replacement_char=32, replace_control_characters=True
        ),
        "from_latin": tf.strings.unicode_transcode(s, "ISO-8859-1", "UTF-8"),
        "utf16": tf.strings.unicode_transcode(s, "UTF-8", "UTF-16-BE"),
        "utf32": tf.strings.unicode_encode(tf.strings.unicode_decode(s, "UTF-8"), "UTF-32-BE"),
    }
