"""Frames, rows and functions with the flaws that real ones have."""

import datetime

import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import fullpass as fp

X = [1.0, 3.0]
HUGE = pl.Series([1, 2], dtype=pl.Int128)
NOON = datetime.time(12)
WITH_UNREADABLE = {
    "pandas mixed": pd.DataFrame({"x": X, "odd": [1, "a"], "complex": [1j, 2j]}),
    "pandas huge": pd.DataFrame({"x": X, "odd": [2**70, 1]}),
    "polars objects": pl.DataFrame({"x": X, "odd": pl.Series([object()] * 2, dtype=pl.Object)}),
    "polars Int128": pl.LazyFrame({"x": X, "odd": HUGE}),
    "polars struct": pl.DataFrame({"x": X, "odd": pl.DataFrame({"a": HUGE}).to_struct()}),
    "rows": [{"x": 1.0, "odd": NOON}, {"x": 3.0, "nested": {}}],
}


def scale(inputs):
    return {"y": fp.scale_to_z_score(inputs["x"])}


def ys(result):
    if isinstance(result, list):
        return [row["y"] for row in result]
    return list((result.collect() if isinstance(result, pl.LazyFrame) else result)["y"])


@pytest.mark.parametrize("kind", WITH_UNREADABLE)
@pytest.mark.parametrize("schema", [None, {"x": "float32", "odd": "string?"}])
def test_an_unreadable_column_is_an_error_only_if_it_is_used(kind, schema):
    data = WITH_UNREADABLE[kind]
    assert ys(fp.analyze(scale, data, schema=schema).transform(data)) == [-1, 1]
    with pytest.raises(fp.DataError, match="column 'odd'") as raised:
        fp.analyze(lambda inputs: {"y": fp.is_missing(inputs["odd"])}, data, schema=schema)
    assert raised.value.column == "odd"


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_a_frame_that_lacks_an_input_says_so(frame):
    with pytest.raises(fp.SchemaError, match="no column named 'x'; did you mean 'X'"):
        fp.analyze(scale, [{"x": 1}]).transform(frame({"X": [1]}))


def test_pandas_columns_may_share_a_name_that_is_not_used():
    frame = pd.DataFrame([[1, 0, 0], [3, 0, 0]], columns=["x", "twice", "twice"])
    assert ys(fp.analyze(scale, frame).transform(frame)) == [-1, 1]
    with pytest.raises(fp.SchemaError, match="several columns are named 'twice'"):
        fp.analyze(lambda inputs: {"y": fp.sum(inputs["twice"])}, frame)


def test_polars_columns_may_hold_only_nulls():
    def function(inputs):
        return {"x": fp.impute(inputs["x"], "mean"), "list": inputs["list"] + 1}

    fitted = fp.analyze(function, [{"x": 2.0, "list": [1]}])
    request = pl.DataFrame({"x": [None], "list": [[]], "unused": [None]})
    assert fitted.transform(request).to_dicts() == [{"x": 2.0, "list": []}]
    assert fp.analyze(dict, request).inputs["x"] == "string?"


def test_integers_in_lists_with_nulls_stay_exact_in_pandas():
    frame = pd.DataFrame({"ids": [[2**53 + 1, None], None, []]}, index=[7, 8, 9])
    assert list(fp.analyze(dict, frame).transform(frame)["ids"]) == list(frame["ids"])


def test_nan_is_null_in_pandas_alone():
    fitted = fp.analyze(lambda inputs: {"y": fp.fill_missing(inputs["x"], 0)}, [{"x": 1.0}])
    assert ys(fitted.transform(pd.DataFrame({"x": [float("nan")]}))) == [0]
    assert pd.isna(fitted.transform_row({"x": float("nan")})["y"])


@pytest.mark.parametrize("column", [pd.Series, pl.Series, pa.array])
def test_one_column_is_not_a_table(column):
    with pytest.raises(fp.UsageError, match="data must be"):
        fp.analyze(scale, column(X))


