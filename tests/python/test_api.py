"""Fitting, applying, saving and serving from Python."""

import json
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq
import pytest

import fullpass as fp

TRIPS = [
    {"fare": 10.0, "company": "Blue", "delay": 0},
    {"fare": None, "company": "Red", "delay": 40},
    {"fare": 30.0, "company": "Blue", "delay": 20},
    {"fare": 20.0, "company": None, "delay": None},
]
FEATURES = [
    {"fare": 0.0, "company": 0, "late": False},
    {"fare": 0.5, "company": 1, "late": True},
    {"fare": 1.0, "company": 0, "late": False},
    {"fare": 0.5, "company": None, "late": None},
]


def preprocessing_fn(inputs):
    company = inputs["company"]
    return {
        "fare": fp.scale_to_0_1(fp.impute(inputs["fare"], "mean")),
        "company": fp.compute_and_apply_vocabulary(
            company, num_oov_buckets=1, vocab_filename="company"
        ),
        "late": inputs["delay"] - fp.mean(inputs["delay"], name="usual_delay") > 15,
    }


@pytest.fixture(scope="module")
def fitted():
    return fp.analyze(preprocessing_fn, TRIPS)


TABLES = {
    "list": (list, list),
    "table": (pa.Table.from_pylist, pa.Table.to_pylist),
    "batch": (pa.RecordBatch.from_pylist, pa.RecordBatch.to_pylist),
    "reader": (
        lambda rows: pa.Table.from_pylist(rows).to_reader(1),
        lambda r: r.read_all().to_pylist(),
    ),
    "polars": (pl.DataFrame, pl.DataFrame.to_dicts),
    "lazy": (pl.LazyFrame, lambda frame: frame.collect().to_dicts()),
    "pandas": (pd.DataFrame, lambda frame: pa.Table.from_pandas(frame).to_pylist()),
}


@pytest.mark.parametrize("kind", TABLES)
def test_a_table_comes_back_as_the_kind_it_was(kind):
    make, rows_of = TABLES[kind]
    result = fp.analyze(preprocessing_fn, make(TRIPS)).transform(make(TRIPS))
    assert type(result) is type(make(TRIPS))
    assert rows_of(result) == FEATURES


def test_pandas_keeps_its_index_and_its_large_integers():
    frame = pd.DataFrame({"id": pd.array([2**62 + 1, None], "Int64")}, index=["a", "b"])
    result = fp.analyze(dict, frame).transform(frame)
    pd.testing.assert_frame_equal(result, frame)


@pytest.mark.parametrize("write", [pq.write_table, pa.csv.write_csv])
def test_files_give_a_lazy_dataset(tmp_path, write):
    for number in range(2):
        write(pa.Table.from_pylist(TRIPS[2 * number : 2 * number + 2]), tmp_path / f"part-{number}")
    dataset = fp.analyze(preprocessing_fn, tmp_path / "part-*").transform(tmp_path / "part-*")
    assert isinstance(dataset, fp.Dataset)
    assert dataset.to_arrow().to_pylist() == dataset.to_polars().to_dicts() == FEATURES
    assert pa.RecordBatchReader.from_stream(dataset).read_all().to_pylist() == FEATURES
    dataset.write(tmp_path / "out")
    assert fp.read(tmp_path / "out/transformed_examples").to_arrow().to_pylist() == FEATURES
    assert fp.read(tmp_path / "part-0", columns=["delay"]).to_pandas()["delay"].tolist() == [0, 40]


def test_a_fit_can_be_read(fitted):
    assert fitted.values == {"usual_delay": 20.0}
    assert fitted.vocabulary("company") == ["Blue", "Red"]
    assert fitted.outputs == {"fare": "float32", "company": "int64?", "late": "bool?"}
    assert [scan["columns"] for scan in fitted.explain().passes] == [
        ["company", "delay", "fare"],
        ["fare"],
    ]
    with pytest.raises(fp.UsageError, match="did you mean 'company'"):
        fitted.vocabulary("compnay")


def test_a_row_may_leave_out_what_is_missing(fitted):
    row = {"fare": np.float32(15), "company": "Green", "request_id": object()}
    assert fitted.transform_row(row) == {"fare": 0.25, "company": 2, "late": None}


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"faer": 1}, "column 'fare': absent, but 'faer' is given"),
        ({"fare": "12"}, "column 'fare': expected float64, found \"12\""),
        ({"delay": 1.5}, "column 'delay': expected int64, found 1.5"),
        ({"delay": 2**70}, "column 'delay': .* does not fit in int64"),
    ],
)
def test_a_bad_row_names_its_column(fitted, row, message):
    with pytest.raises(fp.DataError, match=message):
        fitted.transform_row(row)
    with pytest.raises(fp.DataError, match=f"record 2, {message}"):
        fitted.transform([{}, row])


def test_a_schema_can_require_an_input():
    schema = {"a": "float32", "b": "float32?", "bb": "string?"}
    fitted = fp.analyze(lambda x: {"sum": x["a"] + x["b"]}, [{"a": 1, "b": 2}], schema=schema)
    assert fitted.transform_row({"a": 1, "bb": "not a misspelling"}) == {"sum": None}
    with pytest.raises(fp.DataError, match="column 'a': a value is required"):
        fitted.transform_row({"b": 1})


