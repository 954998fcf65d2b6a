"""A full disk: a real one where a user may mount one, and a limit on file sizes anywhere."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from faults import command, leftovers, project, require, run  # noqa: F401
from folders import files_of

import fullpass as fp

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="namespaces are Linux's")


class Disk:
    """The folder `disk`, with little room for commands that run behind `prefix`."""

    def __init__(self, prefix, seen, remedy):
        self.prefix, self.seen, self.remedy = prefix, seen, remedy

    def run(self, *flags, status):
        done = command("run", "--module-file=module.py", *flags, prefix=self.prefix)
        assert done.returncode == status and ".fullpass-" not in done.stderr, done.stderr
        assert self.remedy in done.stderr and not leftovers() and not leftovers(self.seen)
        return done.stderr


@pytest.fixture
def tmpfs():
    require("unshare", "nsenter")
    Path("disk").mkdir()
    script = "mount -t tmpfs -o size=48k small disk && echo mounted && cat"
    line = ["unshare", "--map-root-user", "--mount", "sh", "-c", script]
    with subprocess.Popen(line, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        if not holder.stdout.readline():
            pytest.skip("this user may not mount a file system")
        enter = ["nsenter", f"--target={holder.pid}", "-U", "-m", "-w", "--preserve-credentials"]
        yield Disk(enter, Path(f"/proc/{holder.pid}/cwd/disk"), "free some space there")


@pytest.fixture
def size_limit():
    require("prlimit")
    Path("disk").mkdir()
    return Disk(["prlimit", "--fsize=8192"], Path("disk"), "raise the limit on a file's size")


@pytest.fixture(params=["tmpfs", "size_limit"])
def disk(request):
    for part in range(9):
        rows = (f"{n * 7919 % 10007}.{part},token-{part}-{n}\n" for n in range(4000))
        Path(f"big{part}.csv").write_text("x,id\n" + "".join(rows))
    return request.getfixturevalue(request.param)


def keep_few_tokens():
    module = Path("module.py")
    module.write_text(module.read_text().replace('inputs["id"]', 'inputs["id"], top_k=3'))


@pytest.mark.parametrize(
    "format", ["parquet", "tfrecord", "tfrecord-gzip", "csv", "jsonl", "arrow", None]
)
def test_a_full_output_disk_is_named_and_the_last_output_stays(disk, format):
    """With no format, it is the vocabulary that does not fit."""
    run("old.csv")
    shutil.copytree("out", disk.seen / "out")
    if format:
        keep_few_tokens()
    flags = ["--analyze=big*", "--output=disk/out", "--overwrite"]
    said = disk.run(*flags, f"--format={format}" if format else "--no-materialize", status=1)
    assert said.startswith("error: disk/out: ")
    assert files_of(disk.seen / "out") == files_of("out")


def test_a_full_spill_disk_is_named(disk, monkeypatch):
    monkeypatch.setenv("TMPDIR", "disk")
    said = disk.run("--analyze=big*", "--output=out", "--memory-limit=1MB", status=1)
    assert said.startswith("error: disk: ") and "set TMPDIR" in said
    assert not os.listdir(disk.seen) and not Path("out").exists()


def test_a_full_cache_disk_costs_one_warning_and_not_the_fit(disk):
    keep_few_tokens()
    flags = ["--analyze=big*", "--output=out", "--cache=disk/cache", "--no-materialize"]
    assert disk.run(*flags, status=0).count("disk/cache: cannot write to the cache") == 1
    run("big*", "expected", materialize=False)
    assert files_of("out") == files_of("expected")


def test_a_cache_that_cannot_be_made_does_not_cost_the_fit():
    Path("cache").symlink_to("nowhere/at/all")
    with pytest.warns(fp.DataWarning, match="cannot write to the cache"):
        assert run("old.csv", cache="cache").rows == {"train": 2}


def test_a_full_disk_during_save_keeps_the_last_transform(disk):
    run("old.csv")
    run("big*", "large", materialize=False)
    shutil.copytree("out/transform_graph", disk.seen / "graph")
    save = [sys.executable, "-c", "import fullpass; fullpass.load('large').save('disk/graph')"]
    said = subprocess.run([*disk.prefix, *save], capture_output=True, text=True).stderr
    assert "FileError: disk/graph: " in said and disk.remedy in said
    assert files_of(disk.seen / "graph") == files_of("out/transform_graph")
    assert not leftovers(disk.seen)


def test_a_mount_point_is_refused_as_an_output_before_any_work(tmpfs):
    flags = ["--module-file=module.py", "--analyze=old.csv", "--output=disk"]
    assert "disk: is a mount point" in command("run", *flags, prefix=tmpfs.prefix).stderr


def test_a_folder_that_is_mounted_from_the_same_disk_is_refused_too(tmpfs):
    for folder in ["mounted", "out"]:
        Path(folder).mkdir()
    flags = ["--module-file=module.py", "--analyze=old.csv", f"--output={Path.cwd()}/out"]
    bind = ["mount", "--bind", Path.cwd() / "mounted", Path.cwd() / "out"]
    subprocess.run([*tmpfs.prefix, *bind], check=True)
    assert "out: is a mount point" in command("run", *flags, prefix=tmpfs.prefix).stderr


def test_an_output_in_a_read_only_folder_names_that_folder(tmpfs):
    (tmpfs.seen / "out").mkdir()
    subprocess.run([*tmpfs.prefix, "mount", "-o", "remount,ro", Path.cwd() / "disk"], check=True)
    flags = ["--module-file=module.py", "--analyze=old.csv", "--output=disk/out"]
    said = command("run", *flags, prefix=tmpfs.prefix).stderr
    assert f"needs to write in {Path.cwd() / 'disk'}; name a folder within disk/out" in said
