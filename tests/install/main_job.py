"""What any installation must do: fit on files, transform more, explain, and serve a row."""

import json
import subprocess
from http.client import HTTPConnection
from pathlib import Path

from environments import VERSION, run

FILES = {
    "module.py": """\
import fullpass as fp

def preprocessing_fn(inputs):
    return {
        "fare": fp.scale_to_z_score(fp.impute(inputs["fare"], "mean")),
        "city": fp.compute_and_apply_vocabulary(
            inputs["city"], num_oov_buckets=1, vocab_filename="cities"
        ),
    }
""",
    "tft_module.py": """\
import tensorflow as tf
import tensorflow_transform as tft

def preprocessing_fn(inputs):
    return {"cents": tf.cast(tft.scale_to_0_1(inputs["fare"]) * 100, tf.int64)}
""",
    "train/day=1/trips.csv": "fare,city\n10,Zürich\n20,Oslo\n",
    "train/day=2/trips.csv": "fare,city\r\n10,Zürich\r\n20,Zürich\r\n",
    "new.jsonl": '{"fare": 25, "city": "Oslo"}\n{"city": "Lima"}\n',
}
# The fares have a mean of 15 and a standard deviation of 5.
TRAIN = {"fare": [-1, 1, -1, 1], "city": [0, 1, 0, 0]}
NEW = [{"fare": 2, "city": 1}, {"fare": 0, "city": 2}]

IN_PYTHON = """\
import json
import numpy as np
import fullpass as fp

fitted = fp.load("out/transform_graph")
[batch] = fp.read("out/transformed_examples/Split-train/*").batches(4, num_epochs=1, shuffle=False)
arrays = fitted.transform({"fare": np.array([25.0]), "city": ["Oslo"]})
lists = [{name: array.tolist() for name, array in each.items()} for each in (batch, arrays)]
print(json.dumps([fp.__version__, fitted.transform_row({"fare": 25, "city": "Oslo"}), *lists]))
"""


def check(environment):
    """Everything, for an installation of the Python package."""
    fit(environment.command)
    check_without_python(environment.command)

    seen = json.loads(run(environment.python, "-c", IN_PYTHON))
    assert seen == [VERSION, NEW[0], TRAIN, {"fare": [2], "city": [1]}]

    job = ["--analyze=train/*/*.csv", "--output=tft", "--format=jsonl"]
    run(environment.python, "-m", "fullpass", "run", "--module-file=tft_module.py", *job)
    # In the schema that TFX would infer, a feature has the shape [1].
    assert rows("tft/transformed_examples/Split-train") == [{"cents": [0]}, {"cents": [100]}] * 2


def fit(command):
    """Writes `out`, and then replaces it by way of the cache."""
    for name, text in FILES.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(text.encode())
    job = [command, "run", "--module-file=module.py", "--output=out", "--cache=cache"]
    run(*job, "--analyze", Path.cwd() / "train" / "day=*" / "*.csv")
    run(*job, "--analyze", "train", "--overwrite", "--stats")
    vocabulary = Path("out/transform_graph/transform_fn/assets/cities")
    assert vocabulary.read_bytes() == "Zürich\nOslo\n".encode()
    assert Path("out/report.html").is_file()
    assert not list(Path().glob(".*")), "scratch files were left behind"


def check_without_python(command):
    """What the plain binary can do with `out`."""
    assert run(command, "--version") == f"fullpass {VERSION}\n"
    assert "--memory-limit" in run(command, "completions", "bash")
    assert "Zürich" in run(command, "explain", "out/transform_graph")

    job = ["--input=new=new.jsonl", "--output=more", "--format=jsonl"]
    run(command, "transform", "out/transform_graph", *job)
    assert rows("more/transformed_examples/Split-new") == NEW
    assert served(command, [json.loads(line) for line in FILES["new.jsonl"].splitlines()]) == NEW


def rows(folder):
    shards = sorted(Path(folder).iterdir())
    return [json.loads(line) for shard in shards for line in shard.read_bytes().splitlines()]


def served(command, instances):
    serve = [command, "serve", "out/transform_graph", "--port=0"]
    with subprocess.Popen(serve, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = server.stdout.readline().strip().removeprefix("serving on http://")
            connection = HTTPConnection(address, timeout=60)
            body, kind = json.dumps({"instances": instances}), {"Content-Type": "application/json"}
            connection.request("POST", "/v1/transform", body, kind)
            return json.load(connection.getresponse())["instances"]
        finally:
            server.terminate()
