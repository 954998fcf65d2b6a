"""Rewrites with the whole match, unmatched and named groups and backslashes, and patterns held in tensors."""

import re
import string

import tensorflow as tf


def preprocessing_fn(inputs):
    s = inputs["s"]
    return {
        "whole": tf.strings.regex_replace(s, r"\d+", r"<\0>"),
        "unmatched": tf.strings.regex_replace(s, r"(a)|(b)", r"[\1\2\2]"),
        "named": tf.strings.regex_replace(s, r"(?P<user>\w+)@(?:\w+)", r"\1"),
        "digit_after": tf.strings.regex_replace(s, r"(\d)", r"\10"),
        "backslash": tf.strings.regex_replace(s, "/", r"\\"),
        "dollar": tf.strings.regex_replace(s, "(a)", "$1${1}"),
        "empty_pattern": tf.strings.regex_replace(s, "", "-"),
        "by_tensor": tf.strings.regex_replace(s, tf.constant("[aeiou]"), tf.constant("")),
        "by_bytes": tf.strings.regex_replace(s, b"b+", b"B"),
        "escaped": tf.strings.regex_replace(s, f"[{re.escape(string.punctuation)}]", " "),
    }
