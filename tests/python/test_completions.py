"""`fullpass completions`, with the Tab key pressed in a real bash."""

import os
import subprocess
import sys

import pytest

COMMAND = [sys.executable, "-m", "fullpass", "completions"]


def script(shell):
    return subprocess.run([*COMMAND, shell], capture_output=True, text=True, check=True).stdout


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("completions")
    (folder / "fullpass.bash").write_text(script("bash"))
    (folder / "graph").mkdir()
    (folder / "data").mkdir()
    for name in ["module.py", "graph.txt", "data/two words.csv"]:
        (folder / name).touch()
    return folder


@pytest.mark.parametrize(
    ("typed", "arguments"),
    [
        ("tra\t", ["transform"]),
        ("cache p\t--k\t", ["cache", "prune", "--keep-days"]),
        ("completions z\t", ["completions", "zsh"]),
        ("run --format p\t--export s\t", ["run", "--format", "parquet", "--export", "saved-model"]),
        ("run --mod\tm\t", ["run", "--module-file", "module.py"]),
        ("run --analyze d\t\t", ["run", "--analyze", "data/two words.csv"]),
        ("run --transform eval=d\t\t", ["run", "--transform", "eval=data/two words.csv"]),
        ("run --previous g\t", ["run", "--previous", "graph/"]),
        ("explain d\t", ["explain", "data/"]),
        ("run --passthrough m\t", ["run", "--passthrough", "m"]),
    ],
)
def test_bash_completes(folder, typed, arguments):
    echo = """fullpass() { printf '%s\\n' "$@"; }"""
    done = subprocess.run(
        ["bash", "--norc", "-i"],
        input=f"source fullpass.bash\n{echo}\nfullpass {typed}\n",
        cwd=folder,
        env={"PATH": os.environ["PATH"], "HOME": str(folder), "INPUTRC": os.devnull},
        start_new_session=True,  # An interactive shell would take the terminal.
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert done.stdout.splitlines() == arguments, done.stderr


@pytest.mark.parametrize("shell", ["zsh", "fish", "powershell", "elvish"])
def test_other_shells_get_the_flags(shell):
    assert "memory-limit" in script(shell)


def test_a_closed_pipe_is_no_error():
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*COMMAND, "bash"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (0, b"")
