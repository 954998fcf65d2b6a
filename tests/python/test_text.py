"""The native functions of strings and tokens, and the edges of their compat forms."""

import base64
import math
import random
import re

import pytest

import fullpass as fp
from fullpass.compat import tf


def apply(function, values):
    """`function` of a column of `values`, checked to be the same for each row alone."""
    rows = [{"x": value} for value in values]
    fitted = fp.analyze(lambda inputs: {"y": function(inputs["x"])}, rows)
    results = fitted.transform(rows)
    assert results == [fitted.transform_row(row) for row in rows]
    return [result["y"] for result in results]


def random_strings():
    choose = random.Random(0)
    pieces = [*"ab ,,1É_ßΣ€😀\t\n", "\u00a0", "\u3000", "long" * 5]
    return ["".join(choose.choices(pieces, k=choose.randrange(30))) for _ in range(200)]


LIKE_PYTHON = {
    "lower": (fp.lower, str.lower),
    "upper": (fp.upper, str.upper),
    "strip": (fp.strip, str.strip),
    "length": (fp.string_length, len),
    "bytes": (lambda x: fp.string_length(x, "byte"), lambda s: len(s.encode())),
    "middle": (lambda x: fp.substr(x, 2, 3), lambda s: s[2:5]),
    "end": (lambda x: fp.substr(x, -4), lambda s: s[-4:]),
    "words": (fp.split, str.split),
    "two words": (lambda x: fp.split(x, max_splits=2), lambda s: s.split(None, 2)),
    "cells": (lambda x: fp.split(x, ","), lambda s: s.split(",")),
    "one cut": (lambda x: fp.split(x, ",,", 1), lambda s: s.split(",,", 1)),
    "characters": (lambda x: fp.split(x, ""), list),
    "joined": (lambda x: fp.join([x, "-", x], " "), lambda s: f"{s} - {s}"),
    "rejoined": (lambda x: fp.reduce_join(fp.split(x), "+"), lambda s: "+".join(s.split())),
    "points": (fp.unicode_decode, lambda s: list(map(ord, s))),
    "round trip": (lambda x: fp.unicode_encode(fp.unicode_decode(x)), str),
    "base64": (
        lambda x: fp.encode_base64(x, pad=True),
        lambda s: base64.urlsafe_b64encode(s.encode()).decode(),
    ),
    "from base64": (lambda x: fp.decode_base64(fp.encode_base64(x)), str.encode),
    "replaced": (
        lambda x: fp.regex_replace(x, r"(\w+)(\W)", r"\2\1"),
        lambda s: re.sub(r"(\w+)(\W)", r"\2\1", s, flags=re.ASCII),
    ),
    "matches": (
        lambda x: fp.regex_full_match(x, r".*\d.*"),
        lambda s: bool(re.fullmatch(r".*\d.*", s)),
    ),
    "distinct": (
        lambda x: fp.deduplicate_tensor_per_row(fp.split(x, "")),
        lambda s: list(dict.fromkeys(s)),
    ),
    "count": (lambda x: fp.word_count(fp.split(x)), lambda s: len(s.split())),
}


@pytest.mark.parametrize("name", LIKE_PYTHON)
def test_agrees_with_python_and_passes_nulls_on(name):
    function, reference = LIKE_PYTHON[name]
    strings = random_strings()
    assert apply(function, [*strings, None]) == [*map(reference, strings), None]


@pytest.mark.parametrize(
    ("options", "template"),
    [
        ({}, "%f"),
        ({"precision": 2, "width": 9, "fill": "0"}, "%09.2f"),
        ({"scientific": True, "fill": "+"}, "%+e"),
        ({"shortest": True}, "%g"),
        ({"shortest": True, "precision": 3, "fill": "#"}, "%#.3g"),
    ],
)
def test_floats_are_written_as_printf_writes_them(options, template):
    choose = random.Random(0)
    floats = [choose.uniform(-1, 1) * 10 ** choose.randint(-8, 12) for _ in range(200)]
    floats += [0.0, 0.125, 2.5, 999999.5, 0.00009999995]
    assert apply(lambda x: fp.as_string(x, **options), floats) == [template % x for x in floats]


