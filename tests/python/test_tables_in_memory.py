"""Each kind of table goes in and comes back as the same kind."""

import datetime
import sys
from decimal import Decimal

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import fullpass as fp

NOON = datetime.datetime(2024, 7, 1, 12, tzinfo=datetime.timezone.utc)
TABLE = pa.table(
    {
        "kind": pa.array(["a", None]).dictionary_encode(),
        "view": pa.array(["longer than twelve bytes", None], pa.string_view()),
        "lists": [[[1, 2], []], None],
        "at": pa.array([NOON, None], pa.timestamp("ns", "Asia/Tokyo")),
        "day": [NOON.date(), None],
        "price": [Decimal("1.10"), None],
        "user": [{"age": 3, "tags": [{"t": "x"}]}, None],
    }
)
ROW = {
    "kind": "a",
    "view": "longer than twelve bytes",
    "lists": [[1, 2], []],
    "at": NOON,
    "day": NOON.replace(hour=0),
    "price": 1.1,
    "user.age": 3,
    "user.tags.t": ["x"],
}
KINDS = {
    "pyarrow": (lambda: TABLE, pa.Table.to_pylist),
    "batch": (lambda: TABLE.to_batches()[0], pa.RecordBatch.to_pylist),
    "polars": (lambda: pl.DataFrame(TABLE), pl.DataFrame.to_dicts),
    "lazy": (lambda: pl.LazyFrame(TABLE), lambda frame: frame.collect().to_dicts()),
    "pandas": (TABLE.to_pandas, lambda frame: pa.Table.from_pandas(frame).to_pylist()),
    "rows": (TABLE.to_pylist, list),
}


def same(data):
    return fp.analyze(dict, data).transform(data)


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_gives_the_same_values_as_its_own_kind(kind):
    make, to_rows = KINDS[kind]
    result = same(make())
    assert type(result) is type(make())
    assert to_rows(result) == [ROW, dict.fromkeys(ROW)]


def test_pandas_without_pyarrow_names_the_extra(monkeypatch):
    frame = pd.DataFrame({"x": [1.0]})
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(fp.UsageError, match=r"needs pyarrow.*fullpass\[pandas\]"):
        fp.analyze(lambda inputs: {"x": inputs["x"]}, frame)


def test_pandas_keeps_its_index():
    index = pd.MultiIndex.from_tuples([("a", 2), ("a", 2)], names=["k", "n"])
    frame = pd.DataFrame({"x": pd.array([2**53 + 1, None], "Int64")}, index)
    pd.testing.assert_frame_equal(same(frame), frame)
