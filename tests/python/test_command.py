"""The `fullpass` command, run as a user runs it."""

import os
import pty
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq
import pytest
from folders import files_of
from records import decode_example, encode_example, read_records, write_records

import fullpass as fp

COMMAND = [sys.executable, "-m", "fullpass"]
RUN = ["run", "--module-file=module.py", "--output=out"]
MODULE = """\
import fullpass as fp

def preprocessing_fn(inputs):
    return {
        "id": inputs["id"],
        "x": fp.scale_to_z_score(inputs["x"]),
        "bucket": fp.bucketize(inputs["x"], 4),
        "word": fp.compute_and_apply_vocabulary(inputs["word"], vocab_filename="words"),
    }
"""
SCHEMA = """\
feature { name: "id" type: INT shape {} presence { min_fraction: 1 } }
feature { name: "x" type: FLOAT value_count { max: 1 } }
feature { name: "word" type: BYTES value_count { max: 1 } }
"""


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("module.py").write_text(MODULE)
    Path("schema.pbtxt").write_text(SCHEMA)
    Path("small.csv").write_text("id,x,word\n0,1,a\n1,3,b\n2,,a\n")


def fullpass(*arguments, status=0):
    done = subprocess.run([*COMMAND, *arguments], capture_output=True, text=True, timeout=120)
    assert done.returncode == status, done.stderr
    assert "panicked" not in done.stderr and "Traceback" not in done.stderr
    return done


def fails(*arguments):
    """The message of a job that must fail and leave nothing behind."""
    before = set(os.listdir())
    message = fullpass(*arguments, status=1).stderr
    assert set(os.listdir()) == before
    return message


def write_large_csv(rows, last_line=""):
    """Several pieces' worth, in few rows so that a debug build reads it quickly."""
    generator = np.random.default_rng(0)
    x, words = generator.integers(0, 10**6, rows), generator.integers(0, 500, rows)
    lines = (f"{i},{x[i]},w{words[i]},{'.' * 200}\n" for i in range(rows))
    Path("large.csv").write_text("id,x,word,padding\n" + "".join(lines) + last_line)
    return x


def test_writes_the_folder_that_tfx_writes():
    Path("eval.csv").write_text("word,id,x\nnew,7,2\n")
    fullpass(*RUN, "--analyze", "small.csv", "--transform", "eval=eval.csv")
    assert sorted(files_of("out")) == [
        "transform_graph/fullpass.constants",
        "transform_graph/fullpass.json",
        "transform_graph/metadata/schema.pbtxt",
        "transform_graph/transform_fn/assets/words",
        "transform_graph/transformed_metadata/asset_map",
        "transform_graph/transformed_metadata/schema.pbtxt",
        "transformed_examples/Split-eval/transformed_examples-00000-of-00001.parquet",
        "transformed_examples/Split-train/transformed_examples-00000-of-00001.parquet",
    ]
    assert pq.read_table("out/transformed_examples/Split-eval").to_pylist() == [
        {"id": 7, "x": 0.0, "bucket": 1, "word": -1}
    ]


def test_transform_repeats_what_run_wrote():
    fullpass(*RUN, "--analyze=small.csv", "--schema=schema.pbtxt", "--format=tfrecord-gzip")
    arguments = ["--input=small.csv", "--output=again", "--format=tfrecord-gzip"]
    fullpass("transform", "out/transform_graph", *arguments)
    assert files_of("again") == files_of("out")
    (shard,) = Path("out/transformed_examples/Split-train").iterdir()
    assert [decode_example(record) for record in read_records(shard)][1:] == [
        {"bucket": [3], "id": [1], "word": [1], "x": [1.0]},
        {"id": [2], "word": [0]},
    ]


@pytest.mark.parametrize("format", ["parquet", "tfrecord-gzip"])
def test_threads_change_no_byte_and_rows_keep_their_order(format):
    x = write_large_csv(60_000)
    for threads in "14":
        arguments = [f"--output={threads}", f"--threads={threads}", f"--format={format}"]
        fullpass("run", "--module-file=module.py", "--analyze=large.csv", *arguments)
    assert files_of("1") == files_of("4")
    written = fp.read("4/transformed_examples").to_arrow()
    assert written["id"].to_pylist() == list(range(len(x)))
    np.testing.assert_allclose(written["x"], (x - x.mean()) / x.std(), atol=1e-6)
    np.testing.assert_allclose(np.bincount(written["bucket"]) / len(x), 0.25, atol=0.001)


def test_a_late_float_widens_the_type_and_restarts():
    write_large_csv(30_000, "0.5,1,w1,\n")
    fullpass(*RUN, "--analyze=large.csv")
    assert pq.read_table("out/transformed_examples")["id"].to_pylist()[-2:] == [29_999.0, 0.5]
    fitted = fp.analyze(lambda inputs: {"id": inputs["id"]}, "large.csv")
    assert fitted.inputs == {"id": "float64?"}


