"""The SavedModel against the engine, on what the recorded cases lack: nulls, dates and errors."""

import itertools
import math
from datetime import datetime, timedelta, timezone

import pytest
from records import encode_example
from saved_models import assert_exports

import fullpass as fp
from fullpass.compat import tf

INF, NAN = math.inf, math.nan
FLOATS = [0.0, -0.0, 1.0, 0.1, -2.5, 3.5, 1e30, INF, -INF, NAN, None]
INTEGERS = [0, -1, 2, -7, 2**53 + 1, 2**62, 2**63 - 1, -(2**63), None]
LISTS = [[3, 1, 2, 1], [7], [], [4, None, 4], [None], None]
FLOAT_LISTS = [[2.5, None, -1.0], [NAN, 1.0, NAN], [-INF], [0.0, -0.0, INF], [NAN], [], None]
TEXTS = [
    "",
    "a",
    "ab\0",
    " Éé  ß\tΣ\n",
    "a,,b,",
    "東京\u3000x\xa0y z",
    "x\0\x01\x02Y",
    "\uffff😀",
    None,
]
TIMES = [
    datetime(*day, tzinfo=timezone.utc) + timedelta(minutes=30 * halves, microseconds=-early)
    for day in [(5, 1, 1), (1883, 11, 18), (1900, 3, 1), (2021, 1, 4), (2024, 3, 10), (2824, 11, 3)]
    for halves in (0, 3, 5, 12, 14, 35)
    for early in (0, 1)
]
DATES = [
    "2024-02-29",
    "2023/2/29",
    "15 Mar 2024",
    "friday, March 15th, 2024",
    "3/15/2024",
    "1-2-03",
]
DATES += [
    "15.03.2024",
    "01/02/2024",
    "02/02/2024",
    "2-Jan-69",
    "2024 Sept 3",
    "99/99/99",
    "2024 3 1",
]
CLOCKS = ["", "T14:05", " at 12:05:09.1234567 am", " 2:05 PM UTC", "t23:59:60", " 1:30:00,5-0130"]
CLOCKS += [" 13:00 pm", ", 00:00Z+01", " 1:5"]
WRITTEN = [date + clock for date in DATES for clock in CLOCKS[:2]]
WRITTEN += [*(DATES[0] + clock for clock in CLOCKS), " N/A", "", "2024-03-10 02:30", None]

CASES = {}


def case(**columns):
    """Each column is a type and its values. The rows are every combination of those."""

    def register(function):
        CASES[function.__name__] = function, columns

    return register


@case(a=("float32?", FLOATS), b=("float32?", FLOATS))
def floats_and_nulls(a, b):
    chosen = [fp.minimum(a, b), fp.where(a < 1, b, None), fp.fill_missing(a, b), fp.is_missing(a)]
    return [a + b + 0.1, a / 3, a * 0, a % b, fp.round(a), fp.apply_buckets(a, [0.0, 1.0]), *chosen]


@case(a=("int64?", INTEGERS), b=("int64?", INTEGERS))
def integer_overflow(a, b):
    return [a - b, a * b]


