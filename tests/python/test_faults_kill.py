"""SIGKILL, which strace sends as a job makes its first, second, third... call of some kind."""

import itertools
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from faults import COMMAND, command, leftovers, project, require, run  # noqa: F401
from folders import files_of

import fullpass as fp

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="strace is for Linux")

# Each call by which a job changes a folder, under the names of every processor.
RENAME, EXCHANGE = "?rename,?renameat", "renameat2"
CHANGES = ["?mkdir", "mkdirat", "flock", "write", RENAME, EXCHANGE, "?unlink", "unlinkat", "?rmdir"]
LIKE_NFS = f"--inject={EXCHANGE}:error=EINVAL"
WITHOUT_LOCKS = "--inject=flock:error=ENOLCK"
RUN = ["run", "--module-file=module.py", "--analyze=new.csv", "--output=out", "--threads=1"]


def strace(*options):
    require("strace")
    return ["strace", "--output=trace", *options]


def kills(calls, line, *options):
    """Runs `line` again and again, killed one call later each time, until it gets to its end."""
    for call in calls:
        for number in itertools.count(1):
            kill = f"--inject={call}:signal=KILL:when={number}"
            done = subprocess.run([*strace(*options, kill), *line], capture_output=True)
            assert done.returncode in (0, -signal.SIGKILL), done.stderr
            yield
            if done.returncode == 0:
                break


@pytest.fixture
def outputs():
    """The files of the output at `out`, and of the one that is to replace it."""
    run("old.csv")
    run("new.csv", "expected")
    return files_of("out"), files_of("expected")


@pytest.mark.slow
def test_a_kill_at_any_step_of_an_overwrite_leaves_a_whole_output(outputs):
    seen = set()
    for _ in kills(CHANGES, [*COMMAND, *RUN, "--overwrite"]):
        seen.add((outputs.index(files_of("out")), bool(leftovers())))
        run("old.csv", overwrite=True)
        assert files_of("out") == outputs[0] and not leftovers()
    assert seen == {(0, False), (0, True), (1, True), (1, False)}


def test_a_killed_job_leaves_no_output_or_all_of_it():
    run("new.csv", "expected")
    seen = set()
    for _ in kills([RENAME], [*COMMAND, *RUN], "--follow-forks"):
        seen.add(Path("out").exists())
        if not Path("out").exists():
            run("new.csv")
            assert not leftovers()
        assert files_of("out") == files_of("expected")
        shutil.rmtree("out")
    assert seen == {False, True}


@pytest.mark.slow
def test_without_an_atomic_exchange_the_next_job_puts_the_output_back(outputs):
    was_absent = False
    for _ in kills([RENAME, "unlinkat"], [*COMMAND, *RUN, "--overwrite"], LIKE_NFS):
        was_absent |= not Path("out").exists()
        with pytest.raises(fp.UsageError, match="already exists"):
            run("old.csv")
        assert files_of("out") in outputs
        run("old.csv", overwrite=True)
        assert not leftovers()
    assert was_absent


@pytest.mark.parametrize("locks", [[], [WITHOUT_LOCKS]], ids=["locks", "no-locks"])
def test_an_output_is_put_back_in_time_to_be_the_previous_fit(outputs, locks):
    between_renames = f"--inject={RENAME}:signal=KILL:when=2"
    command(*RUN, "--overwrite", prefix=strace(LIKE_NFS, between_renames))
    assert not Path("out").exists()
    done = command(*RUN, "--overwrite", "--previous=out", prefix=strace(*locks))
    assert done.returncode == 0, done.stderr
    assert [fp.load("out").transform_row({"id": id})["id"] for id in "bad"] == [0, 1, 2]


def test_a_rename_that_fails_puts_the_output_back_at_once(outputs):
    failing = strace(LIKE_NFS, f"--inject={RENAME}:error=EIO:when=2")
    assert "out: Input/output error" in command(*RUN, "--overwrite", prefix=failing).stderr
    assert files_of("out") == outputs[0] and not leftovers()


def test_a_kill_during_save_leaves_a_whole_transform(outputs):
    old, new = files_of("out/transform_graph"), files_of("expected/transform_graph")
    save = "import fullpass; fullpass.load('expected').save('out/transform_graph')"
    fitted, seen = fp.load("out"), set()
    for _ in kills(["write", EXCHANGE, "?rmdir"], [sys.executable, "-B", "-c", save]):
        seen.add([old, new].index(files_of("out/transform_graph")))
        fitted.save("out/transform_graph")
        assert not leftovers()
    assert seen == {0, 1}


