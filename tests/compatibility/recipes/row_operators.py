"""Every operator that works row by row, with every word that its parameters can hold.

It calls the core's functions directly, since some have a public face only in `compat`.
"""

import base64

from python_call import preprocessing_fn as python_call
from saved_words import variants

import fullpass as fp
from fullpass._column import column
from fullpass._trace import current_trace

SCHEMA = {
    "x": "float64?",
    "n": "int64",
    "text": "string",
    "list": "float32[*]",
    "date": "string",
    "record": "string",
    "for_python": "int64",
}
#: A tf.Example whose feature "a" is 7.
RECORD = base64.urlsafe_b64encode(b"\n\x0c\n\n\n\x01a\x12\x05\x1a\x03\n\x01\x07").decode()
ROWS = [
    dict(zip(SCHEMA, [*row, RECORD, number], strict=True))
    for number, row in enumerate(
        [
            (0.25, 3, " Ünï b b ", [2.5, -1.0, 0.1], "03/04/2021 10:30:15"),
            (-1.5, 7, "b,c a", [4.0], "11/12/1999 23:00:00"),
            (None, 2, "a", [0.0, 8.0], "01/02/2020 00:00:01"),
        ]
    )
]


def preprocessing_fn(inputs):
    outputs = python_call(inputs)
    for family in (numbers, shapes, text, dates, fitted):
        outputs |= {f"{family.__name__}_{at}": each for at, each in enumerate(family(inputs))}
    current_trace().pipeline.output("ragged", inputs["list"], True)
    fp.filter(inputs["n"] < 100)
    return outputs


def numbers(inputs):
    x, n = inputs["x"], inputs["n"]
    yield from (column("binary", x, how, n, "fail") for how in variants("Binary"))
    yield from (column("unary", x, how, "fail") for how in variants("Unary"))
    yield from (column("float_function", x, how) for how in variants("FloatFunction"))
    yield from (column("compare", n, how, 3) for how in variants("Comparison"))
    yield from (column("logic", n, how, 1) for how in variants("Connective"))
    arguments = {"zeta": [x + 4, x + 3], "betainc": [x + 4, x + 3, (x + 2) / 3]}
    for how in variants("Special"):
        pair = [x + 4, x + 3] if how in ("igamma", "igammac", "nextafter") else [x]
        yield column("special", how, arguments.get(how, pair))
    yield from (column("cast_with", n * 100, to, "wrap") for to in variants("DType")[:10])
    yield from (column("apply_buckets", x, [0.0, 1.0], nan) for nan in variants("NanBucket"))
    yield fp.where(fp.is_missing(x), n, fp.fill_missing(x, 0.0))
    yield column("require", n, n > 0, "n must be positive")
    yield column("per_row", 1)


def shapes(inputs):
    n, items = inputs["n"], inputs["list"]
    for how in variants("Reduction", "ops/reduce"):
        yield column("reduce", items, how, {})
    yield from (fp.cumsum(items, reverse=True), fp.cumprod(items, exclusive=True))
    yield column("cumulative_logsumexp", items, 0, {})
    yield from (fp.searchsorted([0.0, 4.0], items, side) for side in variants("Side"))
    square = fp.reshape(fp.resize(items, 4, 0.0, truncate=False), [2, 2])
    yield from (square @ fp.transpose(square), fp.resize(items, 2, 9.0), items * n, fp.as_list(n))
    yield from (fp.sort(items, descending=True), fp.concat([items, items]), items[::-2])
    yield from (fp.one_hot(n, 4), fp.positions(items), fp.range(n), fp.repeat(items, 2))
    yield fp.partition(items, fp.as_list(fp.lengths(items)))
    places = fp.positions(items)
    yield column("scatter", items, places, 3, 0.0, "fail")
    yield from (column("scatter", items, places // 2, 2, 0.0, how) for how in ("last", "add"))
    yield fp.sparse(items, [places * 2], [6])


def text(inputs):
    words, n = inputs["text"], inputs["n"]
    for alphabet in variants("Alphabet"):
        yield from (column(function, words, alphabet) for function in ("lower", "upper", "strip"))
    for unit in variants("Unit"):
        yield from (fp.string_length(words, unit), fp.substr(words, 0, 1, unit))
    by_byte = {"any_byte": {"of": ", ", "skip_empty": True}}
    for by in ("whitespace", "ascii_whitespace", {"text": ","}, by_byte, {"every": "character"}):
        yield column("split_text", words, {"delimiter": by, "max_splits": None})
    for algorithm in ("farmhash", "murmur", {"siphash": [1, 2]}):
        yield column("hash_bucket", words, 1000, algorithm)
    for encoding in variants("Encoding")[:5]:
        yield column("unicode_encode", fp.unicode_decode(words), {"encoding": encoding})
    for encoding, errors in (("latin1", "ignore"), ("ascii", "replace")):
        yield column("unicode_decode", words, {"encoding": encoding, "errors": errors})
    yield column("unicode_offsets", words, {})
    tokens, padding = fp.split(words), {"left": "<", "right": ">"}
    yield column("join_windows", tokens, {"widths": [2], "separator": " ", "padding": padding})
    yield from (fp.bag_of_words(tokens), fp.reduce_join(tokens, "+"), fp.join([words, words], "/"))
    yield from (fp.cross([tokens, n]), fp.cross_hashed([tokens, n], 50))
    yield from (fp.regex_full_match(words, r"\w"), fp.regex_replace(words, r"(\w),", r"\1;"))
    yield fp.to_number(fp.as_string(inputs["x"], 1, width=6, fill="0"))
    yield fp.encode_base64(words, pad=True)
    yield fp.parse_example(fp.decode_base64(inputs["record"]), {"a": "int64"})["a"]


def dates(inputs):
    for order in ("dmy", "mdy"):
        yield (time := fp.parse_datetime(inputs["date"], date_order=order))
    yield fp.parse_datetime(inputs["date"], date_order="ymd", strict=False)
    yield from (fp.datetime_part(time, part) for part in variants("DatetimePart"))
    for how in variants("Ambiguous"):
        yield column("assume_time_zone", time, "Europe/Paris", how)
    yield fp.shift_datetime(time, months=inputs["n"], time_zone="America/New_York")
    yield fp.format_datetime(time, "%d %b %Y %H:%M", time_zone="Asia/Tokyo")


def fitted(inputs):
    tokens, x = fp.split(inputs["text"]), inputs["x"]
    for format in variants("VocabularyFormat"):
        known = fp.vocabulary(
            tokens, top_k=2, vocab_filename=format, file_format=format, store_frequency=True
        )
    yield from (fp.apply_vocabulary(tokens, known, num_oov_buckets=count) for count in (0, 2))
    yield column("apply_vocabulary", tokens, known, {"buckets_from": {"first": 1, "count": 3}})
    yield from fp.tfidf(fp.apply_vocabulary(tokens, known), 3)
    yield x - fp.mean(x, name="mean")
    yield fp.scale_to_z_score_per_key(x, inputs["n"] % 2, key_vocabulary_filename="moments")
    current_trace().pipeline.asset_key("words", "text")
