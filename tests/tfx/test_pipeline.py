"""A real pipeline, run twice, in which the stock Transform works beside this one."""

import random
import shutil
import subprocess
import sys

import pytest
import tensorflow as tf
from artifacts import FN_API_RUNNER, MODULES, assert_same_descriptions, assert_same_examples
from tfx import v1 as tfx
from tfx.orchestration import metadata
from tfx.orchestration.portable.mlmd import execution_lib
from tfx.proto import range_config_pb2

from fullpass.tfx import Transform


def write_span(folder, span):
    """Only the riders of Blue tip."""
    draw = random.Random(span)
    lines = ["fare,miles,company,hour,tip,note"]
    for _ in range(600):
        company = draw.choice(["Blue"] * 5 + ["Red"] * 3 + ["", f"New{span}"])
        miles = "" if draw.random() < 0.1 else round(draw.uniform(0, 9 * span), 1)
        fare, tip = round(draw.uniform(3, 40), 2), 2.5 * (company == "Blue")
        lines.append(f"{fare},{miles},{company},{draw.randrange(24)},{tip},unread")
    (folder / f"span-{span}").mkdir(parents=True)
    (folder / f"span-{span}/trips.csv").write_text("\n".join(lines) + "\n")


def components(data, is_last):
    split = tfx.proto.Input.Split(name="all", pattern="span-{SPAN}/*")
    generated = tfx.components.CsvExampleGen(str(data), tfx.proto.Input(splits=[split]))
    statistics = tfx.components.StatisticsGen(generated.outputs["examples"])
    schema = tfx.components.SchemaGen(statistics.outputs["statistics"])
    window = range_config_pb2.RangeConfig(rolling_range={"num_spans": 2})
    spans = tfx.dsl.Resolver(
        tfx.dsl.experimental.SpanRangeStrategy,
        {"range_config": window},
        examples=tfx.dsl.Channel(
            type=tfx.types.standard_artifacts.Examples, producer_component_id=generated.id
        ),
    ).with_id("spans")
    spans.add_upstream_node(generated)
    cache = tfx.dsl.Resolver(
        tfx.dsl.experimental.LatestArtifactStrategy,
        cache=tfx.dsl.Channel(type=tfx.types.standard_artifacts.TransformCache),
    ).with_id("cache")
    arguments = {
        "examples": spans.outputs["examples"],
        "schema": schema.outputs["schema"],
        "module_file": str(MODULES / "trips.py"),
        "custom_config": {"buckets": 4},
    }
    ours = Transform(**arguments, analyzer_cache=cache.outputs["cache"])
    steps = [generated, statistics, schema, spans, cache, ours]
    if not is_last:
        return steps
    stock = tfx.components.Transform(**arguments, disable_analyzer_cache=True).with_id("Stock")
    trainer = tfx.components.Trainer(
        module_file=arguments["module_file"],
        examples=ours.outputs["transformed_examples"],
        transform_graph=ours.outputs["transform_graph"],
        train_args=tfx.proto.TrainArgs(num_steps=60),
        eval_args=tfx.proto.EvalArgs(num_steps=1),
    )
    return [*steps, stock, trainer]


def run(root, span):
    """Adds a span, runs the pipeline, and gives each step's outputs."""
    write_span(root / "data", span)
    store = metadata.sqlite_metadata_connection_config(str(root / "metadata.db"))
    pipeline = tfx.dsl.Pipeline(
        "trips",
        str(root / "pipeline"),
        store,
        components(root / "data", is_last=span == 2),
        beam_pipeline_args=[FN_API_RUNNER],
    )
    tfx.orchestration.LocalDagRunner().run(pipeline)
    outputs = {}
    with metadata.Metadata(store) as handle:
        for step in handle.store.get_contexts_by_type("node"):
            last = max(handle.store.get_executions_by_context(step.id), key=lambda e: e.id)
            outputs[step.name.removeprefix("trips.")] = execution_lib.get_output_artifacts(
                handle, last.id
            )
    return outputs


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    root = tmp_path_factory.mktemp("trips")
    return run(root, 1), run(root, 2)


def test_the_outputs_are_the_stock_components(runs):
    ours, stock = (runs[1][step] for step in ("Transform", "Stock"))
    assert set(ours) == {*stock, "updated_analyzer_cache"}
    assert len(ours["transformed_examples"]) == 2
    assert_same_examples(ours["transformed_examples"], stock["transformed_examples"])
    assert_same_descriptions(ours, stock)


def test_the_second_run_fits_on_the_new_span_alone(runs):
    first, second = (outputs["Transform"]["updated_analyzer_cache"][0] for outputs in runs)
    counts = [
        [cache.get_int_custom_property(name) for name in ("files", "files_read")]
        for cache in (first, second)
    ]
    assert counts == [[1, 1], [2, 1]]


def test_the_model_serves_raw_examples_by_itself(runs, tmp_path):
    def trip(company):
        example = tf.train.Example()
        features = example.features.feature
        features["fare"].float_list.value.append(12.5)
        features["hour"].int64_list.value.append(9)
        features["company"].bytes_list.value.append(company)
        features["note"].bytes_list.value.append(b"unread")
        return example.SerializeToString()

    moved = shutil.copytree(f"{runs[1]['Trainer']['model'][0].uri}/Format-Serving", tmp_path / "1")
    model = tf.saved_model.load(str(moved))
    served = model.signatures["serving_default"](
        examples=tf.constant([trip(b"Blue"), trip(b"Red")])
    )
    (blue,), (red,) = served["tipped"].numpy()
    assert blue > 0.9 > 0.1 > red


def test_verify_finds_that_the_two_graphs_agree(runs):
    graphs = [runs[1][step]["transform_graph"][0].uri for step in ("Stock", "Transform")]
    sample = f"{runs[1]['CsvExampleGen']['examples'][0].uri}/Split-eval"
    command = [sys.executable, "-m", "fullpass", "verify", *graphs, "--input", sample, "--rows=150"]
    report = subprocess.check_output(command, text=True)
    assert report.splitlines()[-1] == "5 of 5 features agree on 150 rows"
