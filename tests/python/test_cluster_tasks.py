"""The tasks that Beam and Spark run, under a scheduler that is as awkward as one may be.

The real schedulers are in tests/runners.
"""

import json
import os
import pickle
import shutil
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.feather
import pyarrow.parquet as pq
import pytest
from cluster_jobs import (
    ANALYZERS,
    CASES,
    GROUPS,
    OWN_CODE,
    assert_as_local,
    assert_conforms,
    sales,
    write_module,
    write_sales,
)
from folders import files_of

import fullpass as fp
from fullpass import _native
from fullpass.runners import _launch, _shipping

pytestmark = pytest.mark.filterwarnings("ignore::fullpass.DataWarning")
RUNNER = {"runner": "spark"}


class Scheduler:
    """Runs tasks last to first, on two workers. `before` and `after` see each round's folder."""

    def __init__(self):
        self.before = self.after = lambda folder: None
        self.workers, self.rounds = {}, []

    def __call__(self, plan, stage, number, tasks, rounds_left):
        folder = Path(plan, f"round-{number:03}")
        self.rounds.append((stage, tasks))
        self.before(folder)
        workers = [_native.Worker(plan, _shipping.unpack) for _ in range(2)]
        workers = self.workers.setdefault(plan, workers)
        for task in reversed(range(tasks)):
            workers[task % 2].run(number, task)
        self.after(folder)


@pytest.fixture(autouse=True)
def scheduler(monkeypatch):
    scheduler = Scheduler()
    monkeypatch.setattr(_launch, "launcher", lambda runner, arguments: scheduler)
    return scheduler


@pytest.fixture
def job(tmp_path):
    module = write_module(tmp_path / "code", ANALYZERS)
    return {"module_file": module, "analyze": write_sales(tmp_path / "sales")}


def fails(kind, pattern, tmp_path, job):
    before = set(tmp_path.iterdir())
    with pytest.raises(kind, match=pattern) as caught:
        fp.run(output=tmp_path / "out", **job, **RUNNER)
    assert set(tmp_path.iterdir()) == before
    return caught.value


@pytest.mark.slow
@pytest.mark.parametrize("case", sorted(CASES.iterdir()), ids=lambda case: case.name)
def test_every_recorded_case(case):
    assert_conforms(case, RUNNER)


@pytest.mark.parametrize("source", [ANALYZERS, GROUPS, OWN_CODE], ids=["all", "groups", "own"])
@pytest.mark.parametrize("flags", [{}, {"stats": True}, {"stats": True, "materialize": False}])
def test_the_bytes_are_those_of_a_local_run(source, flags, tmp_path, job):
    job["module_file"] = write_module(tmp_path / "other", source)
    later = {"eval": write_sales(tmp_path / "later", [50, 60])}
    assert_as_local(RUNNER, tmp_path, transform=later, **job, **flags)


@pytest.mark.parametrize("source", [ANALYZERS, GROUPS], ids=["all", "groups"])
def test_small_files_share_a_task(source, tmp_path, scheduler):
    module, data = write_module(tmp_path, source), write_sales(tmp_path / "sales", [30, 0, 9] * 12)
    assert_as_local(RUNNER, tmp_path, module_file=module, analyze=data)
    assert scheduler.rounds[0][1] == 1


def test_a_huge_file_is_cut_into_the_same_shards(tmp_path):
    pyarrow.csv.write_csv(sales(60_000), tmp_path / "sales.csv")
    job = {"module_file": write_module(tmp_path, ANALYZERS), "analyze": tmp_path / "sales.csv"}
    report = assert_as_local(RUNNER, tmp_path, shard_size="1MB", passthrough="id", **job)
    assert len(list(Path(report.output).glob("*/Split-train/*"))) > 1


def test_partitions_and_columns_that_only_some_files_have(tmp_path):
    for day, table in enumerate([sales(50), sales(60).drop_columns("amount")]):
        (tmp_path / f"sales/day={day}").mkdir(parents=True)
        pq.write_table(table, tmp_path / f"sales/day={day}/part.parquet")
    module = write_module(tmp_path, ANALYZERS.replace('inputs["shop"]', 'inputs["day"]'))
    assert_as_local(RUNNER, tmp_path, module_file=module, analyze=tmp_path / "sales")


def test_a_wrong_guess_at_a_type_starts_the_job_again(tmp_path, scheduler):
    (tmp_path / "x.csv").write_text("x\n" + "1\n" * 1_500_000 + "0.5\n")
    source = "import fullpass as fp\npreprocessing_fn = lambda i: {'x': fp.scale_to_0_1(i['x'])}"
    module = write_module(tmp_path, source)
    assert_as_local(RUNNER, tmp_path, module_file=module, analyze=tmp_path / "x.csv")
    assert "inferring types" in dict(scheduler.rounds)


