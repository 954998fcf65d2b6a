"""Values that each dataset has for itself."""

import polars as pl
import pytest

import fullpass as fp


def rows(*values):
    return [{"x": value} for value in values]


def column(table, name):
    return [row[name] for row in table]


def shares(inputs):
    x = inputs["x"]
    return {"share": x / fp.per_dataset(fp.sum(x)), "of_fit": x / fp.max(x)}


def test_the_analyzer_is_saved_in_place_of_its_value(tmp_path):
    for name, data in [("a", rows(3, 10)), ("b", rows(10, 1, 7))]:
        fp.analyze(shares, data).save(tmp_path / name)
    for file in ["fullpass.constants", "transformed_metadata/schema.pbtxt"]:
        assert (tmp_path / "a" / file).read_bytes() == (tmp_path / "b" / file).read_bytes()
    fitted = fp.load(tmp_path / "a")
    assert fitted.transform(rows(1, 3)) == [
        {"share": 0.25, "of_fit": 0.1},
        {"share": 0.75, "of_fit": 0.3},
    ]
    assert "each dataset has its own\n  sum(x) at test_per_dataset.py" in str(fitted.explain())
    with pytest.raises(fp.UsageError, match=r"'share' .* uses a per_dataset value"):
        fitted.transform_row({"x": 1})
    with pytest.raises(fp.UsageError, match="cannot undo 'share'"):
        fitted.inverse("share", [0.5])


def test_each_split_has_its_own_value_even_in_the_fit(tmp_path):
    def preprocessing_fn(inputs):
        return {"share": fp.scale_to_0_1(shares(inputs)["share"])}

    splits = {"a": rows(1, 3), "b": rows(50, 50)}
    options = {"transform": {"c": rows(7)}, "passthrough": ["x"], "stats": True}
    fp.run(preprocessing_fn, analyze=splits, output=tmp_path / "out", **options)
    written = pl.read_parquet(tmp_path / "out/transformed_examples/*/*")
    assert written.rows() == [(0.0, 1), (1.0, 3), (0.5, 50), (0.5, 50), (1.5, 7)]


def test_what_the_analyzer_reads_stays_fitted():
    def preprocessing_fn(inputs):
        top = fp.per_dataset(fp.max(fp.scale_to_0_1(inputs["x"])))
        centred = inputs["x"] - fp.per_dataset(fp.mean(inputs["x"]))
        return {"top": top, "farthest": fp.per_dataset(fp.max(centred))}

    fitted, refitted = (fp.analyze(preprocessing_fn, rows(0, top)) for top in (10, 20))
    assert fitted.transform(rows(1, 5)) == [{"top": 0.5, "farthest": 2.0}] * 2
    assert not fp.diff(fitted, refitted).is_breaking


def test_a_vocabulary_of_each_dataset_leaves_no_token_behind(tmp_path):
    def preprocessing_fn(inputs):
        return {
            "rank": fp.apply_vocabulary(inputs["x"], fp.per_dataset(fp.vocabulary(inputs["x"])))
        }

    fp.analyze(preprocessing_fn, rows("secret")).save(tmp_path / "graph")
    assert not any(b"secret" in path.read_bytes() for path in tmp_path.glob("graph/fullpass.*"))
    assert column(fp.load(tmp_path / "graph").transform(rows("p", "q", "q")), "rank") == [1, 0, 0]


@pytest.mark.filterwarnings("error")
def test_an_empty_dataset_gives_no_rows():
    assert fp.analyze(shares, rows(1.5)).transform([]) == []


def test_a_warning_about_the_dataset_reaches_the_user():
    fitted = fp.analyze(lambda inputs: {"m": fp.per_dataset(fp.mean(inputs["x"]))}, rows(1.0))
    with pytest.warns(fp.DataWarning, match="'x' has 1 NaN"):
        assert column(fitted.transform(rows(2.0, float("nan"))), "m") == [2.0, 2.0]


class Count:
    def create_accumulator(self):
        return 0

    def add_input(self, count, batches):
        return count + len(batches[0])

    def merge_accumulators(self, counts):
        return sum(counts)

    def extract_output(self, count):
        return [count]


@pytest.mark.parametrize(
    ("value", "message"),
    [
        (fp.scale_to_0_1, "the result of an analyzer, .* not a column"),
        (lambda x: 3, "not a known value"),
        (fp.vocabulary, "the shape of output 'y' would differ"),
        (
            lambda x: fp.combine([x], Count(), output_dtypes=["int64"], output_shapes=[[]])[0],
            "an analyzer in Python",
        ),
    ],
)
def test_what_cannot_be_found_anew_is_refused(value, message):
    with pytest.raises(fp.TraceError, match=message):
        fp.analyze(lambda inputs: {"y": fp.per_dataset(value(inputs["x"]))}, rows(1, 2))
