"""Two jobs on one output, and `--overwrite` aimed at what it must not replace."""

import os
import shutil
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from faults import (  # noqa: F401
    COMMAND,
    between_passes,
    command,
    leftovers,
    project,
    run,
)
from folders import files_of

import fullpass as fp

RUN = ["run", "--module-file=module.py", "--analyze=new.csv"]


@pytest.mark.parametrize("overwrite", [False, True])
def test_a_second_job_on_one_output_is_refused_at_once(overwrite):
    if overwrite:
        run("old.csv")
    Path("link").symlink_to(".")

    def compete():
        second = command(*RUN, "--output=link/out", "--overwrite")
        assert "link/out: another job is writing this folder" in second.stderr
        with pytest.raises(fp.FileError, match="another job"):
            fp.run(lambda inputs: 1 / 0, analyze="new.csv", output="out", overwrite=True)

    fp.run(between_passes(compete), analyze="old.csv", output="out", overwrite=overwrite)
    assert fp.load("out").outputs.keys() == {"x"} and not leftovers()


def test_of_jobs_that_start_together_exactly_one_goes_on():
    jobs = 4

    def job(output, together, refusals):
        def preprocessing_fn(inputs):
            assert all(refusals.acquire(timeout=60) for _ in range(jobs - 1))
            return {"x": inputs["x"]}

        together.wait()
        try:
            return fp.run(preprocessing_fn, analyze=[{"x": 1}, {"x": 2}], output=output).output
        except fp.FileError as error:
            refusals.release()
            return str(error)

    with ThreadPoolExecutor(jobs) as pool:
        for output in "abcde":
            shared = output, threading.Barrier(jobs), threading.Semaphore(0)
            said = sorted(it.result() for it in [pool.submit(job, *shared) for _ in range(jobs)])
            assert said[0] == output and all("another job" in text for text in said[1:])
    assert not leftovers()


def test_racing_jobs_with_one_cache_never_mix_their_files():
    names = ["old", "new"]
    whole = [files_of(run(f"{name}.csv", name).output) for name in names]
    flags = ["--module-file=module.py", "--output=out", "--overwrite", "--cache=cache"]
    lines = [[*COMMAND, "run", *flags, f"--analyze={name}.csv"] for name in names * 3]
    for job in [subprocess.Popen(line, stderr=subprocess.PIPE, text=True) for line in lines]:
        said = job.communicate(timeout=120)[1]
        assert (job.returncode == 0 or "another job" in said) and "warning" not in said, said
    assert files_of("out") in whole and not leftovers()


@pytest.mark.filterwarnings("error::fullpass.DataWarning")
def test_the_files_of_a_live_job_are_never_cleared():
    def work_beside():
        live = leftovers()
        assert {folder.parent for folder in live} == {Path("."), Path("cache")}
        assert command(*RUN, "--output=other", "--cache=cache").returncode == 0
        assert command("cache", "prune", "cache").returncode == 0
        run("new.csv", "another", cache="cache")
        assert leftovers() == live

    report = fp.run(between_passes(work_beside), analyze="old.csv", output="out", cache="cache")
    assert report.rows == {"train": 2} and not leftovers()


def test_a_job_whose_files_were_deleted_replaces_nothing():
    run("old.csv")
    before, tidy = files_of("out"), between_passes(lambda: shutil.rmtree(*leftovers()))
    with pytest.raises(fp.FileError, match="out: this job's files were deleted"):
        fp.run(tidy, analyze="new.csv", output="out", overwrite=True)
    assert files_of("out") == before and not leftovers()


@pytest.mark.parametrize("overwrite", [False, True])
def test_what_appears_at_the_output_during_a_job_is_kept(overwrite):
    def move_in():
        Path("out").mkdir()
        Path("out/notes").write_text("mine")

    with pytest.raises(fp.Error, match=r"out: (something else was written|.* not an output)"):
        fp.run(between_passes(move_in), analyze="old.csv", output="out", overwrite=overwrite)
    assert files_of("out") == {"notes": b"mine"} and not leftovers()


@pytest.mark.parametrize(
    "output", ["mine", "mine/", "link", "broken", ".", "..", "mine/notes", "absent/../mine"]
)
def test_overwrite_refuses_what_fullpass_did_not_write(output):
    Path("mine").mkdir()
    Path("mine/notes").write_text("mine")
    Path("link").symlink_to("mine")
    Path("broken").symlink_to("nowhere")
    before = files_of("."), sorted(os.listdir())
    with pytest.raises(fp.UsageError, match="is not an output of fullpass"):
        run("old.csv", output, overwrite=True)
    with pytest.raises(fp.UsageError, match="is not a saved transform"):
        fp.analyze(dict, "old.csv").save(output)
    assert (files_of("."), sorted(os.listdir())) == before


