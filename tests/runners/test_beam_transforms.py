"""The transforms that go into a pipeline of one's own."""

import pickle
import uuid

import apache_beam as beam
import manual
import pyarrow as pa
import pytest
from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.testing.util import assert_that, equal_to
from cluster_jobs import ANALYZERS, GROUPS, OWN_CODE, sales, write_module, write_sales
from folders import files_of
from records import read_records

import fullpass as fp
from fullpass.runners import beam as fp_beam

TYPES = {"id": "int64", "shop": "string", "item": "string", "amount": "float64?", "label": "int64"}


def new_pipeline(options=("--runner=FnApiRunner",)):
    return beam.Pipeline(options=PipelineOptions(list(options)))


def collect(elements, folder):
    """Gives a function that, after the run, gives the elements."""
    folder = folder / uuid.uuid4().hex
    folder.mkdir()

    def store(every, folder):
        (folder / "all").write_bytes(pickle.dumps(every))

    _ = elements | folder.name >> beam.combiners.ToList() | f"{folder}" >> beam.Map(store, folder)
    return lambda: pickle.loads((folder / "all").read_bytes())


def counters(result):
    found = result.metrics().query()["counters"]
    totals = {}
    for counter in (counter for counter in found if counter.key.metric.namespace == "fullpass"):
        totals[counter.key.metric.name] = totals.get(counter.key.metric.name, 0) + counter.result
    return totals


def exact_fn(inputs):
    return {
        "id": inputs["id"],
        "amount": fp.scale_to_0_1(inputs["amount"]),
        "item": fp.compute_and_apply_vocabulary(inputs["item"], vocab_filename="item"),
    }


@pytest.mark.parametrize("gives_batches", [False, True])
@pytest.mark.parametrize("takes_batches", [False, True])
def test_dicts_and_record_batches(takes_batches, gives_batches, tmp_path):
    table, pipeline = sales(300), new_pipeline()
    rows = pipeline | beam.Create(table.to_batches(70) if takes_batches else table.to_pylist())
    with fp_beam.Context(tmp_path), fp_beam.Context(desired_batch_size=64):
        (rows, _), _ = (rows, TYPES) | fp_beam.AnalyzeAndTransformDataset(exact_fn, gives_batches)
    got, result = collect(rows, tmp_path), pipeline.run()
    got = pa.Table.from_batches(got()).to_pylist() if gives_batches else got()
    expected = fp.fit_transform(exact_fn, table, schema=TYPES)[1].to_pylist()
    assert sorted(got, key=lambda row: row["id"]) == expected
    assert counters(result) == {
        "rows_read": 300,
        "columns_read": 3,
        "rows_transformed": 300,
        "columns_transformed": 3,
    }


def test_from_files_to_examples_in_worker_processes(on_beam, tmp_path):
    source = ANALYZERS.replace('"target":', '"id": inputs["id"], "target":')
    module, data = write_module(tmp_path, source), write_sales(tmp_path / "sales")
    fp.run(module, analyze=data, output=tmp_path / "here", format="tfrecord", schema=TYPES)
    with new_pipeline(on_beam["runner_arg"]) as pipeline, fp_beam.Context(tmp_path / "temporary"):
        read = fp_beam.ReadRecordBatches(data, schema=TYPES)
        both = fp_beam.AnalyzeAndTransformDataset(module, output_record_batches=True)
        dataset, transform_fn = (pipeline | read, read.schema) | both
        examples = collect(dataset | fp_beam.EncodeTransformedDataset(), tmp_path)
        _ = transform_fn | fp_beam.WriteTransformFn(tmp_path / "graph")
        _ = dataset[1] | fp_beam.WriteMetadata(tmp_path / "transformed")
        _ = TYPES | "Raw" >> fp_beam.WriteMetadata(tmp_path / "raw", pipeline)
    expected = files_of(tmp_path / "here/transform_graph")
    assert files_of(tmp_path / "graph") == expected
    for folder, name in [("transformed", "transformed_metadata"), ("raw", "metadata")]:
        assert files_of(tmp_path / folder) == {"schema.pbtxt": expected[f"{name}/schema.pbtxt"]}
    shards = (tmp_path / "here").glob("transformed_examples/*/*")
    assert sorted(examples()) == sorted(record for at in shards for record in read_records(at))


