"""Each primitive in ONNX Runtime against the engine, on the values where the two could differ."""

import itertools
import math
import re
from datetime import datetime, timedelta, timezone
from functools import cache
from typing import NamedTuple

import numpy as np
import pytest
from exported_onnx import assert_exports

import fullpass as fp
from fullpass._export._onnx.rules import RULES
from fullpass.compat import tf

INF, NAN = math.inf, math.nan
FLOATS = [0.0, -0.0, 1.0, -1.0, 0.5, 2.5, -2.5, 3.5, 0.1, -7.3, 1e-30, 3e38, INF, -INF, NAN]
WIDE = [0, 1, -1, 2, -7, 64, 2**31, -(2**31) - 1, 2**53 + 1, 2**62 + 1, 2**63 - 1, -(2**63)]
NARROW = [0, 1, -1, 2, -7, 12, 127, -128]
TEXTS = [
    "a",
    "B c",
    " Éé  ß\tİ\n",
    "a,,b,",
    ",",
    "東京\u3000x\xa0y\u2003",
    "x\0y",
    "a::b:::c",
    "12",
]
LISTS = [[3, 1, 2, 5, 1], [7], [], [4, None, 4], [2**62 + 1, 2, 4], [2**62, 2**62]]
MASKED = [[2.5, None, -1.0], [None] * 3, [1.0, 1.0, -INF], [INF, -INF, 0.1], [1e16, 1.0, -1e16]]
UNMASKED = [[2.5, NAN, -1.0], [NAN] * 3, [-INF, NAN, -INF], [0.1, 0.2, 0.3], [-0.0, 3.0, 3.0]]
CUBES = np.random.default_rng(0).integers(-4, 5, (4, 2, 3, 4)).tolist()
TIMES = [
    datetime(year, month, day, tzinfo=timezone.utc) + timedelta(microseconds=shift)
    for year in (2, 1600, 1900, 1969, 1970, 2020, 2021, 2024, 2100, 2370, 9998)
    for month, day in ((1, 1), (1, 4), (1, 31), (3, 1), (8, 31), (12, 29))
    for shift in (-1, 0)
]
# Around the changes of clocks in New York, and on Lord Howe Island, whose clocks move half an hour.
CHANGES = [
    datetime(*day, tzinfo=timezone.utc) + timedelta(minutes=30 * halves, seconds=-early)
    for day in [(2024, 3, 10), (2024, 11, 3), (2024, 4, 6), (1883, 11, 18), (2824, 3, 10)]
    for halves in range(36)
    for early in (0, 1)
]


class Case(NamedTuple):
    function: object
    columns: dict
    tolerance: float = 0


def case(function, tolerance=0, **columns):
    """Each column is a type and values. The rows are every combination of those."""
    return Case(function, columns, tolerance)


def traced(of):
    """The preprocessing function, its rows and their schema."""
    names = list(of.columns)
    combinations = itertools.product(*(values for _, values in of.columns.values()))

    def preprocessing_fn(inputs):
        results = of.function(*(inputs[name] for name in names))
        results = results if isinstance(results, list) else [results]
        return {f"result {number}": result for number, result in enumerate(results)}

    rows = [dict(zip(names, values, strict=True)) for values in combinations]
    return preprocessing_fn, rows, {name: kind for name, (kind, _) in of.columns.items()}


def pair(function, kind, values, tolerance=0):
    return case(function, tolerance, a=(kind, values), b=(kind, values))


