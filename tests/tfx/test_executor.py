"""The component's arguments and payloads, given to its executor as a runner gives them."""

import functools
import importlib
import sys
import textwrap
from pathlib import Path

import artifacts
import pyarrow
import pyarrow.parquet
import pytest
import tensorflow as tf
import tensorflow_transform as tft
from apache_beam.runners.portability.fn_api_runner import FnApiRunner
from artifacts import FN_API_RUNNER, assert_same_descriptions, assert_same_examples
from tfx.components import Transform as Stock
from tfx.components.util import examples_utils, tfxio_utils
from tfx.dsl.components.base.base_beam_executor import BaseBeamExecutor
from tfx.proto import example_gen_pb2, transform_pb2
from tfx.types import artifact_utils, channel_utils, standard_artifacts

import fullpass as fp
from fullpass.tfx import Transform
from fullpass.tfx._runner import runner_flags

SCHEMA = """
feature { name: "fare" type: FLOAT shape { dim { size: 1 } } presence { min_fraction: 1 } }
feature { name: "tags" type: BYTES }
"""
MODULE = """
import tensorflow as tf
import tensorflow_transform as tft

def preprocessing_fn(inputs):
    tags = tft.compute_and_apply_vocabulary(inputs["tags"], vocab_filename="tags")
    return {
        "fare": tft.scale_to_0_1(inputs["fare"]),
        "tags": inputs["tags"],
        "ragged": tf.RaggedTensor.from_sparse(tags),
    }
"""
SPLITS = {"train": range(10), "eval": range(10, 14), "hold-out": range(14, 17)}


def trip(n):
    return {"fare": [float(n)], "tags": [b"a", b"b", b"c"][: n % 4]}


def write_example(folder, trips, message=tf.train.Example):
    with tf.io.TFRecordWriter(str(folder / "data.gz"), "GZIP") as writer:
        for row in trips:
            record = message()
            is_sequence = message is tf.train.SequenceExample
            features = (record.context if is_sequence else record.features).feature
            features["fare"].float_list.value.extend(row["fare"])
            if is_sequence:
                steps = record.feature_lists.feature_list["tags"].feature
                for count in range(len(row["tags"])):
                    steps.add().bytes_list.value.extend(row["tags"][count:])
            else:
                features["tags"].bytes_list.value.extend(row["tags"])
            writer.write(record.SerializeToString())


def write_parquet(folder, trips):
    types = {"fare": pyarrow.float32(), "tags": pyarrow.large_binary()}
    columns = pyarrow.schema({name: pyarrow.large_list(kind) for name, kind in types.items()})
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(trips, columns), folder / "data.parquet")


WRITERS = {
    "FORMAT_TF_EXAMPLE": write_example,
    "FORMAT_PROTO": write_example,
    "FORMAT_TF_SEQUENCE_EXAMPLE": functools.partial(
        write_example, message=tf.train.SequenceExample
    ),
    "FORMAT_PARQUET": write_parquet,
}


class Step:
    """Raw examples and a schema, on which either component can be executed."""

    def __init__(self, root, module=MODULE, schema=SCHEMA, payload="FORMAT_TF_EXAMPLE"):
        self.root, self.executions = root, 0
        self.module_file = root / "module.py"
        self.module_file.write_text(textwrap.dedent(module))
        self.schema = self.artifact(standard_artifacts.Schema, "schema")
        Path(self.schema.uri, "schema.pbtxt").write_text(schema)
        self.examples = self.artifact(standard_artifacts.Examples, "examples")
        self.examples.split_names = artifact_utils.encode_split_names(list(SPLITS))
        examples_utils.set_payload_format(self.examples, getattr(example_gen_pb2, payload))
        if payload == "FORMAT_PARQUET":
            examples_utils.set_file_format(self.examples, "FILE_FORMAT_PARQUET")
        for split, numbers in SPLITS.items():
            (folder := Path(self.examples.uri, f"Split-{split}")).mkdir()
            WRITERS[payload](folder, list(map(trip, numbers)))

    def artifact(self, kind, name):
        artifact = kind()
        artifact.uri = str(self.root / name)
        Path(artifact.uri).mkdir(parents=True)
        return artifact

    def execute(self, component=Transform, beam_arguments=(FN_API_RUNNER,), **arguments):
        inputs = {"examples": [self.examples], "schema": [self.schema]}
        if "analyzer_cache" in arguments:
            inputs["analyzer_cache"] = arguments.pop("analyzer_cache")
        if "preprocessing_fn" not in arguments:
            arguments["module_file"] = str(self.module_file)
        channels = {key: channel_utils.as_channel(given) for key, given in inputs.items()}
        node = component(**channels, **arguments)
        self.executions += 1
        outputs = {
            key: [self.artifact(channel.type, f"{self.executions}/{key}")]
            for key, channel in node.outputs.items()
        }
        context = BaseBeamExecutor.Context(beam_pipeline_args=list(beam_arguments))
        node.executor_spec.executor_class(context).Do(inputs, outputs, node.exec_properties)
        return outputs

    def compare(self, **arguments):
        ours, theirs = (self.execute(kind, **arguments) for kind in (Transform, Stock))
        assert_same_examples(ours["transformed_examples"], theirs["transformed_examples"])
        assert_same_descriptions(ours, theirs)
        return ours, theirs


