"""RE2's anchors, flags, quoting and repeats, and brackets and braces that stand for themselves."""

import tensorflow as tf


def preprocessing_fn(inputs):
    s = inputs["s"]
    return {
        "ends": tf.strings.regex_replace(s, "^|$", "#"),
        "lines": tf.strings.regex_replace(s, "(?m)^", "> "),
        "text_ends": tf.strings.regex_replace(s, r"\A.|.\z", "_"),
        "dot": tf.strings.regex_replace(s, "a.b", "X"),
        "dot_all": tf.strings.regex_replace(s, "(?s)a.b", "X"),
        "ungreedy": tf.strings.regex_replace(s, "(?U)a+", "X", replace_global=False),
        "leftmost": tf.strings.regex_replace(s, "a|aa|aab", "X"),
        "quoted": tf.strings.regex_replace(s, r"\Q1+1\E", "2"),
        "counted": tf.strings.regex_replace(s, "a{2,3}", "X"),
        "braces": tf.strings.regex_replace(s, "{x}|a{,2}", "X"),
        "brackets": tf.strings.regex_replace(s, "[][]", "|"),
        "set_operators": tf.strings.regex_replace(s, "[a&&b~~]", "X"),
        "escaped": tf.strings.regex_replace(s, r"\<|\>|\-|\_|\ ", ""),
        "octal": tf.strings.regex_replace(s, r"\141", "A"),
        "whole": tf.cast(tf.strings.regex_full_match(s, "a|a+b"), tf.int64),
    }