@pytest.mark.slow
def test_a_killed_export_leaves_the_transform_as_it_was(outputs):
    export = ["export", "out", "--to=onnx"]
    command(*export, prefix=strace(f"--inject={RENAME}:signal=KILL"))
    shown = {name: data for name, data in files_of("out").items() if ".fullpass-" not in name}
    assert shown == outputs[0] and leftovers()
    assert command(*export).returncode == 0 and not leftovers()
    assert files_of("out").keys() - shown.keys() == {"transform_graph/transform_fn/model.onnx"}


@pytest.mark.filterwarnings("error::fullpass.DataWarning")
def test_half_written_cache_files_are_cleared_by_the_next_job():
    run("new.csv", "expected")
    was_littered = False
    for _ in kills([RENAME], [*COMMAND, *RUN, "--cache=cache"], "--follow-forks"):
        was_littered |= bool(leftovers("cache"))
        run("new.csv", cache="cache", overwrite=True)
        assert files_of("out") == files_of("expected") and not leftovers()
        shutil.rmtree("out")
        shutil.rmtree("cache")
    assert was_littered


def test_a_killed_job_leaves_nothing_of_what_it_spilled():
    for part in range(9):
        rows = (f"{n},token-{part}-{n}\n" for n in range(4000))
        Path(f"new{part}.csv").write_text("x,id\n" + "".join(rows))
    kill = strace("--follow-forks", "--decode-fds=path", "--inject=write:signal=KILL:when=3")
    command(*RUN, "--analyze=new?.csv", "--memory-limit=1MB", prefix=kill)
    writes = [line for line in Path("trace").read_text().splitlines() if " write(" in line]
    assert os.environ["TMPDIR"] in writes[-1] and not os.listdir("tmp")


def test_what_a_killed_driver_and_its_workers_leave_is_cleared():
    """One worker unpacks its code into TMPDIR, and writes on after the next job has cleared up."""
    driver = (
        "import os, fullpass as fp\n"
        "from fullpass.runners import _launch, _shipping\n"
        "def schedule(plan, *_):\n"
        "    _shipping.unpack(open(f'{plan}/code', 'rb').read())\n"
        "    print(plan, flush=True)\n"
        "    os.kill(os.getpid(), 9)\n"
        "_launch.launcher = lambda *_: schedule\n"
        "fp.run(module_file='calls.py', analyze='old.csv', output='out', runner='spark')\n"
    )
    Path("calls.py").write_text(
        "import fullpass as fp\n"
        "preprocessing_fn = lambda i: {'x': fp.apply_python(abs, i['x'], dtype='int64')}\n"
    )
    for _ in range(2):
        done = subprocess.run([sys.executable, "-c", driver], capture_output=True, text=True)
        assert done.returncode == -signal.SIGKILL, done.stderr
        (code,) = leftovers("tmp")
        assert code.stat().st_mode & 0o077 == 0 and len(leftovers()) == 3
    run("old.csv")
    Path(done.stdout.strip(), "round-000").mkdir(parents=True)
    run("old.csv", overwrite=True)
    assert leftovers() == [code]


def test_a_job_clears_what_was_left_for_other_outputs_and_nothing_else():
    command(*RUN, prefix=strace(f"--inject={RENAME}:signal=KILL"))
    (abandoned,) = leftovers()
    Path("mine/data").mkdir(parents=True)
    link = Path(abandoned.name[:-16] + "0" * 16)
    link.symlink_to("mine")
    Path(".fullpass-notes/data").mkdir(parents=True)
    run("old.csv", "other")
    assert set(leftovers()) == {link, Path(".fullpass-notes")} and Path("mine/data").exists()


def test_a_pipe_in_place_of_a_lock_is_not_waited_for():
    command(*RUN, prefix=strace(f"--inject={RENAME}:signal=KILL"))
    (abandoned,) = leftovers()
    (abandoned / "lock").unlink()
    os.mkfifo(abandoned / "lock")
    assert command(*RUN).returncode == 0


def test_an_overwrite_syncs_the_transform_first_and_never_the_rows(outputs):
    tracing = strace("--follow-forks", "--decode-fds=path", f"--trace=fsync,fdatasync,{EXCHANGE}")
    command(*RUN, "--overwrite", prefix=tracing)
    before, after = Path("trace").read_text().split("RENAME_EXCHANGE")
    assert {name for name in outputs[1] if f"{name}>" in before} == {
        name for name in outputs[1] if name.startswith("transform_graph/")
    }
    assert "sync(" not in after