def float_arithmetic(a, b):
    plain = [a + b, a - b, a * b, a / b, a // b, a % b, a**2, 1 / a * b, -a, abs(a), fp.sqrt(a)]
    rounded = [fp.floor(a), fp.ceil(a), fp.round(a), fp.sign(a), tf.truncatediv(a, b), a + 0]
    tests = [fp.is_nan(a), fp.is_inf(a), fp.is_finite(a), a < b, a >= b, a == b, a != b]
    chosen = [fp.minimum(a, b), fp.maximum(a, b), fp.where(a < 1, b, a), fp.where(b > 0, a, 1)]
    return [*plain, *rounded, *tests, *chosen, fp.cast(a, "bool"), fp.cast(a, "float32")]


def wrapping(a, b):
    a, b = tf.identity(a), tf.identity(b)
    bits = [tf.bitwise.left_shift(a, b), tf.bitwise.right_shift(a, b), tf.bitwise.bitwise_xor(a, b)]
    casts = [tf.cast(a, to) for to in (tf.int8, tf.uint16, tf.int32, tf.float32, tf.bool)]
    return [a + b, a - b, a * b, -a, abs(a), a**5, tf.sign(a), tf.maximum(a, b), *bits, *casts]


def transcendentals(x):
    names = "exp expm1 log log1p log2 log10 sin cos tan asin acos atan sinh cosh tanh asinh acosh"
    names += " atanh sigmoid softplus erf erfc"
    others = [tf.math.erfinv(x), tf.math.erfcinv(x)]
    return [*(getattr(fp, name)(x) for name in names.split()), *others]


def reductions(x):
    names = ["reduce_sum", "reduce_min", "reduce_max", "reduce_mean", "argsort", "cumsum"]
    others = [fp.argsort(x, descending=True), fp.cumsum(x, exclusive=True, reverse=True)]
    return [*(getattr(fp, name)(x) for name in names), *others, fp.reduce_any(x > 1)]


def rearranged(x, n):
    """`x` has any dtype, and the shape of the integers `n`."""
    return [
        fp.reshape(x, [4, -1]),
        fp.transpose(x, [1, 2, 0]),
        fp.concat([x, x[::-1]], 1),
        x[1, ::-2, -3:],
        fp.gather(x, [[2, 0]], 1),
        fp.gather(x, n[0, 0, :2] % 3, 1),
        fp.gather(x, n[:, 0] % 4, 2, batch_dims=1),
        fp.repeat(x, [2, 0, 1], 1),
        fp.tile(x, 2, 2),
        fp.pad(x, 1, 2, x[0, 0, 0], axis=1),
        fp.resize(x, 5, x[0, 0, 0], axis=1),
        fp.positions(x, 1) + fp.lengths(x, 2),
        fp.boolean_mask(x, n[:, 0, 0] > 0),
        fp.where(n > [0, 1, 2, 3], x, x[0, 0, 0]),
        x[:, n[0, 0, 0] :],
    ]


def of_cubes(n):
    return [
        fp.gather(np.arange(6).reshape(2, 3), n[0] % 3, 1),
        fp.gather([["a", "b"], ["c", None]], n[0] % 2),
        fp.sort(n, 1),
        fp.one_hot(n, 3, axis=1),
        fp.reduce_sum(n, [0, 2]),
        fp.searchsorted(fp.sort(n[0], -1), n[1]),
        *rearranged(n, n),
        *rearranged(fp.as_string(n), n),
        *rearranged(fp.where(n == 0, None, n > 0), n),
    ]


def of_lists(x, n):
    return [
        fp.lengths(x),
        fp.positions(x) + n,
        fp.resize(x, 3, -1),
        fp.pad_or_truncate(x, 3, 0, padding="start", truncating="start"),
        fp.pad(x, 1, 2, 9),
        fp.concat([x, [8], fp.as_list(n), x[::-2]]),
        x[n:],
        x[:n:-1],
        fp.repeat(x, 2),
        fp.boolean_mask(x, x % 2 == 1),
        fp.fill_missing(x, n),
        fp.is_missing(x),
        fp.multi_hot(x % 6, 6),
        fp.one_hot(x, 3),
        fp.flatten(fp.one_hot(x, 2)),
        fp.reshape(fp.repeat(x, 2), [-1, 2]),
        fp.apply_buckets(x, [2, 4]),
        fp.constant(5),
    ]


def of_tokens(text):
    tokens = fp.split(text)
    ids = fp.lookup(tokens, {"a": 1, "c": 2, "x": 3}, 0)
    return [tokens, fp.lengths(tokens), fp.reduce_sum(ids), fp.resize(ids, 2, -1)]


def date_parts(at):
    names = "year quarter month day hour minute second microsecond weekday day_of_year week"
    names += " iso_year days_in_month days_in_year"
    return [fp.datetime_part(at, name) for name in names.split()]


def new_york(at, ambiguous):
    return fp.assume_time_zone(at, "America/New_York", ambiguous=ambiguous)


MAGNITUDES = [sign * 1.7 * 10.0**power for power in range(-20, 4) for sign in (1, -1)]
REALS = [
    *FLOATS[:-4],
    *MAGNITUDES,
    0.999999,
    1.999,
    1 - 1e-12,
    6.0,
    6.5,
    26.0,
    710.0,
    INF,
    -INF,
    NAN,
]
NUMBERS = [
    " 12\t",
    "+5",
    "-0",
    "1.5",
    "1.5 kg",
    "",
    "1e3",
    ".5",
    "0x1p3",
    "-Inf",
    "nan",
    "1_0",
    "e",
]
NUMBERS += ["300", "16777217", "0.30000000000000004", "9223372036854775807", "9223372036854775808"]

EXPORTED = {
    "float32": pair(float_arithmetic, "float32", FLOATS),
    "float64": pair(float_arithmetic, "float64", FLOATS),
    **{
        f"{kind} {name}": pair(function, kind, values)
        for kind, values in {"int64": WIDE, "int8": NARROW}.items()
        for name, function in {
            "sum": lambda a, b: a + b,
            "difference": lambda a, b: a - b,
            "product": lambda a, b: a * b,
            "quotient": lambda a, b: [a // b, a // 7],
            "remainder": lambda a, b: [a % b, a % 7, tf.truncatemod(a, b)],
            "negative": lambda a, b: [-a, abs(b)],
            "power": lambda a, b: [a**3, b**0],
            "wrapping": wrapping,
        }.items()
    },
    "no error for a null": pair(lambda a, b: [a // b, a + b], "int32?", [0, -1, None, 2**31 - 1]),
    "bools": pair(
        lambda a, b: [a & b, a | b, ~a, a < b, fp.where(a, b, True), fp.as_string(a)],
        "bool?",
        [True, False, None],
    ),
    **{
        f"{source} to {target}": case(
            lambda x, target=target: fp.cast(x, target), x=(source, values)
        )
        for source, values in {"float64": [*FLOATS, 2.0**63, -(2.0**63)], "int64": WIDE}.items()
        for target in ("int64", "uint8", "float32")
        if source != target
    },
    "floats that wrap": case(
        lambda x: [tf.cast(x, to) for to in (tf.int8, tf.int32, tf.uint32, tf.int64)],
        x=("float32", [*FLOATS, 300.7, 2.0**31, 2.0**40]),
    ),
    "float32 functions": case(transcendentals, 3e-7, x=("float32", REALS)),
    "float64 functions": case(transcendentals, 1e-12, x=("float64", REALS)),
    "powers and angles": pair(lambda a, b: [a**b, fp.atan2(a, b)], "float64", FLOATS, 1e-14),
    "logarithms before a threshold": case(
        lambda x: [z for y in (fp.log(x), fp.log1p(x)) for z in (y, fp.floor(y))],
        x=("float32[*]", [REALS[:-1], np.geomspace(1e-44, 1e38, 200_000).tolist()]),
    ),
    **{
        f"edges after {kind} functions": case(
            lambda x: [
                fp.bucketize(fp.log1p(x), 200),
                fp.bucketize(fp.scale_to_z_score(fp.fill_missing(fp.log10(abs(x) + 1), 2)), 20),
                fp.sigmoid(x / 9) > 0.75,
                fp.log2(x) <= 3,
                fp.tanh(x) < 2,
            ],
            x=(f"{kind}?", [None, *range(-3, 200)]),
        )
        for kind in ("float32", "float64")
    },
    "signs of rounded values": case(
        lambda x: [fp.log(x) > 0, fp.sign(fp.tanh(fp.expm1(x) * 2)), -fp.log1p(x) == 0],
        x=("float64", [*REALS, 1 + 2.0**-52, 1 - 2.0**-53, 5e-324]),
    ),
    "nulls": pair(
        lambda a, b: [
            fp.fill_missing(a, b),
            fp.is_missing(a),
            fp.where(a > 0, b, None),
            fp.fill_missing(fp.apply_buckets(a / b, [0.0]), -1),
        ],
        "float32?",
        [1.0, 0.0, -0.0, None],
    ),
    "assertion": case(lambda at: fp.from_epoch(at), at=("int64?", [0, 10**9, 10**15, None])),
    **{
        f"{count} edges": case(
            lambda x, count=count: fp.apply_buckets(x, [2**62 + n // 2 for n in range(count)]),
            x=("int64", [0, *range(2**62 - 1, 2**62 + 52)]),
        )
        for count in (1, 32, 33, 63, 64, 100)
    },
    "searching": case(
        lambda x: [
            fp.searchsorted([-1.0, 0.5, 0.5, INF], x),
            fp.searchsorted([-1.0, 0.5, 0.5, INF], x, "right"),
            fp.apply_buckets(x, list(np.linspace(-4, 4, 81))),
        ],
        x=("float64", FLOATS),
    ),
    "integers as tokens": case(
        lambda n, text: [
            fp.lookup(n, {2**63 - 1: "big", -7: "small"}, "other"),
            fp.apply_vocabulary(n, ["02", "2", "-7", "a", "9" * 19], num_oov_buckets=1),
            fp.apply_vocabulary(text, [2, -7]),
        ],
        n=("int64", WIDE),
        text=("string", ["2", "02", "-7", ""]),
    ),
    "cubes": case(of_cubes, x=("int64[2, 3, 4]", CUBES)),
    "masked reductions": case(reductions, x=("float64[3]?", MASKED)),
    "NaN in reductions": case(reductions, x=("float32[3]", UNMASKED)),
    "ragged reductions": case(reductions, x=("int64[*]?", LISTS)),
    "ragged floats": case(reductions, x=("float32[*]", [[], [NAN, 1.0], [-INF], [0.1, 0.7, 0.2]])),
    "positions of extremes": case(
        lambda x, n: [fp.argmin(x), fp.argmax(x), fp.argmax(n), fp.reduce_prod(x)],
        1e-6,
        x=("float32[3]", UNMASKED),
        n=("int64[*]?", LISTS),
    ),
    "matrices": case(
        lambda x: [x @ [[1.0, 2], [3, 4], [5, 6]], x @ x, [[1.0, 0, 2]] @ x],
        1e-14,
        x=("float64[3]?", [[2.5, None, -1.0], [0.1, 0.2, 0.3]]),
    ),
    "integer matrices": case(
        lambda x: [fp.expand_dims(x) @ fp.expand_dims(x % 3, 0), x @ [1, 2]],
        x=("int64[2]?", [[2**62 + 1, -7], [2**62, 2**62], [None, 1]]),
    ),
    "lists": case(of_lists, x=("int64[*]?", LISTS), n=("int64?", [0, 2, -2, 9, None])),
    "positions": case(
        lambda x, n: [x[n], fp.gather([1.5, None, 2.5], abs(n))],
        x=("int64[*]?", LISTS),
        n=("int64?", [0, 2, -2, 3, None]),
    ),
    "positions in no list": case(
        lambda x, n: x[:, n], x=("int64[*, 2]", [[], [[1, 2]]]), n=("int64", [1, 2])
    ),
    "lists side by side": pair(lambda a, b: a < b, "int64[*]?", LISTS),
    "a list beside a vector": case(lambda x: x % [2, 3], x=("int64[*]?", LISTS)),
    "a list of a given length": case(lambda x: fp.reshape(x, [3, 1]), x=("int64[*]?", LISTS)),
    "an unpadded list": case(lambda x: fp.resize(x, 2, truncate=False), x=("int64[*]?", LISTS)),
    "sparse": case(
        lambda values, at: fp.to_dense(fp.sparse(values, [at], [4]), "-"),
        values=("string[*]", [[], ["a"], ["a", "b"]]),
        at=("int64[*]", [[], [3], [4], [-1], [2, 0], [1, 1]]),
    ),
    "counts": case(lambda x: fp.bincount(x % 8, 8, x), x=("int64[*]?", LISTS)),
    "strings": pair(
        lambda a, b: [
            a == b,
            fp.join([a, "é", b], "+"),
            fp.cross([a, b]),
            fp.cross([a, fp.stack([b])[:0]]),
            fp.cross([fp.split(a), fp.split(b, ",", 1)]),
            fp.reduce_join(fp.stack([a, b, a]), " "),
            fp.reduce_join(fp.split(a, ","), "; "),
            fp.regex_replace(a, "::", "é"),
            fp.regex_replace(fp.split(a), r"\,", "", replace_global=False),
            fp.regex_full_match(a, r"(?i)\pL\W.*|\d+"),
        ],
        "string?",
        [*TEXTS, None],
    ),
    "ASCII's cases": case(
        lambda x: [tf.strings.lower(x), tf.strings.upper(x)], x=("string", [*TEXTS, ""])
    ),
    "tokens": case(of_tokens, x=("string?", [*TEXTS, " ", None])),
    "every space": case(
        lambda x: [fp.split(x), tf.strings.split(x)],
        x=("string", ["x".join(map(chr, range(1, 0x3100)))]),
    ),
    "separators": case(
        lambda x: [
            fp.lengths(tokens)
            for tokens in (fp.split(x, ","), fp.split(x, "::", 1), fp.split(x, ",", 0))
        ],
        x=("string", [*TEXTS, ""]),
    ),
    "writing integers": case(fp.as_string, x=("int64", WIDE)),
    **{
        f"reading {kind}": case(lambda x, kind=kind: fp.to_number(x, kind), x=("string", NUMBERS))
        for kind in ("int64", "int8", "float32", "float64")
    },
    "dates": case(date_parts, at=("timestamp?", [*TIMES, None])),
    "months": case(
        lambda at, n: [fp.shift_datetime(at, months=n), fp.truncate_datetime(at, "quarter")],
        at=("timestamp", TIMES[24:]),
        n=("int64", [1, -13, 2**63 - 1]),
    ),
    "time zones": case(
        lambda at: [
            fp.datetime_part(at, "minute", time_zone="Australia/Lord_Howe"),
            fp.datetime_part(at, "hour", time_zone="America/New_York"),
            fp.shift_datetime(at, days=1, time_zone="America/New_York"),
            new_york(at, "earlier"),
            new_york(at, "later"),
        ],
        at=("timestamp", TIMES + CHANGES),
    ),
    "ambiguous times": case(lambda at: new_york(at, "error"), at=("timestamp", CHANGES)),
}


def text(function):
    return case(function, x=("string", ["YQ"]))


def numbers(function):
    return case(function, x=("int64[*]", [[1, 2]]))


# The primitive that is named, and words from its reason.
REFUSED = {
    ("hash_bucket", "num_oov_buckets=1"): text(lambda x: fp.hash_strings(x, 4)),
    ("external", "Python"): text(lambda x: fp.apply_python(len, x, dtype="int64")),
    ("string_length", "regex_full_match"): text(fp.string_length),
    ("substr", "split"): text(lambda x: fp.substr(x, 1)),
    ("strip", "before"): text(fp.strip),
    ("regex_replace", "before"): text(lambda x: fp.regex_replace(x, "a+", "b")),
    ("base64", "before"): text(fp.encode_base64),
    ("unicode_decode", "before"): text(fp.unicode_decode),
    ("unicode_encode", "before"): numbers(fp.unicode_encode),
    ("ngrams", "join"): text(lambda x: fp.ngrams(fp.split(x), (2, 2))),
    ("deduplicate", "one_hot"): numbers(fp.deduplicate_tensor_per_row),
    ("sort_ids", "one_hot"): numbers(lambda x: fp.tfidf(x, 3)[1]),
    ("range", "constant"): numbers(lambda x: fp.range(x[0])),
    ("partition", "resize"): numbers(lambda x: fp.partition(x, [1, 1])),
    ("parse_datetime", "from_epoch"): text(fp.parse_datetime),
    ("format_datetime", "datetime_part"): numbers(lambda x: fp.format_datetime(fp.from_epoch(x))),
    ("find_features", "columns"): text(lambda x: fp.parse_example(x, {"a": "int64?"})["a"]),
    ("lookup", "num_oov_buckets=1"): text(
        lambda x: fp.compute_and_apply_vocabulary(x, num_oov_buckets=2)
    ),
    ("change_case", "tf.strings.lower"): text(fp.lower),
    ("compare", "order"): text(lambda x: x < "b"),
    ("argsort", "vocabulary"): text(lambda x: fp.argsort(fp.split(x))),
    ("cross", "vocabulary"): text(lambda x: fp.cross_hashed([x, x], 4)),
    ("split", "separator"): text(lambda x: fp.split(x, None, 1)),
    ("split", "equally long"): text(lambda x: fp.split(fp.stack([x, x]))),
    ("one_hot", "UTF-8"): numbers(lambda x: fp.one_hot(x, 2, on=b"\xff", off=b"", dtype="bytes")),
    ("as_string", "integers"): numbers(lambda x: fp.as_string(x / 2)),
    ("arithmetic", "float"): numbers(lambda x: 2**x),
    ("reduce", "floats"): numbers(fp.reduce_prod),
    ("matmul", "resize"): numbers(lambda x: x @ [1, 2]),
    ("reshape", "equally long"): numbers(lambda x: fp.reshape(x, [2, -1])),
    ("scan", "cumsum"): numbers(fp.cumprod),
    ("repeat", "constant counts"): numbers(lambda x: fp.repeat(x, x)),
    ("search_sorted", "resize"): numbers(lambda x: fp.searchsorted(x, x)),
    ("float_function", "lgamma"): numbers(fp.lgamma),
    ("special_function", "digamma"): numbers(lambda x: tf.math.digamma(x / 2)),
    ("float_function", "the compare that follows"): numbers(lambda x: fp.log(fp.tanh(x) * x) > 0),
    ("float_function", "the floor that follows"): numbers(lambda x: fp.floor(fp.log10(x))),
    ("float_function", "the bucket that follows"): numbers(lambda x: fp.bucketize(fp.sin(x), 2)),
}


@cache
def checked(name):
    function, rows, schema = traced(EXPORTED[name])
    return assert_exports(function, rows, schema, tolerance=EXPORTED[name].tolerance).primitives


@pytest.mark.parametrize("name", EXPORTED)
def test_it_gives_the_engines_values_and_errors(name):
    assert checked(name)


@pytest.mark.parametrize(("primitive", "words"), REFUSED)
def test_it_is_refused_by_name_with_the_users_line(primitive, words, tmp_path):
    function, rows, schema = traced(REFUSED[primitive, words])
    fitted = fp.analyze(function, rows, schema=schema)
    message = rf"cannot export {primitive} of 'x': .*{re.escape(words)}.*\n  at .*_primitives.py:\d"
    with pytest.raises(fp.ExportError, match=message):
        fitted.export(tmp_path / "graph", to="onnx")
    assert not list(tmp_path.iterdir())


def test_every_rule_is_tested():
    assert set().union(*map(checked, EXPORTED)) == RULES.lowerings.keys()


def test_every_refusal_is_tested():
    limited = {name for name, limits in RULES.limits.items() if limits}
    # These two only ever take the result of one that is refused first.
    unreached = {"parse_feature", "runs"}
    assert {name for name, _ in REFUSED} >= (limited | RULES.refusals.keys()) - unreached