def test_numbers_are_parsed_or_their_record_is_named():
    assert apply(fp.to_number, [" 0.1 ", "-1e3", None]) == [0.1, -1000.0, None]
    with pytest.raises(fp.DataError, match=r"record 2, column 'x': cannot read \"1.5\" as int64"):
        apply(lambda x: fp.to_number(x, int), ["1", "1.5"])


def test_ngrams_and_bags():
    texts = ["a b a b", ""]
    pairs = apply(lambda x: fp.ngrams(fp.split(x), (2, 3), "_"), texts)
    assert pairs == [["a_b", "a_b_a", "b_a", "b_a_b", "a_b"], []]
    assert apply(lambda x: fp.bag_of_words(fp.split(x)), texts) == [["a", "b"], []]


def test_tfidf_of_a_fitted_vocabulary():
    def ids(text):
        return fp.compute_and_apply_vocabulary(fp.split(text))

    texts = ["a b a", "a", "", None]
    common, rare = 1 + math.log(4 / 3), 1 + math.log(4 / 2)
    assert apply(lambda x: fp.tfidf(ids(x), 3)[0], texts) == [[0, 1], [0], [], None]
    weights = apply(lambda x: fp.tfidf(ids(x), 3)[1], texts)
    assert weights[0] == pytest.approx([2 / 3 * common, 1 / 3 * rare])
    assert apply(lambda x: fp.idf(ids(x), 3), texts)[0] == pytest.approx([common, rare, common])
    assert apply(lambda x: fp.document_frequency(ids(x), 3), texts) == [[2, 1, 2], [2], [], None]


def test_hashes_are_those_of_tensorflow():
    assert apply(lambda x: fp.hash_strings(x, 1000), ["", None]) == [263, None]
    keyed = apply(lambda x: fp.hash_strings(x, 2**63 - 1, key=(2**64 - 1, 2)), ["a"])
    assert keyed == [7232811543133013843]
    crossed = apply(lambda x: fp.cross_hashed([x, [1, -2]], 1000, key=5), ["a"])
    assert crossed == [[728, 712]]
    assert apply(lambda x: fp.cross([x, 7]), ["a", None]) == ["a_X_7", None]


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda x: fp.regex_replace(x, "(?<=a)b", ""), "no look-ahead or look-behind"),
        (lambda x: fp.tfidf(fp.split(x), 5), "apply a vocabulary first"),
        (lambda x: fp.ngrams(x, (1, 2)), "split it first"),
        (lambda x: fp.hash_strings(x, 0), "at least one hash bucket"),
        (lambda x: fp.hash_strings(x, 5, key=[1]), "two integers"),
        (lambda x: fp.join(x), "expected a list"),
        (lambda x: tf.strings.reduce_join(x), "across the rows"),
        (lambda x: tf.strings.ngrams(tf.reshape(x, [-1]), 2), "across the rows"),
        (lambda x: tf.strings.format("{}", x), "whole batch"),
        (lambda x: tf.strings.unicode_decode(x, "Shift_JIS"), "'Shift_JIS' is not supported"),
        (lambda x: tf.strings.regex_replace(x, x, ""), "the same for every row"),
    ],
)
def test_refusals_say_why(function, message):
    with pytest.raises(fp.TraceError, match=message):
        apply(function, ["a"])


def test_compat_works_on_constants():
    assert tf.strings.split("a b").numpy().tolist() == [b"a", b"b"]
    assert tf.strings.reduce_join([["a", "b"], ["c", "d"]], separator=",").numpy() == b"a,b,c,d"
    assert tf.strings.ngrams(["a", "b", "c"], 2).numpy().tolist() == [b"a b", b"b c"]
    printed = tf.strings.format("{} {}", [tf.constant([1 / 3, 1e10]), tf.constant([*range(7)])])
    assert printed.numpy() == b"[0.333333343 1e+10] [0 1 2 ... 4 5 6]"