def test_reading_nothing_says_so(tmp_path):
    (tmp_path / "empty.csv").touch()
    with pytest.raises(fp.DataError, match="no rows"):
        fp.read(tmp_path / "empty.csv").to_arrow()
    with pytest.raises(fp.UsageError, match="at least one name"):
        fp.read(tmp_path / "empty.csv", columns=[])


def test_a_wrong_type_names_its_column():
    with pytest.raises(fp.TraceError, match=r"column 'x': .* numbers, not string") as raised:
        fp.analyze(scale, [{"x": "a"}])
    assert raised.value.column == "x"


@pytest.mark.parametrize(
    ("mistake", "advice"),
    [
        (lambda x: f"id-{x}", "fp.as_string"),
        (lambda x: x == None, "fp.is_missing"),  # noqa: E711
        (lambda x: x != None, "fp.is_missing"),  # noqa: E711
    ],
)
def test_python_that_would_give_every_row_one_value_is_refused(mistake, advice):
    with pytest.raises(fp.TraceError, match=advice):
        fp.analyze(lambda inputs: {"y": mistake(inputs["x"])}, [{"x": 1}])


def test_polars_names_are_not_patterns():
    frame = pl.DataFrame({"": [1], "^x.*$": [2], "xy": [3]})
    assert fp.analyze(dict, frame).transform(frame).to_dicts() == frame.to_dicts()
    starred = pl.DataFrame({"x": X, "*": pl.Series([object()] * 2, dtype=pl.Object)})
    assert ys(fp.analyze(scale, starred).transform(starred)) == [-1, 1]


def test_a_null_list_within_a_list_is_empty():
    table = pa.table({"x": [[None, [1]]]})
    assert fp.analyze(dict, table).transform(table).to_pylist() == [{"x": [[], [1]]}]


def scale_x(inputs):
    return {"x": fp.scale_to_z_score(inputs["x"])}


def test_a_stray_word_in_the_sample_names_its_record(tmp_path):
    (tmp_path / "data.csv").write_text("x\n1.5\noops\n")
    with pytest.raises(fp.DataError, match=r"data\.csv, record 2, column 'x'.*oops"):
        fp.analyze(scale_x, tmp_path / "data.csv")


def test_one_wider_shard_among_many_widens_the_type(tmp_path):
    for number in range(40):
        values = pa.array([0.1], pa.float64() if number == 37 else pa.float32())
        pq.write_table(pa.table({"x": values}), tmp_path / f"{number:02}.parquet")
    assert fp.analyze(dict, tmp_path).inputs == {"x": "float64?"}


@pytest.mark.parametrize("kind", [list, pa.Table.from_pylist])
def test_a_float_too_large_is_an_error(kind):
    with pytest.raises(fp.DataError, match="record 2, column 'x'"):
        fp.analyze(scale_x, kind([{"x": 1.0}, {"x": 1e300}]), schema={"x": "float32"})
    with pytest.raises(fp.DataError, match="too far apart"):
        fp.analyze(scale_x, kind([{"x": -1e200}, {"x": 1e200}]))


def test_saving_again_deletes_nothing_of_the_users(tmp_path):
    fitted = fp.analyze(scale_x, [{"x": 1.0}])
    fitted.save(tmp_path)
    (tmp_path / "mine.txt").touch()
    with pytest.raises(fp.UsageError, match=r"mine\.txt"):
        fitted.save(tmp_path)
    assert (tmp_path / "mine.txt").exists()


@pytest.mark.filterwarnings("error")
def test_counting_keys_warns_of_nothing():
    def function(inputs):
        return {"counts": fp.count_per_key(inputs["k"])[1]}

    assert fp.analyze(function, [{"k": "a"}, {"k": "a"}]).transform_row({}) == {"counts": [2]}


def test_leading_zeros_are_text_natively_and_a_number_to_tfx(tmp_path):
    (tmp_path / "data.csv").write_text("month\n12\n05\n")
    (tmp_path / "module.py").write_text("def preprocessing_fn(inputs):\n    return inputs\n")
    assert fp.analyze(dict, tmp_path / "data.csv").inputs == {"month": "string?"}
    assert fp.analyze(tmp_path / "module.py", tmp_path / "data.csv").inputs == {"month": "int64[1]"}
