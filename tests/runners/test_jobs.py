"""`--runner`, on Beam's worker processes and on Spark's executors."""

import shutil
import textwrap

import pytest
from apache_beam.runners.portability.fn_api_runner import FnApiRunner
from cluster_jobs import (
    ANALYZERS,
    CASES,
    GROUPS,
    OWN_CODE,
    assert_as_local,
    assert_conforms,
    write_module,
    write_sales,
    write_workload,
)
from folders import files_of

import fullpass as fp
from fullpass.runners import _launch

ONE_OF_EACH_FAMILY = [
    "advanced_apply_pyfunc",
    "basic_center_scale_vocabulary",
    "bucket_per_key",
    "idiom_sibling_constants",
    "io_sequence_example",
    "numeric_covariance",
    "ops_lookup_text_file",
    "phases_bucket_then_vocabulary",
    "scale_per_key_z_score",
    "text_tfidf",
    "vocab_adjusted_mutual_information",
]
IN_THIS_PROCESS = {"runner": "beam", "runner_arg": "--runner=FnApiRunner"}


@pytest.fixture
def job(tmp_path):
    module = write_module(tmp_path / "code", ANALYZERS)
    return {"module_file": module, "analyze": write_sales(tmp_path / "sales")}


def test_every_family_has_its_case():
    families = {case.name.split("_")[0] for case in CASES.iterdir()}
    assert {name.split("_")[0] for name in ONE_OF_EACH_FAMILY} == families


@pytest.mark.parametrize("case", ONE_OF_EACH_FAMILY)
def test_recorded_cases(case, runner):
    assert_conforms(CASES / case, runner)


@pytest.mark.parametrize("name", ["taxi", "criteo"])
def test_workloads_with_statistics_and_a_cache(name, runner, tmp_path):
    job = write_workload(name, tmp_path / name)
    report = assert_as_local(runner, tmp_path, stats=True, cache=tmp_path / "cache", **job)
    assert report.cache["files_read"] == 3
    assert (
        fp.run(output=tmp_path / "again", cache=tmp_path / "cache", **job).cache["files_read"] == 0
    )


def test_groups(runner, tmp_path, job):
    job["module_file"] = write_module(tmp_path / "other", GROUPS)
    job["analyze"] = write_sales(tmp_path / "few", [400, 300])
    assert_as_local(runner, tmp_path, **job)


def test_a_corrupt_shard_fails_the_job_by_name(runner, tmp_path, job, capfd):
    shard = job["analyze"] / "part-02.parquet"
    whole = shard.read_bytes()
    shard.write_bytes(whole[:200] + bytes(8000) + whole[8200:])
    given = runner["runner_arg"]
    given = map("=".join, given.items()) if isinstance(given, dict) else given
    command = ["run", f"--module-file={job['module_file']}", f"--analyze={job['analyze']}"]
    command += [f"--output={tmp_path}/out", f"--runner={runner['runner']}"]
    assert fp._native.main([*command, *(f"--runner-arg={each}" for each in given)]) == 1
    assert f"error: {shard}" in capfd.readouterr().err
    assert sorted(path.name for path in tmp_path.iterdir()) == ["code", "sales"]


def test_all_in_a_bucket_with_the_module_gone(runner, bucket, tmp_path, job, monkeypatch):
    name, job["module_file"] = runner["runner"], write_module(tmp_path / "own", OWN_CODE)
    expected = files_of(fp.run(output=tmp_path / "here", **job).output)
    for file, content in files_of(job["analyze"]).items():
        bucket.put(f"{name}/in/{file}", content)
    launcher, plans = _launch.launcher, set()

    def removing_module(*arguments):
        def launch(plan, *rest):
            shutil.rmtree(tmp_path / "own", ignore_errors=True)
            plans.add(plan)
            real(plan, *rest)

        real = launcher(*arguments)
        return launch

    monkeypatch.setattr(_launch, "launcher", removing_module)
    job["analyze"] = f"{bucket.url}/{name}/in/*"
    fp.run(output=f"{bucket.url}/{name}/out", **job, **runner)
    assert bucket.files(f"{name}/out") == expected | {"_SUCCESS": b""}
    assert [plan.startswith(bucket.url) for plan in plans] == [True]