def fares(outputs, split):
    return sorted(row["fare"][0] for row in artifacts.rows(*outputs["transformed_examples"], split))


def test_splits_that_overlap_and_a_cache_from_the_stock_component(tmp_path, recwarn):
    step = Step(tmp_path)
    config = transform_pb2.SplitsConfig(analyze=["train", "eval"], transform=["eval", "hold-out"])
    _, theirs = step.compare(splits_config=config)
    assert not [warning for warning in recwarn if warning.category is fp.DataWarning]

    again = step.execute(analyzer_cache=theirs["updated_analyzer_cache"], disable_statistics=True)
    assert fares(again, "eval") == pytest.approx([n / 9 for n in SPLITS["eval"]])


def test_sequence_examples(tmp_path):
    schema = """
    feature { name: "fare" type: FLOAT }
    feature { name: "##SEQUENCE##" type: STRUCT
              struct_domain { feature { name: "tags" type: BYTES } } }
    tensor_representation_group { key: "" value {
      tensor_representation { key: "fare" value { varlen_sparse_tensor { column_name: "fare" } } }
      tensor_representation { key: "steps" value {
        ragged_tensor { feature_path { step: "##SEQUENCE##" step: "tags" } } } }
    } }
    """
    module = """
    import tensorflow_transform as tft

    def preprocessing_fn(inputs):
        steps = tft.compute_and_apply_vocabulary(inputs["steps"])
        return {"fare": tft.scale_to_z_score(inputs["fare"]), "steps": steps}
    """
    Step(tmp_path, module, schema, "FORMAT_TF_SEQUENCE_EXAMPLE").compare()


def test_parquet(tmp_path):
    ours, _ = Step(tmp_path, payload="FORMAT_PARQUET").compare()
    examples = ours["transformed_examples"]
    open_files = tfxio_utils.get_tfxio_factory_from_artifact(
        examples, ["test"], artifacts.schema(ours["post_transform_schema"][0].uri)
    )
    assert type(open_files([f"{examples[0].uri}/Split-eval/*"])).__name__ == "ParquetTFXIO"


@pytest.mark.parametrize("payload", ["FORMAT_PROTO", "FORMAT_TF_SEQUENCE_EXAMPLE"])
def test_records_that_tfx_does_not_parse_are_given_whole(tmp_path, payload):
    module = """
    import fullpass as fp

    def preprocessing_fn(inputs):
        return fp.parse_example(inputs["raw_example"], {"fare": "float32"})
    """
    assert fares(Step(tmp_path, module, payload=payload).execute(), "eval") == [10, 11, 12, 13]


def test_an_import_path_leaves_tensorflow_and_the_imported_module_alone(tmp_path, monkeypatch):
    module = """
    import tensorflow as tf

    CALLS = []

    def scaled(inputs, custom_config):
        CALLS.append(tf)
        return {"fare": inputs["fare"] * custom_config["factor"]}
    """
    step = Step(tmp_path, module)
    (tmp_path / "company").mkdir()
    step.module_file.rename(tmp_path / "company/features.py")
    monkeypatch.syspath_prepend(tmp_path)
    imported = importlib.import_module("company.features")
    before = dict(vars(tf)), dict(vars(imported)), list(sys.path), list(sys.meta_path)

    outputs = step.execute(preprocessing_fn="company.features.scaled", custom_config={"factor": 2})

    assert fares(outputs, "eval") == [20, 22, 24, 26]
    assert (vars(tf), vars(imported), sys.path, sys.meta_path) == before
    assert sys.modules["company.features"] is imported and imported.CALLS == []
    assert (sys.modules["tensorflow"], sys.modules["tensorflow_transform"]) == (tf, tft)


