"""Saves one of everything that users keep, for later releases to open.

    python tests/compatibility/save_formats.py format-2

It makes a new folder beside the others. One that was released is never changed.
"""

import csv
import json
import os
import pickle
import runpy
import shutil
import sys
import tempfile
from pathlib import Path

from exact import exact

import fullpass as fp
from fullpass.sklearn import Transformer

HERE = Path(__file__).parent.resolve()
RECIPES = HERE / "recipes"
MODIFIED = 1_700_000_000


def day(number):
    rows = range(12 * number - 12, 12 * number)
    return [
        {
            "id": at,
            "n": 1 + at * 5 % 7,
            "x": (at * 37 % 23) ** 2 / 8,
            "key": ["red", "green", "a key too long for a slot"][at * at % 5 % 3],
            "text": " ".join(["a", "bb", "c", "dd", "e"][at % 3 : 3 + at % 4]),
            "label": at % 3 % 2,
        }
        for at in rows
    ]


def save_transform(name, recipe, rows, schema=None):
    fitted = fp.analyze(recipe["preprocessing_fn"], rows, schema=schema)
    fitted.save(name)
    return {"inputs": rows, "outputs": fitted.transform(rows), "values": fitted.values}


def save_job():
    """A job's output folder, and the cache of its one input."""
    for number in (1, 2):
        with open(f"day-{number}.csv", "w", newline="") as file:
            writer = csv.DictWriter(file, day(number)[0], lineterminator="\n")
            writer.writeheader()
            writer.writerows(day(number))
    os.utime("day-1.csv", (MODIFIED, MODIFIED))
    options = {"cache": "cache", "format": "tfrecord", "passthrough": "id"}
    fitted = fp.run("cached.py", analyze="day-1.csv", output="job", **options).transform
    return {
        "input_path": os.path.realpath("day-1.csv"),
        "input_modified": MODIFIED,
        "inputs": day(2)[:2],
        "outputs": fitted.transform(day(2)[:2]),
        "outputs_after_both_days": fp.analyze("cached.py", "day-*.csv").transform(day(2)[:2]),
        "written": fp.read("job/transformed_examples/Split-train").to_arrow().to_pylist(),
    }


def scale_and_number(inputs):
    numbered = fp.compute_and_apply_vocabulary(inputs["key"])
    return {"x": fp.scale_to_z_score(inputs["x"]), "key": numbered}


def save_pickles():
    step, rows = Transformer(scale_and_number).fit(day(1)), day(2)[:2]
    step.preprocessing_fn = "module.py"  # a function would be pickled by its name here
    Path("transform.pickle").write_bytes(pickle.dumps(step.fitted_, protocol=4))
    Path("sklearn.pickle").write_bytes(pickle.dumps(step, protocol=4))
    return {"inputs": rows, "outputs": step.fitted_.transform(rows)}


def save_all():
    sys.path.append(str(RECIPES))
    for traced_again in ("cached.py", "python_call.py"):
        shutil.copy(RECIPES / traced_again, ".")
    rows, datasets = (runpy.run_path(f"{RECIPES}/{of}_operators.py") for of in ("row", "dataset"))
    expected = {
        "rows": save_transform("rows", rows, rows["ROWS"], rows["SCHEMA"]),
        "datasets": save_transform("datasets", datasets, day(1)),
        "job": save_job(),
        "pickles": save_pickles(),
    }
    for name, parts in expected.items():
        lines = (f'"{part}": {json.dumps(exact(value))}' for part, value in parts.items())
        Path(f"{name}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n", newline="\n")


if __name__ == "__main__":
    (name,) = sys.argv[1:]
    sys.dont_write_bytecode = True
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        save_all()
        os.chdir(HERE)
        shutil.copytree(folder, name)