def test_a_function_of_this_process_is_sent_too(runner, tmp_path, job):
    def preprocessing_fn(inputs):
        doubled = fp.apply_python(lambda x: 2 * x, inputs["id"], dtype="int64")
        return {"id": fp.scale_to_0_1(doubled)}

    assert_as_local(runner, tmp_path, preprocessing_fn=preprocessing_fn, analyze=job["analyze"])


def test_a_spark_executor_that_is_killed(spark, on_spark, tmp_path, job):
    """A task kills its own executor, once, while shards are being written."""
    source = f"""
        import os, signal
        import fullpass as fp

        def die_once(ids):
            if "PYTHON_WORKER_FACTORY_SECRET" in os.environ and 200_000 in ids:
                try:
                    os.mkdir({str(tmp_path / "killed")!r})
                except FileExistsError:
                    return ids
                with open(f"/proc/{{os.getppid()}}/stat") as daemon:
                    executor = int(daemon.read().rpartition(")")[2].split()[1])
                with open(f"/proc/{{executor}}/cmdline") as command:
                    assert "CoarseGrainedExecutorBackend" in command.read()
                os.kill(executor, signal.SIGKILL)
                os.rename({str(tmp_path / "killed")!r}, {str(tmp_path / "dead")!r})
                os.mkdir({str(tmp_path / "killed")!r})
                os._exit(1)
            return ids

        def preprocessing_fn(inputs):
            ids = fp.apply_python(die_once, inputs["id"], dtype="int64")
            return {{"id": ids, "item": fp.compute_and_apply_vocabulary(inputs["item"])}}
    """
    job["module_file"] = write_module(tmp_path / "other", textwrap.dedent(source))
    assert_as_local(on_spark, tmp_path, **job)
    assert (tmp_path / "dead").exists()


def test_beam_bundles_that_run_twice(on_beam, tmp_path, job):
    """The runner can itself run every bundle again, as one that retries would."""
    repeats = [*on_beam["runner_arg"], "--direct_runner_bundle_repeat=1"]
    assert_as_local({"runner": "beam", "runner_arg": repeats}, tmp_path, **job)


def test_the_beam_graph_does_not_grow_with_the_analyzers(tmp_path, job, monkeypatch):
    graphs, run = [], FnApiRunner.run_via_runner_api

    def noting(self, graph, *rest):
        graphs.append((len(graph.components.transforms), graph.ByteSize()))
        return run(self, graph, *rest)

    monkeypatch.setattr(FnApiRunner, "run_via_runner_api", noting)
    for count in (2, 2000):

        def preprocessing_fn(inputs, count=count):
            return {"x": inputs["id"] + sum(fp.max(inputs["id"] + n) for n in range(count))}

        data, output = job["analyze"] / "part-03.parquet", tmp_path / str(count)
        report = fp.run(preprocessing_fn, analyze=data, output=output, **IN_THIS_PROCESS)
        assert len(report.transform.explain().passes[0]["analyzers"]) == count
    [(few_stages, few_bytes), (many_stages, many_bytes)] = graphs
    assert few_stages == many_stages and many_bytes < min(1_000_000, few_bytes * 1.05)


@pytest.mark.parametrize(
    ("name", "argument", "message"),
    [("beam", "--runner=Nowhere", "Beam refuses"), ("spark", "--master", "such as spark.master")],
)
def test_wrong_arguments_are_refused(name, argument, message, tmp_path, job):
    with pytest.raises(fp.UsageError, match=message):
        fp.run(output=tmp_path / "out", runner=name, runner_arg=argument, **job)
