"""What the tests of faults share: a small project, and ways to act in the middle of a job."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import fullpass as fp

COMMAND = [sys.executable, "-B", "-m", "fullpass"]
MODULE = """\
import fullpass as fp

def preprocessing_fn(inputs):
    return {"x": fp.scale_to_0_1(inputs["x"]), "id": fp.compute_and_apply_vocabulary(inputs["id"])}
"""


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    """A working folder with a module and two files of data, and a TMPDIR of its own."""
    monkeypatch.chdir(tmp_path)
    Path("module.py").write_text(MODULE)
    Path("old.csv").write_text("x,id\n1,a\n3,b\n")
    Path("new.csv").write_text("x,id\n5,c\n9,d\n7,d\n")
    Path("tmp").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "tmp"))


def run(data, output="out", **flags):
    return fp.run(module_file="module.py", analyze=data, output=output, **flags)


def command(*arguments, prefix=()):
    line = [*prefix, *COMMAND, *arguments]
    return subprocess.run(line, capture_output=True, text=True, timeout=120)


def leftovers(folder="."):
    return list(Path(folder).rglob(".fullpass-*"))


def require(*programs):
    """Skips a test where it cannot run, but never in CI."""
    if missing := [name for name in programs if not shutil.which(name)]:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"this test needs {missing}")


class Once:
    """An analyzer that calls `action` as the first pass over the data ends, the first time."""

    def __init__(self, action):
        self._actions = [action]

    def create_accumulator(self):
        return 0

    def add_input(self, accumulator, batches):
        return 0

    def merge_accumulators(self, accumulators):
        return 0

    def extract_output(self, accumulator):
        while self._actions:
            self._actions.pop()()
        return [0]


def between_passes(action):
    """A preprocessing function of two passes, between which `action` is called."""
    once = Once(action)

    def preprocessing_fn(inputs):
        (zero,) = fp.combine([inputs["x"]], once, output_dtypes=["int64"], output_shapes=[[]])
        return {"x": fp.scale_to_0_1(inputs["x"] + zero)}

    return preprocessing_fn