@pytest.mark.parametrize("schema", [[], ["--schema=schema.pbtxt"]])
def test_a_late_wrong_value_names_its_file_record_and_column(schema):
    write_large_csv(30_000, "1,twelve,w1,\n")
    message = fails(*RUN, "--analyze=large.csv", *schema)
    assert "large.csv, record 30001, column 'x'" in message and "twelve" in message


def test_a_bad_checksum_names_its_record():
    rows = ({"id": [i], "x": [1.0], "word": ["a"]} for i in range(3))
    write_records(Path("data.tfrecord"), map(encode_example, rows))
    damaged = bytearray(Path("data.tfrecord").read_bytes())
    damaged[-6] ^= 1
    Path("data.tfrecord").write_bytes(damaged)
    message = fails(*RUN, "--analyze=data.tfrecord", "--schema=schema.pbtxt")
    assert "data.tfrecord, record 3" in message and "checksum" in message


@pytest.mark.parametrize("codec", ["none", "snappy", "gzip", "brotli", "lz4", "zstd"])
def test_reads_every_usual_parquet_codec(codec):
    pq.write_table(pa.csv.read_csv("small.csv"), "data.parquet", compression=codec)
    assert fp.read("data.parquet").to_arrow()["x"].to_pylist() == [1, 3, None]


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["--analyze=absent.csv"], "absent.csv"),
        (["--analyze=*.parquet"], "*.parquet"),
        (["--analyze=small.csv", "--schema=absent.pbtxt"], "absent.pbtxt"),
        (["--analyze=small.csv", "--transform=small.csv"], "two splits are named 'train'"),
        (["--analyze=small.csv", "--custom-config={"], "--custom-config is not JSON"),
    ],
)
def test_a_bad_argument_is_named(arguments, expected):
    assert expected in fails(*RUN, *arguments)


def test_an_unknown_column_names_the_users_line():
    Path("module.py").write_text(MODULE.replace('inputs["word"]', 'inputs["wrod"]'))
    message = fails(*RUN, "--analyze=small.csv")
    assert "did you mean 'word'" in message and "module.py:8" in message


def test_only_an_earlier_output_is_overwritten():
    fullpass(*RUN, "--analyze=small.csv")
    first = files_of("out")
    assert "--overwrite" in fails(*RUN, "--analyze=small.csv")
    assert "input" in fails(*RUN, "--analyze=out/transformed_examples", "--overwrite")
    Path("bad.csv").write_text("id,x,word\nnone,1,a\n")
    fails(
        *RUN,
        "--analyze=small.csv",
        "--transform=eval=bad.csv",
        "--schema=schema.pbtxt",
        "--overwrite",
    )
    assert files_of("out") == first

    fullpass(*RUN, "--analyze=other=small.csv", "--overwrite")
    assert os.listdir("out/transformed_examples") == ["Split-other"]
    arguments = ["--module-file=module.py", "--analyze=small.csv", "--overwrite"]
    assert "not an output of fullpass" in fails("run", *arguments, "--output=.")


def test_explains_before_and_after_the_fit():
    before = fullpass("explain", "--module-file=module.py", "--schema=schema.pbtxt").stdout
    assert "pass 1 reads word, x\n" in before and "moments(x) at module.py:6\n" in before
    fullpass(*RUN, "--analyze=small.csv")
    after = fullpass("explain", "out").stdout
    assert "mean = 2.0" in after and "word: int64?, ids -1 to 1" in after


def test_prints_the_schema_that_tfx_would_infer():
    Path("inferred.pbtxt").write_text(fullpass("schema", "small.csv").stdout)
    fitted = fp.analyze(dict, "small.csv", schema="inferred.pbtxt")
    assert fitted.inputs == {"id": "int64[1]", "word": "bytes[1]", "x": "int64?"}


def test_ctrl_c_stops_the_job_and_leaves_nothing():
    """Left alone, this job would take 1,000 seconds."""
    for number in range(10_000):
        os.link("small.csv", f"part-{number}.csv")
    Path("module.py").write_text(
        "import pathlib, time\nimport fullpass as fp\n"
        "def slowly(x):\n    pathlib.Path('started').touch()\n    time.sleep(0.1)\n    return x\n"
        "def preprocessing_fn(inputs):\n"
        "    return {'id': fp.apply_python(slowly, inputs['id'], dtype='int64')}\n"
    )
    command = [*COMMAND, *RUN, "--analyze=part-*", "--threads=1"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as job:
        while not Path("started").exists() and job.poll() is None:
            time.sleep(0.01)
        job.send_signal(signal.SIGINT)
        assert "interrupted" in job.communicate(timeout=60)[1]
    assert job.returncode == 130
    assert not [name for name in os.listdir() if name == "out" or name.startswith(".")]


def test_progress_is_drawn_only_on_a_terminal():
    assert "pass 1" not in fullpass(*RUN, "--analyze=small.csv").stderr
    reader, terminal = pty.openpty()
    command = [*COMMAND, *RUN, "--analyze=small.csv", "--overwrite"]
    subprocess.run(command, stderr=terminal, env=os.environ | {"TERM": "xterm"}, check=True)
    assert b"fitting, pass 1 of 1" in os.read(reader, 1 << 16)