@pytest.mark.parametrize(
    "added",
    [
        "model.keras",
        ".git/HEAD",
        "transform_graph/notes",
        "transform_graph/metadata/schema.old",
        "transformed_examples/Split-train/labels.csv",
    ],
)
def test_overwrite_refuses_an_output_that_a_user_has_added_to(added):
    run("old.csv")
    Path("out", added).parent.mkdir(exist_ok=True)
    Path("out", added).write_text("mine")
    before = files_of("out")
    with pytest.raises(fp.UsageError, match=f'holds "{added}", which fullpass did not write'):
        run("new.csv", overwrite=True)
    assert files_of("out") == before


def test_overwrite_refuses_an_output_that_holds_a_link_to_a_folder():
    run("old.csv")
    Path("out/raw").symlink_to("..")
    with pytest.raises(fp.UsageError, match='holds "raw"'):
        run("out/raw/new.csv", overwrite=True)


def test_overwrite_replaces_all_that_fullpass_writes_and_follows_a_link():
    run("old.csv", stats=True, format="tfrecord")
    Path("with_key.csv").write_text("x,id,key\n1,a,k\n2,b,l\n")
    run("with_key.csv", stats=True, format="tfrecord", passthrough="key", overwrite=True)
    Path("out/.ipynb_checkpoints").mkdir()
    for litter in [".DS_Store", "._report.html", ".ipynb_checkpoints/report-checkpoint.html"]:
        Path("out", litter).touch()
    Path("latest").symlink_to("out")
    run("new.csv", "latest", overwrite=True)
    run("new.csv", "expected")
    assert Path("latest").is_symlink() and files_of("out") == files_of("expected")


@pytest.mark.parametrize("overwrite", [False, True])
def test_a_folder_that_was_emptied_in_a_file_manager_is_empty(overwrite):
    for litter in ["out/.DS_Store", "graph/Thumbs.db"]:
        Path(litter).parent.mkdir()
        Path(litter).touch()
    run("old.csv", overwrite=overwrite).transform.save("graph")
    assert files_of("out") == files_of(run("old.csv", "expected").output)
    assert files_of("graph") == files_of("out/transform_graph")


@pytest.mark.skipif(os.name != "posix", reason="these are Unix's permissions")
@pytest.mark.parametrize("mode", [0o700, 0o2770], ids=oct)
def test_an_output_keeps_the_permissions_of_the_folder_that_it_replaces(mode):
    def access(folder):
        return oct(os.stat(folder).st_mode), os.stat(folder).st_gid

    def look():
        (hidden,) = leftovers()
        assert access(hidden / "files") == before

    os.mkdir("out")
    os.chown("out", -1, max([os.getgid(), *os.getgroups()]) if os.getuid() else 1)
    os.chmod("out", mode)
    before = access("out")
    for overwrite in [False, True]:
        fp.run(between_passes(look), analyze="old.csv", output="out", overwrite=overwrite)
        assert access("out") == before


def test_the_working_folder_is_never_replaced(monkeypatch):
    module, data = os.path.abspath("module.py"), os.path.abspath("old.csv")
    monkeypatch.chdir(run("old.csv").output)
    with pytest.raises(fp.UsageError, match="is the working folder"):
        fp.run(module_file=module, analyze=data, output=".", overwrite=True)


@pytest.mark.parametrize("within", ["out", "link", "tmp/../out"])
def test_overwrite_refuses_an_output_that_holds_what_the_job_reads(within):
    run("old.csv")
    Path("link").symlink_to("out")
    before = files_of("out")
    for flags, message in [
        ({"data": f"{within}/transformed_examples"}, "holds this job's input"),
        ({"schema": f"{within}/transform_graph/metadata/schema.pbtxt"}, "holds this job's input"),
        ({"cache": f"{within}/cache"}, "a cache cannot be within the output"),
        ({"cache": within}, "a cache cannot be within the output"),
        ({"cache_from": f"{within}/cache"}, "a cache cannot be within the output"),
    ]:
        with pytest.raises(fp.UsageError, match=message):
            run(**{"data": "new.csv"} | flags, overwrite=True)
    again = command("transform", within, "--input=new.csv", "--output=out", "--overwrite")
    assert "holds this job's input" in again.stderr and files_of("out") == before

    shutil.copy("module.py", "out")
    flags = ["--analyze=new.csv", "--output=out", "--overwrite"]
    assert (
        f"input {within}/module.py"
        in command("run", f"--module-file={within}/module.py", *flags).stderr
    )


def test_an_output_may_be_replaced_by_a_fit_that_keeps_its_ids():
    run("old.csv")
    fitted = run("new.csv", previous="out/transform_graph", overwrite=True).transform
    assert [fitted.transform_row({"id": id})["id"] for id in "badc"] == [0, 1, 2, 3]