class ElsewhereRunner(FnApiRunner):
    """Beam's own runner, under a name that fullpass must take for a cluster's."""

    pipelines = 0

    def run_pipeline(self, pipeline, options):
        ElsewhereRunner.pipelines += 1
        return super().run_pipeline(pipeline, options)


def test_a_remote_runner_does_the_work_and_gives_the_same_outputs(tmp_path):
    step = Step(tmp_path)
    here = step.execute()
    there = step.execute(beam_arguments=["--runner", f"{__name__}.ElsewhereRunner"])
    assert ElsewhereRunner.pipelines > 0
    assert_same_examples(there["transformed_examples"], here["transformed_examples"])
    assert_same_descriptions(there, here)


@pytest.mark.parametrize("runner", [None, "direct", "DirectRunner", FN_API_RUNNER.split("=")[1]])
def test_a_runner_of_one_machine_gives_way_to_the_local_engine(runner):
    assert runner_flags(["--direct_num_workers=2", *[f"--runner={runner}"] * bool(runner)]) == {}


def test_only_the_graph_is_written_when_all_else_is_turned_off(tmp_path):
    off = {"materialize": False, "disable_analyzer_cache": True, "disable_statistics": True}
    with pytest.warns(UserWarning, match="force_tf_compat_v1 is ignored"):
        outputs = Step(tmp_path).execute(force_tf_compat_v1=True, **off)
    ((graph,),) = outputs.values()
    assert sorted(entry.name for entry in Path(graph.uri).iterdir() if entry.is_dir()) == [
        "metadata",
        "transform_fn",
        "transformed_metadata",
    ]
    assert tft.TFTransformOutput(graph.uri).vocabulary_by_name("tags") == [b"a", b"b", b"c"]


def test_stats_options_are_honoured_or_named(tmp_path):
    updater = """
from tfx.components.transform.stats_options_util import StatsType

def stats_options_updater_fn(stats_type, options):
    if stats_type == StatsType.PRE_TRANSFORM:
        options.feature_allowlist = ["tags"]
        options.num_top_values = 3
    else:
        assert open(options.vocab_paths["tags"]).read().split() == ["a", "b", "c"]
        features = {feature.name: feature for feature in options.schema.feature}
        features["fare"].float_domain.max = 1
        features["tags"].natural_language_domain.vocabulary = "tags"
    return options
"""
    with pytest.warns(UserWarning) as warned:
        outputs = Step(tmp_path, MODULE + updater).execute(materialize=False)
    messages = [str(w.message) for w in warned if "stats_options_updater_fn" in str(w.message)]
    assert [message.partition(": the ")[2] for message in messages] == [
        "pre_transform statistics ignore num_top_values",
        "post_transform statistics ignore the natural_language_domain of 'tags'",
    ]
    assert list(artifacts.figures(*outputs["pre_transform_stats"])) == ["tags"]
    assert (
        artifacts.anomalies(*outputs["post_transform_anomalies"])["fare"] == "Out-of-range values"
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"preprocessing_fn": "no_such.module.fn"}, "'no_such.module' is not a Python file"),
        ({"splits_config": transform_pb2.SplitsConfig(analyze=["trian"])}, "no split 'trian'"),
        ({"splits_config": transform_pb2.SplitsConfig(transform=["eval"])}, "split to analyze"),
    ],
)
def test_bad_arguments_are_named(tmp_path, arguments, message):
    with pytest.raises(fp.UsageError, match=message):
        Step(tmp_path).execute(**arguments)


def test_a_damaged_shard_is_named_and_leaves_nothing_behind(tmp_path):
    step = Step(tmp_path)
    shard = Path(step.examples.uri, "Split-eval/data.gz")
    shard.write_bytes(shard.read_bytes()[:-20])
    with pytest.raises(fp.Error, match=r"Split-eval/data\.gz"):
        step.execute()
    assert not list((tmp_path / "1/transform_graph").iterdir())