@case(a=("int64?", INTEGERS), b=("int64?", INTEGERS))
def integer_division(a, b):
    return [a // b, a % b]


@case(x=("float32?", [*FLOATS, 255.9, 256.0]), n=("int8", [3, -128]))
def narrow_integers(x, n):
    return [fp.cast(x, "uint8"), abs(n), tf.cast(x, tf.int16)]


@case(x=("int64", range(1, 600)))
def edges_after_a_function(x):
    narrow = fp.cast(x, "float32")
    results = [fp.log(x), fp.scale_to_z_score(fp.log1p(x)), fp.exp(narrow / 50), fp.log10(x - 9)]
    ids = [fp.bucketize(result, 64) for result in [*results, fp.scale_to_z_score(narrow)]]
    return [*ids, fp.log1p(x - 1) > 0, fp.log(x) <= math.log(7), fp.tanh(x) >= 2]


@case(x=("float32[*]?", FLOAT_LISTS))
def floats_in_lists(x):
    totals = [fp.reduce_sum(x), fp.reduce_mean(x), fp.reduce_min(x), fp.reduce_max(x)]
    orders = [fp.argsort(x), fp.argsort(x, descending=True), fp.deduplicate_tensor_per_row(x)]
    return [*totals, *orders, fp.cumsum(x, exclusive=True, reverse=True), fp.reduce_all(x > 0)]


@case(x=("float32[*]?", FLOAT_LISTS))
def extremes_of_nothing(x):
    return [fp.argmin(x), fp.argmax(x)]


@case(x=("int64[*]?", LISTS), n=("int64?", [0, 2, -2, None]))
def integers_in_lists(x, n):
    moved = [fp.resize(x, 3, n), fp.concat([x, [8], fp.as_list(n)]), x[n::-2], x * n]
    counted = [fp.bincount(x, 5, x), fp.tfidf(x, 3)[1], fp.range(n), fp.searchsorted(x % 1, x)]
    return [*moved, *counted, fp.boolean_mask(x, x > 1), fp.one_hot(x, 2), fp.constant(5)]


@case(x=("int64[*]?", LISTS), n=("int64?", [0, -3, 3, None]))
def positions_out_of_range(x, n):
    return [x[n], fp.gather([1.5, None, 2.5], abs(n))]


@case(a=("int64[*]?", LISTS), b=("int64[*]?", LISTS))
def lists_side_by_side(a, b):
    return [a < b, fp.transpose(fp.stack([a, b]))]


@case(x=("int64[*]?", LISTS))
def lists_of_one_length(x):
    return [fp.reshape(x, [3, 1]), x @ [[1, 2], [3, 4], [5, 6]], fp.partition(x, [1, 2])]


@case(x=("float32[2]?", [[0.1, 3.0], [None, 1.0]]))
def matrices(x):
    return [
        x @ fp.constant([list(range(3000))] * 2, "float32"),
        fp.expand_dims(x) @ fp.expand_dims(x, 0),
    ]


@case(x=("string[*]", [[], ["a"], ["a", "b"]]), at=("int64[*]", [[], [3], [4], [2, 0], [1, 1]]))
def sparse_positions(x, at):
    return [fp.to_dense(fp.sparse(x, [at], [4]), "-")]


@case(a=("string?", TEXTS), b=("string?", TEXTS[:4]))
def unicode(a, b):
    tokens, points = fp.split(a), fp.unicode_decode(a)
    cut = [fp.split(a, None, 1), fp.split(a, ",", 0), fp.strip(a), fp.substr(a, -3, 2)]
    joined = [fp.reduce_join(fp.split(a, ","), "+"), fp.cross_hashed([tokens, b], 1000)]
    others = [fp.lower(a), fp.upper(a), a < b, fp.sort(tokens), fp.unicode_encode(points)]
    return [*cut, *joined, *others, fp.ngrams(tokens, (1, 2))]


@case(x=("bytes?", [b" +12", b"1.5", b"300", b"", b"\xff", None]))
def reading_numbers(x):
    return [fp.to_number(fp.cast(x, "string"), "int8")]


@case(x=("string?", ["a", "", "a\nb", "c\r", "unseen", None]), n=("int64", [7, -1]))
def awkward_tokens(x, n):
    known = fp.where(x == "unseen", None, x)
    texts = fp.apply_vocabulary(x, fp.vocabulary(known, vocab_filename="x"), num_oov_buckets=3)
    numbers = fp.apply_vocabulary(n, ["7", "07"]), fp.apply_vocabulary(n, [-1], num_oov_buckets=5)
    encoded = fp.target_encode(x, n, fold_key=n), fp.impute(x, "mode"), fp.count_encode(known)
    return [texts, *numbers, *encoded]


RECORDS = [{"a": [1], "b": ["x", "y"], "c": [[1.0], []]}, {}, {"a": [1, 2]}, {"a": ["x"]}]


@case(record=("bytes?", [*map(encode_example, RECORDS), b"\x0a\x7f", None]))
def records_in_a_column(record):
    features = {"a": "int64?", "b": "string[*]", "c": "float32[*, *]"}
    return list(fp.parse_example(record, features).values())


@case(at=("timestamp?", [*TIMES, None]))
def calendar(at):
    names = "quarter day microsecond day_of_year week iso_year days_in_month days_in_year"
    parts = [fp.datetime_part(at, name) for name in names.split()]
    zoned = [fp.assume_time_zone(at, "America/New_York", ambiguous=a) for a in ("earlier", "later")]
    spelling = "%a %A %b %B %D %-d %e %_H %I%p %j %G-%V %u%w %q %f %.3f %z %%"
    texts = [
        fp.format_datetime(at, each, time_zone="America/New_York") for each in (None, spelling)
    ]
    return [*parts, *zoned, *texts, fp.shift_datetime(at, months=-13)]


@case(at=("timestamp", TIMES))
def times_that_clocks_skip(at):
    return [fp.assume_time_zone(at, "America/New_York")]


@case(x=("string?", WRITTEN))
def usual_dates(x):
    return [fp.parse_datetime(x, time_zone="America/New_York")]


@case(x=("string?", WRITTEN))
def dates_in_an_order(x):
    return [fp.parse_datetime(x, date_order=order, strict=False) for order in ("mdy", "ymd")]


FORMATS = {
    "%Y%m%d %T%.f %z": ["20240229 23:59:60.5 -0130", "202412 1:2:3 +0000", "2024121 1:2:3+010203"],
    "%a, %e %B %y %I%p": [
        "thu, 29 FEBRUARY 24 12am",
        "Fri, 29 February 24 1PM",
        "Wed,1 January 69 0pm",
    ],
    "%Y.%j": ["2024.366", "2023.366", "-44.1", "2024x1", "2024.0", "NA"],
}


@case(x=("string?", [*itertools.chain(*FORMATS.values()), None]))
def dates_by_a_format(x):
    parsed = [fp.parse_datetime(x, spelling, strict=False) for spelling in FORMATS]
    return [fp.to_epoch(at, "microseconds") for at in parsed]


@pytest.mark.filterwarnings("ignore:column .* NaN", "error:in TensorFlow")
@pytest.mark.parametrize("name", CASES)
def test_it_gives_the_engines_values_and_errors(name):
    function, columns = CASES[name]
    combinations = itertools.product(*(values for _, values in columns.values()))
    rows = [dict(zip(columns, values, strict=True)) for values in combinations]

    def preprocessing_fn(inputs):
        results = function(*(inputs[column] for column in columns))
        return {f"result {number}": result for number, result in enumerate(results)}

    assert_exports(preprocessing_fn, rows, {name: kind for name, (kind, _) in columns.items()})