def test_the_cache_is_shared_with_local_runs(tmp_path, job):
    cache = tmp_path / "cache"
    cold = assert_as_local(RUNNER, tmp_path, cache=cache, **job)
    assert (cold.cache["files_read"], cold.cache["states_reused"]) == (5, 0)
    assert fp.run(output=tmp_path / "local", cache=cache, **job).cache["files_read"] == 0
    warm = assert_as_local(RUNNER, tmp_path, cache_from=cache, cache=tmp_path / "next", **job)
    assert warm.cache["states_reused"] == cold.cache["states_computed"]
    assert assert_as_local(RUNNER, tmp_path, cache=tmp_path / "next", **job).cache == warm.cache


def test_earlier_ids_are_kept(tmp_path, job):
    first = job | {"analyze": write_sales(tmp_path / "first", [40])}
    assert_as_local(RUNNER, tmp_path, previous=fp.run(output=tmp_path / "a", **first).output, **job)


@pytest.mark.parametrize("source", [GROUPS, OWN_CODE], ids=["groups", "own"])
def test_the_transform_command(source, tmp_path, job, scheduler):
    job["module_file"] = write_module(tmp_path / "other", source)
    saved = fp.run(output=tmp_path / "fit", **job).output
    command = ["transform", saved, f"--input={job['analyze']}", "--stats"]
    command.append(f"--module-file={job['module_file']}")
    assert _native.main([*command, f"--output={tmp_path}/here"]) == 0
    assert _native.main([*command, f"--output={tmp_path}/there", "--runner=spark"]) == 0
    assert scheduler.rounds and files_of(tmp_path / "there") == files_of(tmp_path / "here")


def test_counts_are_pruned_before_anyone_gathers_them(tmp_path, scheduler):
    sizes = []
    scheduler.after = lambda at: sizes.append(sum(f.stat().st_size for f in at.glob("*.parcel")))
    source = (
        "import fullpass as fp\ndef preprocessing_fn(inputs):\n"
        "    return {'id': fp.compute_and_apply_vocabulary(inputs['id'], top_k=3)}"
    )
    data = write_sales(tmp_path / "sales", [20_000] * 2)
    assert_as_local(RUNNER, tmp_path, module_file=write_module(tmp_path, source), analyze=data)
    assert sizes[0] > 200_000 and sizes[1] < 3_000


@pytest.mark.parametrize("source", [ANALYZERS, GROUPS], ids=["all", "groups"])
def test_tasks_that_die_or_run_twice_change_nothing(source, tmp_path, job, scheduler):
    def run_again(folder):
        number = int(folder.name.removeprefix("round-"))
        for receipt in list(folder.glob("*.receipt")):
            receipt.unlink()
            _native.Worker(str(folder.parent), _shipping.unpack).run(number, int(receipt.stem))
        for place in [folder, *folder.glob("shards")]:
            (place / ".fullpass-half").write_bytes(b"PAR1")

    scheduler.after = run_again
    job["module_file"] = write_module(tmp_path / "other", source)
    assert_as_local(RUNNER, tmp_path, **job)


def test_only_the_files_that_the_module_needs_are_sent(tmp_path, job, scheduler):
    job["module_file"] = write_module(tmp_path / "own", OWN_CODE)
    expected, sent = files_of(fp.run(output=tmp_path / "here", **job).output), set()

    def remove_module(folder):
        shutil.rmtree(tmp_path / "own", ignore_errors=True)
        files = pickle.loads((folder.parent / "code").read_bytes()).contents
        sent.update(path.relative_to(tmp_path / "own").as_posix() for path in files)

    scheduler.before = remove_module
    assert files_of(fp.run(output=tmp_path / "there", **job, **RUNNER).output) == expected
    assert sent == OWN_CODE.keys() - {".env"}


def test_a_module_within_packages_keeps_its_relative_imports(tmp_path, job):
    files = {"shop/__init__.py": "", "shop/fit/__init__.py": ""}
    files["shop/loud.py"] = OWN_CODE["loud.py"]
    files["shop/fit/module.py"] = (
        "import fullpass as fp\nfrom ..loud import loudly\ndef preprocessing_fn(inputs):\n"
        "    return {'shop': fp.apply_python(loudly, inputs['shop'], dtype='string')}"
    )
    write_module(tmp_path, files)
    assert_as_local(RUNNER, tmp_path, **job | {"module_file": tmp_path / "shop/fit/module.py"})


def test_an_error_keeps_its_file_record_and_column(tmp_path, job):
    (tmp_path / "a.csv").write_text("x\n1\n")
    (tmp_path / "b.csv").write_text("x\n1\n2\nthree\n")
    source = "import fullpass as fp\npreprocessing_fn = lambda i: {'x': fp.scale_to_0_1(i['x'])}"
    job = {"module_file": write_module(tmp_path, source), "analyze": f"{tmp_path}/*.csv"}
    error = fails(fp.DataError, "three", tmp_path, job | {"schema": {"x": "int64"}})
    assert (error.file, error.record, error.column) == (str(tmp_path / "b.csv"), 3, "x")


