"""TFX's own example modules, unchanged, give the rows that the real tf.Transform gives them.

This runs beside tf.Transform. The command under test, $FULLPASS, is in an environment that has
neither TensorFlow nor TFX.
"""

import importlib.abc
import importlib.util
import os
import shutil
import subprocess
import sys
from pathlib import Path
from unittest import mock

import check
import pytest
import reference
from records import decode_example, read_records, write_records

ROOT = Path(__file__).parents[2]
FULLPASS = Path(os.environ["FULLPASS"])
TAXI = "schema_gen/schema.pbtxt", "csv_example_gen"
PENGUIN = "penguin/schema/schema.pbtxt", "penguin/data"
SEQUENCE = "schema_gen_sequence/schema.pbtxt", "tfrecord_sequence"
MODULES = {
    "examples/chicago_taxi_pipeline/taxi_utils.py": TAXI,
    "examples/chicago_taxi_pipeline/taxi_utils_native_keras.py": TAXI,
    "examples/penguin/penguin_utils_base.py": PENGUIN,
    "components/testdata/module_file/transform_sequence_module.py": SEQUENCE,
}

# tf.Transform's quantiles are approximate, and vary from run to run, past 5,701 distinct values.
# The taxi records have far fewer, so even bucket ids must be equal.


class AbsentTfx(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    """Lets the real tf.Transform load modules whose trainer code imports TFX."""

    def find_spec(self, name, path, target=None):
        if name.split(".")[0] == "tfx":
            return importlib.util.spec_from_loader(name, self, is_package=True)
        return None

    def exec_module(self, module):
        module.__getattr__ = lambda name: getattr(mock.MagicMock(), name)


@pytest.fixture(scope="module")
def tfx():
    fetch = [sys.executable, ROOT / "scripts/fetch.py", "tfx"]
    return Path(subprocess.check_output(fetch, text=True).strip()) / "tfx"


def observe(output):
    graph = output / "transform_graph"
    seen = {"schema": check.read_schema(graph / "transformed_metadata/schema.pbtxt")}
    assets = (graph / "transform_fn/assets").glob("*")
    seen["assets"] = {path.name: check.read_vocabulary(path) for path in assets}
    for split in ("train", "eval"):
        shards = sorted((output / f"transformed_examples/Split-{split}").iterdir())
        seen[split] = [decode_example(row) for shard in shards for row in read_records(shard)]
    return seen


def test_the_command_has_neither_tensorflow_nor_tfx():
    found = "import importlib.util as u; print(u.find_spec('tensorflow'), u.find_spec('tfx'))"
    command = [FULLPASS.with_name("python"), "-c", found]
    assert subprocess.check_output(command, text=True).split() == ["None", "None"]


@pytest.mark.parametrize("module", MODULES)
def test_gives_tf_transforms_rows(tfx, tmp_path, monkeypatch, module):
    schema, data = (tfx / "components/testdata" / path for path in MODULES[module])
    # A copy, so that fullpass cannot reach the rest of the unpacked package.
    module_file = Path(shutil.copy(tfx / module, tmp_path))
    shards = {split: data / f"Split-{split}" for split in ("train", "eval")}
    globs = {split: folder / "*" for split, folder in shards.items()}
    check.fullpass_runner([str(FULLPASS)], [])(module_file, schema, globs, tmp_path / "ours")

    # Beam keeps the order of rows only within a file.
    joined = {split: tmp_path / f"{split}.tfrecord" for split in shards}
    for split, folder in shards.items():
        records = (row for shard in sorted(folder.iterdir()) for row in read_records(shard))
        write_records(joined[split], records)
    monkeypatch.setattr(sys, "meta_path", [AbsentTfx(), *sys.meta_path])
    reference.run(module_file, schema, joined, tmp_path / "theirs")

    theirs, ours = observe(tmp_path / "theirs"), observe(tmp_path / "ours")
    assert min(len(theirs["train"]), len(theirs["eval"])) > 50
    assert check.difference(theirs, ours, check.DEFAULT_TOLERANCE) is None
