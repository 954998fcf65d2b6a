"""RE2's Unicode and POSIX classes, word boundaries and case folding."""

import tensorflow as tf


def preprocessing_fn(inputs):
    s = inputs["s"]
    return {
        "letters": tf.strings.regex_replace(s, r"\p{L}+", "L"),
        "not_numbers": tf.strings.regex_replace(s, r"\PN", ""),
        "scripts": tf.strings.regex_replace(s, r"[\p{Greek}\p{Han}]", "?"),
        "alpha": tf.strings.regex_replace(s, "[[:alpha:]]", "a"),
        "not_alnum": tf.strings.regex_replace(s, "[[:^alnum:]]+", "-"),
        "boundaries": tf.strings.regex_replace(s, r"\b", "|"),
        "not_word": tf.strings.regex_replace(s, r"\W", "_"),
        "not_digit_or_space": tf.strings.regex_replace(s, r"[^\d\s]", ""),
        "spaces": tf.strings.regex_replace(s, r"\s", "_"),
        "posix_spaces": tf.strings.regex_replace(s, "[[:space:]]", "_"),
        "not_spaces": tf.strings.regex_replace(s, r"\S+", "w"),
        "folded": tf.strings.regex_replace(s, "(?i)é|k", "*"),
        "not_ascii": tf.strings.regex_replace(s, r"[^\x00-\x7F]", ""),
        "code_point": tf.strings.regex_replace(s, r"\x{1F600}", ":)"),
    }
