"""DataFrames, and ML pipelines."""

import datetime

import pyarrow as pa
import pytest
from cluster_jobs import ANALYZERS, GROUPS, OWN_CODE, sales, write_module
from pyspark.ml import Pipeline, PipelineModel

import fullpass as fp
from fullpass.runners.spark import Preprocessor

TABLE = sales(600)


@pytest.fixture
def frame(spark, tmp_path):
    spark.conf.set("spark.fullpass.tempDir", str(tmp_path / "temporary"))
    return spark.createDataFrame(TABLE).repartitionByRange(3, "id").sortWithinPartitions("id")


def assert_close(frame, expected):
    """The frame's partitions are other files than the table is, so floats agree to rounding."""
    got = frame.toArrow()
    assert got.column_names == expected.column_names
    for name in got.column_names:
        values = expected[name].to_pylist()
        is_float = pa.types.is_floating(expected[name].type)
        assert got[name].to_pylist() == (pytest.approx(values, rel=1e-6) if is_float else values)


@pytest.mark.parametrize("source", [ANALYZERS, GROUPS, OWN_CODE], ids=["all", "groups", "own"])
def test_fitting_and_transforming(source, frame, tmp_path):
    module = write_module(tmp_path, source)
    fitted = fp.analyze(module, frame)
    assert not list((tmp_path / "temporary").iterdir())
    assert_close(fitted.transform(frame), fp.analyze(module, TABLE).transform(TABLE))


def test_lists_structs_and_timestamps(spark):
    def preprocessing_fn(inputs):
        words = fp.compute_and_apply_vocabulary(inputs["words"])
        kind = fp.compute_and_apply_vocabulary(inputs["car.kind"])
        return {"words": words, "kind": fp.one_hot(kind, 2), "at": inputs["at"]}

    at = datetime.datetime(2024, 5, 1, 12, tzinfo=datetime.timezone.utc)
    rows = [(["a", "b", "a"], ("van",), at, 1), ([], ("cab",), None, 2)]
    frame = spark.createDataFrame(
        rows, "words array<string>, car struct<kind string>, at timestamp, n int"
    )
    assert fp.fit_transform(preprocessing_fn, frame)[1].toArrow().to_pylist() == [
        {"words": [0, 1, 0], "kind": [1, 0], "at": at},
        {"words": [], "kind": [0, 1], "at": None},
    ]


def test_a_stage_of_an_ml_pipeline_saves_with_it(frame, tmp_path):
    def preprocessing_fn(inputs):
        fp.filter(inputs["label"] == 1)
        return {"amount": fp.scale_to_0_1(inputs["amount"]), "odd": inputs["id"] % 2}

    Pipeline(stages=[Preprocessor(preprocessing_fn)]).fit(frame).save(str(tmp_path / "model"))
    got = PipelineModel.load(str(tmp_path / "model")).transform(frame).toArrow().to_pylist()
    fitted = fp.analyze(preprocessing_fn, TABLE)
    assert got == [row | fitted.transform_row(row) for row in TABLE.to_pylist()]


def test_mistakes_are_found_on_the_driver(frame, tmp_path):
    with pytest.raises(fp.TraceError, match="amount"):
        fp.analyze(lambda inputs: {"x": inputs["amonut"]}, frame)
    with pytest.raises(fp.UsageError, match="knows files"):
        fp.analyze(lambda inputs: inputs, frame, cache=tmp_path)
    fitted = fp.analyze(lambda inputs: {"x": inputs["amount"]}, TABLE)
    with pytest.raises(fp.Error, match="amount"):
        fitted.transform(frame.drop("amount"))