def test_a_saved_transform_that_calls_python(tmp_path):
    module, rows = write_module(tmp_path, OWN_CODE), sales(20).to_pylist()
    fitted = fp.analyze(module, rows)
    fitted.save(tmp_path / "graph")
    shops = [{"shop": row["shop"]} for row in rows]
    with new_pipeline() as pipeline:
        transform_fn = pipeline | fp_beam.ReadTransformFn(tmp_path / "graph", module_file=module)
        dataset = (pipeline | beam.Create(shops), TYPES)
        got, _ = (dataset, transform_fn) | fp_beam.TransformDataset(exclude_outputs=["share"])
        got = collect(got, tmp_path)
    assert sorted(got(), key=str) == sorted(fitted.without("amount").transform(shops), key=str)


def test_a_folder_that_is_saved_over_is_read_anew(tmp_path):
    def centre(inputs):
        return {"x": inputs["x"] - fp.mean(inputs["x"])}

    for mean in (1.0, 5.0):
        fp.analyze(centre, [{"x": mean}]).save(tmp_path / "graph")
        # In this process, which outlives the pipeline.
        with beam.Pipeline("FnApiRunner", argv=[]) as pipeline:
            transform_fn = pipeline | fp_beam.ReadTransformFn(tmp_path / "graph")
            dataset = (pipeline | beam.Create([{"x": 0.0}]), {"x": "float64?"})
            got, _ = (dataset, transform_fn) | fp_beam.TransformDataset()
            assert_that(got, equal_to([{"x": -mean}]))


def test_a_cache_spares_the_files_that_it_has_seen(tmp_path):
    days = {day: write_sales(tmp_path / day, [100, 200]) for day in ("monday", "tuesday")}
    extra, cache = sales(50, 9).to_pylist(), tmp_path / "cache"
    with new_pipeline() as pipeline, fp_beam.Context(tmp_path / "temporary"):
        datasets = days | {"today": pipeline | beam.Create(extra)}
        transform_fn, _ = (datasets, cache, TYPES) | fp_beam.AnalyzeDatasetWithCache(exact_fn)
        _ = transform_fn | fp_beam.WriteTransformFn(tmp_path / "graph")
    rows = fp.read(list(days.values())).to_arrow().to_pylist() + extra
    assert not fp.diff(tmp_path / "graph", fp.analyze(exact_fn, rows, schema=TYPES))
    again = fp.run(exact_fn, analyze=days, schema=TYPES, cache=cache, output=tmp_path / "again")
    assert again.cache["files_read"] == 0


def test_groups_are_fitted_but_not_applied_batch_by_batch(tmp_path):
    module, data = write_module(tmp_path, GROUPS), write_sales(tmp_path / "sales", [200, 100])
    with new_pipeline() as pipeline, fp_beam.Context(tmp_path / "temporary"):
        transform_fn = (data, TYPES) | fp_beam.AnalyzeDataset(module, pipeline)
        _ = transform_fn | fp_beam.WriteTransformFn(tmp_path / "graph")
    assert not fp.diff(tmp_path / "graph", fp.analyze(module, data, schema=TYPES))
    with pytest.raises(Exception, match="need all the rows at once"), new_pipeline() as pipeline:
        transform_fn = pipeline | fp_beam.ReadTransformFn(tmp_path / "graph")
        dataset = (pipeline | fp_beam.ReadRecordBatches(data), TYPES)
        _ = (dataset, transform_fn) | fp_beam.TransformDataset()


def test_mistakes(tmp_path):
    rows = new_pipeline() | beam.Create([])
    with pytest.raises(fp.UsageError, match="temporary folder"):
        _ = (rows, TYPES) | "A" >> fp_beam.AnalyzeDataset(exact_fn)
    with fp_beam.Context(tmp_path):
        with pytest.raises(fp.TraceError, match="amount"):
            _ = (rows, {"id": "int64"}) | "B" >> fp_beam.AnalyzeDataset(exact_fn)
        with pytest.raises(fp.UsageError, match=r"beam\.Create"):
            _ = ([{"id": 1}], TYPES) | fp_beam.AnalyzeDataset(exact_fn)
        with pytest.raises(Exception, match="no rows to fit on"), new_pipeline() as pipeline:
            _ = (pipeline | beam.Create([]), TYPES) | fp_beam.AnalyzeDataset(exact_fn)


def test_the_snippets_of_the_guide(spark, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = manual.run(manual.snippets("docs/scaling.md", "In your own Beam pipeline"))
    manual.run(manual.snippets("docs/scaling.md", "Spark DataFrames"), **names, spark=spark)
    assert fp.load("graph").vocabulary("company") == ["Blue", "Red"]
