"""Use after `fork`. A DataLoader is tested in tests/pytorch, and object stores in test_storage."""

import multiprocessing
import os
import subprocess
import sys
import threading
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from faults import leftovers, project, run  # noqa: F401
from folders import files_of

import fullpass as fp

pytestmark = [
    pytest.mark.skipif(not hasattr(os, "fork"), reason="there is no fork"),
    pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning"),
]


def in_child(work):
    child = multiprocessing.get_context("fork").Process(target=work)
    child.start()
    child.join(120)
    child.kill()
    assert child.exitcode == 0


def script(source):
    done = subprocess.run(
        [sys.executable, "-c", source], capture_output=True, text=True, timeout=120
    )
    assert done.returncode == 0, done.stderr


def preprocessing_fn(inputs):
    """It sorts, merges and spills in parallel."""
    return {
        "id": fp.compute_and_apply_vocabulary(inputs["id"]),
        "x": fp.scale_to_z_score_per_key(inputs["x"], inputs["key"]),
        "bucket": fp.bucketize(inputs["x"], 4),
        "share": inputs["x"] / fp.sum(inputs["x"]),
    }


def use_everything(name):
    flags = {"cache": f"{name}-cache", "stats": True, "memory_limit": "8MB"}
    fp.run(preprocessing_fn, analyze="data", output=name, **flags)
    fitted = fp.load(name)
    fitted.save(f"{name}/transform_graph")
    groups = fp.analyze(lambda i: {"x": fp.group_by(i["key"]).sum(i["x"])}, "data")
    batches = fp.read("data").batches(4096, num_epochs=1, shuffle_seed=0, transform=fitted)
    return [
        files_of(name),
        fitted.transform_row({"id": "0-1", "x": 1, "key": 1}),
        fitted.transform("data").to_arrow(),
        pa.RecordBatchReader.from_stream(fitted.transform("data")).read_all(),
        groups.transform("data").to_arrow(),
        [batch["id"].tolist() for batch in batches],
    ]


def test_a_child_does_all_that_its_parent_has_done():
    Path("data").mkdir()
    for part in range(2):
        rows = range(4000)
        columns = {"id": [f"{part}-{n}" for n in rows], "x": rows, "key": [n % 3000 for n in rows]}
        pq.write_table(pa.table(columns), f"data/{part}.parquet")
    expected, fitted, data = use_everything("parent"), fp.load("parent"), fp.read("data")
    table = fitted.transform(data).to_arrow()

    def work():
        assert use_everything("child") == expected and fitted.transform(data).to_arrow() == table

    in_child(work)
    assert use_everything("again") == expected


def test_a_stream_that_was_begun_before_a_fork_says_so():
    stream = pa.RecordBatchReader.from_stream(fp.read("old.csv"))

    def go_on():
        with pytest.raises(pa.ArrowException, match="before a fork"):
            stream.read_all()
        stream.close()

    in_child(go_on)
    assert stream.read_all()["x"].to_pylist() == [1, 3]


def test_a_fork_while_another_thread_waits_for_a_batch_does_not_hang():
    waiting, forked = threading.Event(), threading.Event()

    def slowly(x):
        waiting.set()
        forked.wait(120)
        return x

    fitted = fp.analyze(lambda i: {"x": fp.apply_python(slowly, i["x"], dtype="int64")}, "old.csv")
    batches = iter(fp.read("old.csv").batches(2, transform=fitted))
    reader = threading.Thread(target=next, args=[batches])
    reader.start()
    waiting.wait(120)

    def go_on():
        with pytest.raises(fp.UsageError, match="before a fork"):
            next(batches)

    in_child(go_on)
    forked.set()
    reader.join()


def test_a_child_that_exits_in_the_middle_of_a_job_leaves_its_files_alone():
    """The child unwinds through the job, as far as the interpreter's own exit."""
    script(
        "import os, sys, fullpass as fp\n"
        "def preprocessing_fn(inputs):\n"
        "    os.waitpid(os.fork() or sys.exit(), 0)\n"
        "    return {'x': fp.scale_to_0_1(inputs['x'])}\n"
        "fp.run(preprocessing_fn, analyze='old.csv', output='out', cache='cache')\n"
    )
    assert fp.load("out").transform_row({"x": 2}) == {"x": 0.5} and not leftovers()


def test_a_child_that_outlives_a_job_does_not_keep_its_output_locked():
    context = multiprocessing.get_context("fork")
    finished = context.Event()
    child = context.Process(target=finished.wait, args=[120])

    def preprocessing_fn(inputs):
        child.start()
        return {"x": inputs["x"]}

    fp.run(preprocessing_fn, analyze="old.csv", output="out")
    assert run("new.csv", overwrite=True).rows == {"train": 3} and child.is_alive()
    finished.set()
    child.join()
