"""Timestamps, and the functions of them against Polars."""

import math
import random
from datetime import date, datetime, timedelta, timezone

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import fullpass as fp
from fullpass.compat import tf

UTC = timezone.utc
ZONES = [None, "America/New_York", "Australia/Lord_Howe", "Asia/Kathmandu"]


def utc(*parts):
    return datetime(*parts, tzinfo=UTC)


def instants():
    """From 1925 to 2035, and closely around two changes of clocks and some new years."""
    draw = random.Random(0).randrange
    spread = [utc(1925, 1, 1) + timedelta(microseconds=draw(35 * 10**14)) for _ in range(400)]
    starts = [utc(2024, 3, 10), utc(2024, 11, 3), utc(2020, 12, 31), utc(1969, 12, 31, 12)]
    close = [start + timedelta(minutes=30 * step) for start in starts for step in range(60)]
    return pl.DataFrame({"t": [*spread, *close, None]})


TIMES = instants()


def apply(function, data, **options):
    """The values of `function` of the columns, in order."""
    fitted = fp.analyze(lambda inputs: {"y": function(*inputs.values())}, data, **options)
    result = fitted.transform(data)
    return [row["y"] for row in result] if isinstance(result, list) else result["y"].to_list()


def of(*values):
    return [{"x": value} for value in values]


def local(zone):
    return TIMES["t"].dt.convert_time_zone(zone or "UTC").dt


def in_utc(series):
    return series.dt.convert_time_zone("UTC").to_list()


@pytest.mark.parametrize("zone", ZONES)
def test_parts_match_polars(zone):
    same = "year quarter month day hour minute second microsecond weekday week iso_year"
    parts = {name: name for name in [*same.split(), "days_in_month"]}
    parts["day_of_year"] = "ordinal_day"

    def function(inputs):
        return {part: fp.datetime_part(inputs["t"], part, time_zone=zone) for part in parts}

    result = fp.analyze(function, TIMES).transform(TIMES)
    for part, method in parts.items():
        assert result[part].to_list() == getattr(local(zone), method)().to_list(), part


@pytest.mark.parametrize("zone", [None, "America/New_York"])
def test_truncating_matches_polars(zone):
    units = {"second": "1s", "minute": "1m", "hour": "1h", "day": "1d", "week": "1w"}
    for unit, every in (units | {"month": "1mo", "quarter": "1q", "year": "1y"}).items():
        found = apply(lambda t, unit=unit: fp.truncate_datetime(t, unit, time_zone=zone), TIMES)
        assert found == in_utc(local(zone).truncate(every)), unit


@pytest.mark.parametrize("zone", ZONES)
def test_formatting_matches_polars_and_parses_back(zone):
    form = "%a %d %b %Y, %H:%M:%S"
    found = apply(lambda t: fp.format_datetime(t, form, time_zone=zone), TIMES)
    assert found == local(zone).to_string(form).to_list()
    back = apply(lambda t: fp.parse_datetime(fp.format_datetime(t, time_zone=zone)), TIMES)
    assert back == TIMES["t"].to_list()


def test_shifting_keeps_the_clock_and_adding_keeps_the_length():
    found = apply(lambda t: fp.shift_datetime(t, months=13, days=2), TIMES)
    assert found == TIMES["t"].dt.offset_by("13mo2d").to_list()
    noon = of(utc(2024, 3, 9, 17))
    next_day = apply(lambda t: fp.shift_datetime(t, days=1, time_zone="America/New_York"), noon)
    assert next_day == [utc(2024, 3, 10, 16)]
    assert apply(lambda t: t + timedelta(days=1), noon) == [utc(2024, 3, 10, 17)]
    assert apply(lambda t: 1.5 + t - np.timedelta64(10**9, "ns"), noon) == [
        utc(2024, 3, 9, 17, 0, 0, 500_000)
    ]


@pytest.mark.parametrize(("ours", "theirs"), [("earlier", "earliest"), ("later", "latest")])
def test_a_repeated_hour_is_the_users_choice(ours, theirs):
    clocks = pl.DataFrame({"t": [datetime(2024, 11, 3, hour, 30) for hour in range(4)]})
    zone = "America/New_York"
    expected = in_utc(clocks["t"].dt.replace_time_zone(zone, ambiguous=theirs))
    assert apply(lambda t: fp.assume_time_zone(t, zone, ambiguous=ours), clocks) == expected
    text = clocks.select(pl.col("t").dt.to_string())
    assert apply(lambda t: fp.parse_datetime(t, time_zone=zone, ambiguous=ours), text) == expected
    with pytest.raises(fp.DataError, match=r"record 2.*twice show 2024-11-03T01:30.*ambiguous="):
        apply(lambda t: fp.assume_time_zone(t, zone), clocks)