def test_without_drops_only_what_needs_the_input(fitted):
    served = fitted.without("delay")
    assert list(served.inputs) == ["company", "fare"]
    assert served.transform(pa.table({"fare": [30.0], "company": ["Red"]})).to_pylist() == [
        {"fare": 1.0, "company": 1}
    ]
    with pytest.raises(fp.UsageError, match="did you mean 'delay'"):
        fitted.without("dealy")
    with pytest.raises(fp.UsageError, match="'late' is an output; to drop it, name a raw column"):
        fitted.without("late")


@pytest.mark.parametrize("source", ["out", "out/*", "out/transform_graph"])
def test_reading_a_whole_output_folder_says_where_its_rows_are(source, tmp_path):
    fp.run(dict, analyze=[{"x": 1}], output=tmp_path / "out")
    with pytest.raises(fp.UsageError, match="rows are in its transformed_examples/Split-"):
        fp.read(tmp_path / source).to_arrow()


def test_a_saved_transform_can_be_moved(fitted, tmp_path):
    fitted.save(tmp_path / "first")
    fitted.save(tmp_path / "first")
    loaded = fp.load(shutil.move(tmp_path / "first", tmp_path / "second"))
    assert loaded.transform(TRIPS) == FEATURES
    assert (loaded.values, str(loaded.explain())) == (fitted.values, str(fitted.explain()))
    assert (tmp_path / "second/transform_fn/assets/company").read_text() == "Blue\nRed\n"
    with pytest.raises(fp.UsageError, match="not a saved transform"):
        fitted.save(tmp_path)


@pytest.mark.parametrize("name", ["fullpass.constants", "transform_fn/assets/company"])
def test_a_changed_file_is_noticed(fitted, tmp_path, name):
    fitted.save(tmp_path)
    with (tmp_path / name).open("ab") as file:
        file.write(b"x")
    with pytest.raises(fp.DataError, match=f"{name}: changed or damaged"):
        fp.load(tmp_path)


def test_a_newer_format_is_refused_by_name(fitted, tmp_path):
    fitted.save(tmp_path)
    (tmp_path / "fullpass.json").write_text(json.dumps({"format_version": 99, "new": []}))
    with pytest.raises(fp.Error, match="format version 99"):
        fp.load(tmp_path)


def test_threads_may_share_a_transform(fitted):
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(fitted.transform_row, TRIPS * 200)) == FEATURES * 200


def test_python_runs_on_while_rust_works():
    """Rust waits here for a Python thread, which could never start if the GIL were held."""
    started, answered = threading.Event(), threading.Event()

    def ask(values):
        started.set()
        assert answered.wait(30)
        return values

    def function(inputs):
        return {"x": fp.mean(fp.apply_python(ask, inputs["x"], dtype="float64"))}

    with ThreadPoolExecutor(1) as pool:
        fitting = pool.submit(fp.analyze, function, pa.table({"x": [1.0, 3.0]}))
        assert started.wait(30)
        answered.set()
        assert fitting.result().transform_row({}) == {"x": 2.0}


def test_an_unknown_column_offers_the_nearest():
    with pytest.raises(fp.TraceError, match="no column named 'fair'; did you mean 'fare'"):
        fp.analyze(lambda inputs: {"x": inputs["fair"]}, TRIPS)


def test_a_value_that_an_operator_refuses_names_its_record_and_line():
    def function(inputs):
        return {"x": fp.sum(100 // inputs["delay"])}

    with pytest.raises(fp.DataError, match="division of 100 by zero") as raised:
        fp.analyze(function, TRIPS[::-1])
    assert (raised.value.record, raised.value.column) == (4, "delay")
    assert f"test_api.py:{function.__code__.co_firstlineno + 1}" in str(raised.value)


def test_values_left_out_of_a_fit_are_warned_of():
    with pytest.warns(fp.DataWarning, match="column 'x' has 1 NaN or infinite values"):
        fp.analyze(lambda inputs: {"x": fp.scale_to_0_1(inputs["x"])}, pa.table({"x": [1, np.inf]}))


def test_no_rows_is_an_error():
    empty = pa.table({"x": pa.array([], pa.float32())})
    with pytest.raises(fp.DataError, match="no rows"):
        fp.analyze(lambda inputs: {"x": fp.scale_to_0_1(inputs["x"])}, empty)


def test_a_datasets_types_are_a_schema_for_it(tmp_path):
    (tmp_path / "trips.jsonl").write_text('{"fare": 4.5, "at": "2024-03-15", "legs": [[1], []]}\n')
    trips = fp.read(tmp_path / "trips.jsonl")
    assert trips.types == {"fare": "float64?", "at": "timestamp?", "legs": "int64[*, *]?"}
    assert fp.explain(dict, trips.types).transform_columns == ["at", "fare", "legs"]
    fitted = fp.analyze(lambda x: {"y": fp.scale_to_0_1(x["fare"])}, trips, schema=trips.types)
    assert fitted.transform(trips).types == {"y": "float32?"}


@pytest.mark.parametrize(("method", "advice"), [("mean", "to fp.mean"), ("fillna", "fp.impute")])
def test_a_method_of_a_pandas_series_points_to_the_functions(method, advice):
    with pytest.raises(AttributeError, match=f"no '{method}'.* {advice}$"):
        fp.analyze(lambda inputs: {"y": getattr(inputs["x"], method)()}, [{"x": 1}])