def test_a_worker_of_another_version_says_so(tmp_path, job, scheduler):
    def come_from_an_older_driver(folder):
        plan = folder.parent / "plan.json"
        plan.write_text(json.dumps({"version": "0.0.1", "unknown": json.loads(plan.read_text())}))

    scheduler.before = come_from_an_older_driver
    fails(fp.UsageError, f"has fullpass {_native.VERSION}, and the driver has 0.0.1", tmp_path, job)


@pytest.mark.parametrize(
    ("pattern", "message"),
    [("*1.receipt", "lost a task"), ("shards/*1-of-*", "wrote this, but it is gone")],
)
def test_nothing_is_committed_if_a_result_is_lost(pattern, message, tmp_path, job, scheduler):
    scheduler.after = lambda folder: [file.unlink() for file in list(folder.glob(pattern))]
    fails(fp.FileError, message, tmp_path, job)


def test_a_file_that_changes_during_the_job_fails_it(tmp_path, job, scheduler):
    file = job["analyze"] / "part-02.parquet"
    scheduler.before = lambda folder: pq.write_table(sales(5), file)
    assert fails(fp.DataError, "has changed", tmp_path, job).file == str(file)


def test_row_counts_are_reconciled_between_passes(tmp_path, scheduler):
    file = tmp_path / "x.csv"
    file.write_text("x\n1\n2\n3\n")

    def lose_a_row_unseen(folder):
        before = file.stat()
        file.write_text("x\n1\n223\n")
        os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))

    scheduler.after = lose_a_row_unseen
    source = "import fullpass as fp\npreprocessing_fn = lambda i: {'x': fp.scale_to_0_1(i['x'])}"
    job = {"module_file": write_module(tmp_path, source), "analyze": file}
    fails(fp.DataError, "x.csv: one pass read 3 rows here, and another 2", tmp_path, job)


def test_workers_that_disagree_on_a_constant_fail_the_job(tmp_path, job):
    source = (
        "import random\nimport fullpass as fp\ndef preprocessing_fn(inputs):\n"
        "    shift = fp.apply_python(lambda m: m + random.random(), fp.mean(inputs['amount']),"
        " dtype='float64')\n    return {'x': inputs['amount'] + shift}"
    )
    job["module_file"] = write_module(tmp_path / "other", source)
    fails(fp.UsageError, "the same result every time", tmp_path, job)


def test_mistakes_are_found_before_anything_is_launched(tmp_path, job, scheduler):
    wrong = write_module(tmp_path / "other", ANALYZERS.replace('"label"', '"lable"'))
    fails(fp.TraceError, "lable", tmp_path, job | {"module_file": wrong})
    fails(fp.FileError, "no data file", tmp_path, job | {"analyze": f"{tmp_path}/*.csv"})
    fails(fp.UsageError, "not data in memory", tmp_path, job | {"analyze": sales(5)})
    with pytest.raises(fp.UsageError, match="--runner-arg needs --runner"):
        fp.run(output=tmp_path / "out", runner_arg="a=b", **job)
    assert not scheduler.rounds


def test_statistics_of_files_with_several_shards_merge_as_in_a_local_run(tmp_path):
    noise = np.random.default_rng(0)
    (tmp_path / "data").mkdir()
    for name, rows in [("a", 9999), ("b", 140_000)]:
        table = pa.table({column: noise.lognormal(size=rows) for column in "wxyz"})
        pyarrow.feather.write_feather(table, tmp_path / f"data/{name}.arrow", "uncompressed")
    module = write_module(tmp_path, "preprocessing_fn = lambda inputs: {'x': inputs['x']}")
    job = {"module_file": module, "analyze": tmp_path / "data", "shard_size": "1MB"}
    report = assert_as_local(RUNNER, tmp_path, stats=True, **job)
    shards = sorted(Path(report.output).glob("*/Split-train/*"))
    assert sum(pq.read_metadata(shard).num_rows > 0 for shard in shards) == 4


def test_a_worker_looks_for_leftovers_in_a_cache_only_once(tmp_path, job, scheduler):
    """That takes a listing of the cache, which grows with the number of tasks."""
    abandoned, was_cleared = [], []

    def abandon(_):
        name = next(tmp_path.glob(".fullpass-*")).name
        abandoned.append(tmp_path / "cache" / f"{name[:-16]}{len(abandoned):016}")
        abandoned[-1].mkdir(parents=True)

    scheduler.before = abandon
    scheduler.after = lambda _: was_cleared.append(not abandoned[-1].exists())
    fp.run(output=tmp_path / "out", cache=tmp_path / "cache", **job, **RUNNER)
    assert was_cleared.count(True) == 1 < len(was_cleared)
