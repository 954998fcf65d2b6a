"""The manual's snippet, between the real components that it names."""

import shutil

import manual
from artifacts import MODULES
from tfx import v1 as tfx
from tfx.dsl.compiler.compiler import Compiler


def test_the_snippet_gives_a_step_that_compiles_into_a_pipeline(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(MODULES / "trips.py", "taxi_utils.py")
    example_gen = tfx.components.CsvExampleGen("data")
    statistics = tfx.components.StatisticsGen(example_gen.outputs["examples"])
    schema_gen = tfx.components.SchemaGen(statistics.outputs["statistics"])
    snippets = manual.snippets("docs/tfx.md", "In a pipeline")
    transform = manual.run(snippets, example_gen=example_gen, schema_gen=schema_gen)["transform"]

    steps = [example_gen, statistics, schema_gen, transform]
    compiled = Compiler().compile(tfx.dsl.Pipeline("trips", "root", components=steps))
    node = compiled.nodes[-1].pipeline_node
    assert node.node_info.id == "Transform"
    assert set(node.upstream_nodes) == {"CsvExampleGen", "SchemaGen"}
    assert b"fullpass.tfx" in compiled.deployment_config.value
