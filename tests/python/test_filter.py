"""Filters drop rows from the fit and from datasets, and never a served row."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

import fullpass as fp

ROWS = [{"x": 4, "ok": True}, {"x": 99, "ok": False}, {"x": -9, "ok": None}, {"x": 12, "ok": True}]


def checked(inputs):
    scaled = fp.scale_to_0_1(inputs["x"])
    fp.filter(inputs["ok"])
    return {"y": scaled}


def test_rows_leave_the_fit_and_the_data_but_are_still_served(tmp_path):
    fitted, rows = fp.fit_transform(checked, ROWS)
    fitted.save(tmp_path / "graph")
    loaded = fp.load(tmp_path / "graph")
    assert rows == loaded.transform(ROWS) == [{"y": 0.0}, {"y": 1.0}]
    assert loaded.transform(ROWS[1:3]) == []
    assert loaded.transform_row({"x": 6, "ok": False}) == loaded.transform_row({"x": 6})
    assert list(loaded.inputs) == ["x"]
    assert loaded.explain().transform_columns == loaded.explain().analyze_columns == ["ok", "x"]
    assert loaded.without("ok").transform([{"x": 6}]) == [{"y": 0.25}]
    assert "filter 1\n    removed" in str(fp.diff(loaded, loaded.without("ok")))


def test_a_misspelt_key_is_refused_as_it_is_in_a_row():
    def function(inputs):
        fp.filter(inputs["amount"] > 0)
        return {"shop": inputs["shop"]}

    fitted = fp.analyze(function, [{"shop": "a", "amount": 1}])
    assert fitted.transform([{"shop": "a", "amount": 1, "note": ""}]) == [{"shop": "a"}]
    with pytest.raises(fp.DataError, match=r"record 2, column 'amount'.*'amuont'"):
        fitted.transform([{"shop": "a", "amount": 1}, {"shop": "a", "amuont": 1}])


def test_a_pandas_row_keeps_its_label():
    frame = pd.DataFrame(ROWS, index=list("abcd"))
    assert fp.fit_transform(checked, frame)[1].to_dict() == {"y": {"a": 0.0, "d": 1.0}}


@pytest.mark.parametrize("format", ["parquet", "csv", "jsonl", "arrow", "tfrecord"])
def test_a_job_writes_and_counts_the_rows_that_are_kept(tmp_path, format):
    for name, rows in [("0", ROWS), ("1", ROWS[1:3])]:
        pl.DataFrame(rows).write_csv(tmp_path / f"{name}.csv")
    options = {"format": format, "passthrough": ["x"], "stats": True}
    report = fp.run(checked, analyze=tmp_path / "*.csv", output=tmp_path / "out", **options)
    assert "train: 2 rows" in str(report)
    written = fp.read(tmp_path / "out/transformed_examples/Split-train/*").to_arrow()
    assert written.to_pylist() == [{"y": 0.0, "x": 4}, {"y": 1.0, "x": 12}]


def test_a_dropped_row_cannot_fail_and_an_error_names_the_record_in_the_file(tmp_path):
    def preprocessing_fn(inputs):
        fp.filter(inputs["text"] != "none")
        fp.filter(fp.to_number(inputs["text"], "int64") != 0)
        return {"y": 12 // fp.to_number(inputs["text"], "int64")}

    fitted, rows = fp.fit_transform(preprocessing_fn, [{"text": t} for t in ["none", "0", "4"]])
    assert rows == [{"y": 3}]
    (tmp_path / "bad.csv").write_text("text\nnone\n0\n4\nfour\n")
    with pytest.raises(fp.DataError, match=r"bad.csv, record 4, column 'text'"):
        fitted.transform(tmp_path / "bad.csv").to_arrow()


def test_conditions_see_what_earlier_filters_keep():
    generator = np.random.default_rng(0)
    frame = pl.DataFrame({"k": generator.integers(0, 300, 2000), "x": generator.normal(size=2000)})

    def preprocessing_fn(inputs):
        x, groups = inputs["x"], fp.group_by(inputs["k"])
        fp.filter(x > -1)
        fp.filter(x < fp.mean(x) + 1)
        fp.filter(groups.count() > 3)
        fp.filter(x > fp.per_dataset(fp.min(x)))
        return {"k": inputs["k"], "x": x - fp.mean(x), "rows": groups.broadcast(groups.count())}

    x, rows = pl.col("x"), pl.len().over("k").cast(pl.Int64)
    kept = frame.filter(x > -1).filter(x < x.mean() + 1).filter(rows > 3).filter(x > x.min())
    expected = kept.select("k", x - x.mean(), rows=rows)
    fitted, result = fp.fit_transform(preprocessing_fn, frame)
    assert result.drop("x").equals(expected.drop("x"))
    np.testing.assert_allclose(result["x"], expected["x"], atol=1e-12)
    planned = fp.explain(preprocessing_fn, {"k": "int64", "x": "float64"})
    assert len(planned.passes) == len(fitted.explain().passes) == 2


def test_a_condition_on_groups_drops_whole_groups_and_leaves_rows_servable():
    def preprocessing_fn(inputs):
        fp.filter(fp.group_by(inputs["k"]).count() > 1)
        return {"x": fp.scale_to_0_1(inputs["x"])}

    rows = [{"k": 1, "x": 0}, {"k": 2, "x": 99}, {"k": 1, "x": 8}]
    fitted, kept = fp.fit_transform(preprocessing_fn, rows)
    assert kept == [{"x": 0.0}, {"x": 1.0}]
    assert fitted.transform_row({"x": 2}) == {"x": 0.25}


def test_the_cache_tells_one_filter_from_another(tmp_path):
    pl.DataFrame({"x": [1, 2, 3, 10]}).write_csv(tmp_path / "data.csv")

    def fit(bound):
        def preprocessing_fn(inputs):
            if bound:
                fp.filter(inputs["x"] < bound)
            return {"y": inputs["x"] / fp.sum(inputs["x"], name="total")}

        options = {"output": tmp_path / "out", "cache": tmp_path / "cache", "overwrite": True}
        report = fp.run(preprocessing_fn, analyze=tmp_path / "data.csv", **options)
        return fp.load(tmp_path / "out").values["total"], "reused 1 of 1" in str(report)

    expected = [(16, False), (6, False), (3, False), (6, True), (16, True)]
    assert [fit(bound) for bound in [None, 4, 3, 4, None]] == expected


def test_a_condition_is_one_bool():
    def preprocessing_fn(inputs):
        fp.filter(inputs["x"])
        return inputs

    with pytest.raises(fp.TraceError, match="one bool for each row, not int64"):
        fp.analyze(preprocessing_fn, ROWS)