@pytest.mark.parametrize("unit", ["ns", "us", "ms"])
def test_epochs_match_polars(unit):
    numbers = TIMES.select(pl.col("t").dt.epoch(unit))
    assert apply(lambda t: fp.to_epoch(t, unit), TIMES) == numbers["t"].to_list()
    expected = pl.from_epoch(numbers["t"], unit).dt.replace_time_zone("UTC")
    assert apply(lambda n: fp.from_epoch(n, unit), numbers) == expected.to_list()


def test_an_epoch_may_be_a_float_but_not_in_the_wrong_unit():
    assert apply(fp.from_epoch, of(-0.5, math.nan)) == [
        utc(1969, 12, 31, 23, 59, 59, 500_000),
        None,
    ]
    with pytest.raises(fp.DataError, match="check the unit"):
        apply(fp.from_epoch, of(1_700_000_000_000))


def test_differences_are_seconds_and_literals_adapt():
    trips = [{"start": utc(2024, 2, 28), "end": utc(2024, 3, 1, 12)}, {"end": utc(2024, 1, 1)}]
    assert apply(lambda a, b: b - a, trips) == [216_000.0, None]
    assert apply(lambda a, b: fp.time_between(a, b, "days"), trips) == [2.5, None]
    assert apply(lambda a, b: b - a > timedelta(days=2), trips) == [True, None]
    for edge in ["2024-02-01", date(2024, 2, 1), np.datetime64("2024-02-01", "ns")]:
        assert apply(lambda _, b, edge=edge: b >= edge, trips) == [True, False]
    clipped = apply(lambda _, b: fp.clip(b, "2024-02-01", date(2024, 3, 1)), trips)
    assert clipped == [utc(2024, 3, 1), utc(2024, 2, 1)]
    assert apply(lambda x: x < date(2024, 2, 1), of("2024-01-31", "1 Feb 2024")) == [True, False]


def test_analyzers_keep_every_microsecond():
    times = [utc(2024, 1, 1) + timedelta(microseconds=step) for step in (0, 2, 4, 6)]
    rows = of(*times, None)
    assert apply(lambda t: fp.stack([fp.min(t), fp.mean(t), fp.max(t)]), rows)[0] == [
        times[0],
        times[1] + timedelta(microseconds=1),
        times[3],
    ]
    assert apply(lambda t: fp.bucketize(t, 4), rows) == [0, 1, 2, 3, None]
    assert apply(lambda t: fp.apply_buckets(t, [times[2]]), rows) == [0, 0, 1, 1, None]
    assert apply(fp.scale_to_0_1, rows)[:4] == pytest.approx([0, 1 / 3, 2 / 3, 1])
    assert apply(fp.scale_to_z_score, rows)[:4] == pytest.approx(np.array([-3, -1, 1, 3]) / 5**0.5)
    assert apply(fp.scale_robust, rows)[:4] == pytest.approx([-1, -1 / 3, 1 / 3, 1])
    assert apply(fp.scale_to_quantile, rows)[:4] == pytest.approx([0, 1 / 3, 2 / 3, 1])
    assert apply(lambda t: fp.winsorize(t, 1 / 3, 1), rows) == [times[1], *times[1:], None]
    assert apply(lambda t: fp.impute(t, "median"), rows)[-1] == pl.Series(times).median()
    assert apply(lambda t: fp.impute(t, "mean"), rows)[-1].microsecond == 3
    assert apply(lambda t: fp.max(t) - t, rows)[0] == 6e-6


def test_cycles():
    circle = np.array([[0, 1], [1, 0], [0, -1]])
    for period, values in [
        (24, [24, 6, -12]),
        ("day", [utc(1960, 1, 1), utc(2024, 1, 1, 6), utc(2024, 1, 1, 12)]),
        ("week", [utc(2024, 1, 1), utc(2024, 1, 2, 18), utc(2024, 1, 4, 12)]),
        ("month", [utc(9999, 12, 1), utc(1900, 2, 8), utc(2024, 2, 15, 12)]),
        ("year", [utc(2023, 1, 1), utc(2023, 4, 2, 6), utc(2024, 7, 2)]),
    ]:
        found = apply(lambda x, period=period: fp.cyclic_encode(x, period), of(*values))
        assert np.array(found) == pytest.approx(circle, abs=1e-6), period


def test_the_usual_spellings_need_no_format():
    spellings = [
        "2024-03-15T14:05:00Z",
        "2024-03-15 14:05",
        "2024-03-15T19:35:00.000000999+0530",
        "2024-03-15 09:05:00-05",
        "2024/3/15 14:05:00 UTC",
        "15.03.2024 14:05",
        "3/15/2024 2:05 PM",
        "3/15/2024, 2:05:00\u202fpm",
        " 15-MAR-2024 14:05 ",
        "March 15th, 2024 at 2:05pm",
        "Fri, 15 Mar 2024 14:05:00 GMT",
    ]
    assert apply(fp.parse_datetime, of(*spellings)) == [utc(2024, 3, 15, 14, 5)] * len(spellings)


@pytest.mark.parametrize(
    "text", ["2023-02-29", "2024-03-15 25:00", "2024-03-15 13:00 PM", "2024-03-15 1:00 EST", "7"]
)
def test_text_that_is_no_date_is_an_error_or_null(text):
    with pytest.raises(fp.DataError, match=r"record 2, column 'x'.*strict=False"):
        apply(fp.parse_datetime, of("NA", text))
    assert apply(lambda x: fp.parse_datetime(x, strict=False), of(text)) == [None]


def test_formats_and_orders():
    for text, options, expected in [
        ("01/02/2024", {"date_order": "dmy"}, utc(2024, 2, 1)),
        ("1/2/69", {"date_order": "mdy"}, utc(1969, 1, 2)),
        ("20240201", {"format": "%Y%m%d"}, utc(2024, 2, 1)),
        ("2024-02", {"format": "%Y-%m", "time_zone": "Asia/Tokyo"}, utc(2024, 1, 31, 15)),
        ("2024 1:00:00.25 +0100", {"format": "%Y %T.%f %z"}, utc(2024, 1, 1, 0, 0, 0, 250_000)),
        ("9999-12-31", {"format": "%F"}, utc(9999, 12, 31)),
    ]:
        assert apply(lambda x, o=options: fp.parse_datetime(x, **o), of(text)) == [expected]
    with pytest.raises(fp.DataError, match=r"ambiguous.*date_order"):
        apply(lambda x: fp.parse_datetime(x, strict=False), of("01/02/2024"))


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda t: t + t, "cannot add timestamp and timestamp"),
        (lambda t: t > 5, "cannot combine timestamp with int64"),
        (fp.sum, "not timestamp"),
        (lambda t: fp.cast(t, "float32"), "to_epoch"),
        (lambda t: fp.datetime_part(t, "hours"), "expected one of `year`"),
        (lambda t: fp.datetime_part(t, "hour", time_zone="Europe/Pari"), "'Europe/Paris'"),
        (lambda t: fp.format_datetime(t, "%J"), "%J"),
        (lambda t: fp.parse_datetime(fp.format_datetime(t), "%d.%m", strict=False), "%d.%m"),
    ],
)
def test_what_makes_no_sense_is_refused_while_tracing(function, message):
    with pytest.raises(fp.TraceError, match=message):
        apply(function, of(utc(2024, 1, 1)))


def test_every_form_of_a_date_is_the_same_instant():
    day = utc(1969, 7, 20)
    kinds = [pa.date32(), pa.date64(), *(pa.timestamp(unit) for unit in ["s", "ms", "us", "ns"])]
    tables = [pa.table({"x": pa.array([day.date(), None]).cast(kind)}) for kind in kinds]
    tables.append(pa.table({"x": pa.array([None, day, None], pa.timestamp("s", "Asia/Tokyo"))})[1:])
    fitted = fp.analyze(dict, tables[0])
    for table in [*tables, pa.table({"x": ["1969-07-20", None]})]:
        assert fitted.transform(table).to_pydict() == {"x": [day, None]}
    elsewhere = day.astimezone(timezone(timedelta(hours=-4)))
    for value in [day.date(), elsewhere, pd.Timestamp(day), np.datetime64("1969-07-20", "ns")]:
        assert fitted.transform_row({"x": value}) == {"x": day}
    assert fitted.transform_row({"x": pd.NaT}) == {"x": None}
    with pytest.raises(fp.DataError, match="expected a timestamp"):
        fitted.transform_row({"x": 5})


@pytest.mark.parametrize("format", ["parquet", "tfrecord"])
def test_timestamps_survive_saving_and_writing(tmp_path, format):
    pq.write_table(TIMES.to_arrow(), tmp_path / "in.parquet")
    fitted = fp.analyze(lambda x: {"t": fp.impute(x["t"], "median")}, tmp_path / "in.parquet")
    fitted.transform(tmp_path / "in.parquet").write(tmp_path / "out", format=format)
    graph = tmp_path / "out/transform_graph"
    schema = graph / "transformed_metadata/schema.pbtxt"
    written = fp.read(tmp_path / "out/transformed_examples/Split-train", schema=schema)
    assert written.to_polars().equals(fp.load(graph).transform(TIMES))


def test_tensorflow_style_sees_microseconds():
    table = pa.table({"x": [utc(1970, 1, 1, 0, 0, 1)]})
    for schema in [None, {"x": "timestamp"}]:
        fitted = fp.analyze(lambda x: {"y": tf.reshape(x["x"], [-1]) + 1}, table, schema=schema)
        assert fitted.transform(table)["y"].to_pylist() == [1_000_001]
