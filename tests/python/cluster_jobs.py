"""Jobs for the tests of runners, which must write the very bytes of a local run."""

import json
import re
import tempfile
from pathlib import Path

import check
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from folders import files_of

import fullpass as fp

CASES = Path(check.__file__).parent / "cases"
WORKLOADS = Path(__file__).parents[2] / "benchmarks/modules"

ANALYZERS = """
import fullpass as fp

ids = fp.compute_and_apply_vocabulary

def preprocessing_fn(inputs):
    fp.filter(inputs["amount"] > -2)
    amount, shop, item = fp.impute(inputs["amount"], "mean"), inputs["shop"], inputs["item"]
    scaled = fp.scale_to_z_score(amount)
    return {
        "bucket": fp.bucketize(scaled * scaled, 7),
        "by_shop": fp.scale_to_z_score_per_key(amount, shop),
        "item": ids(item, top_k=20, vocab_filename="item"),
        "heavy": ids(item, weights=amount * amount, top_k=50, vocab_filename="a"),
        "telling": ids(item, labels=inputs["label"], top_k=9, vocab_filename="b"),
        "none": ids(item, frequency_threshold=1e9, vocab_filename="c"),
        "usual": shop == fp.mode(shop),
        "target": fp.target_encode(shop, inputs["label"], fold_key=inputs["id"]),
    }
"""

GROUPS = """
import fullpass as fp

def preprocessing_fn(inputs):
    amount = fp.impute(inputs["amount"], "mean")
    fp.filter(fp.group_by(inputs["item"]).count() > 1)
    basket = fp.group_by(inputs["shop"], inputs["item"])
    total = basket.sum(amount / fp.per_dataset(fp.max(amount)))
    return {"shop": basket.keys[0], "item": basket.keys[1], "total": fp.scale_to_z_score(total)}
"""

OWN_CODE = {
    "module.py": """
import json
import os
from pathlib import Path

import fullpass as fp
from helpers.totals import Totals

RATE = json.loads((Path(__file__).parent / "rates.json").read_text())["usual"]
HOME = os.environ.get("HOME")

def shout(shop):
    import loud
    return loud.loudly(shop)

def preprocessing_fn(inputs):
    amount = fp.impute(inputs["amount"], "mean") * RATE
    [total] = fp.combine([amount], Totals(), ["float64"], [[]])
    loud = fp.apply_python(shout, inputs["shop"], dtype="string")
    return {"share": amount / total, "shop": fp.compute_and_apply_vocabulary(loud), "loud": loud}
""",
    "helpers/__init__.py": "",
    "helpers/totals.py": """
class Total:
    value = 0.0

class Totals:
    def create_accumulator(self):
        return Total()
    def add_input(self, total, batches):
        total.value += float(batches[0].sum())
        return total
    def merge_accumulators(self, totals):
        totals[0].value += sum(total.value for total in totals[1:])
        return totals[0]
    def extract_output(self, total):
        return [total.value]
""",
    "loud.py": "import numpy as np\n\ndef loudly(x):\n    return np.char.upper(np.array(x, str))\n",
    "rates.json": '{"usual": 1.25}',
    ".env": "never sent",
}


def write_module(folder, source):
    """Writes one module, or a dict of files that has a `module.py`, and gives its path."""
    for name, text in (source if isinstance(source, dict) else {"module.py": source}).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder / "module.py"


def sales(rows, seed=0):
    random = np.random.default_rng(seed)
    return pa.table(
        {
            "id": np.arange(rows) + seed * 100_000,
            "shop": pa.array([f"shop {n}" for n in random.integers(0, 40, rows)], pa.string()),
            "item": pa.array([f"item {n}" for n in random.zipf(1.3, rows)], pa.string()),
            "amount": pa.array(random.normal(size=rows), mask=random.random(rows) < 0.1),
            "label": random.integers(0, 2, rows),
        }
    )


def write_sales(folder, sizes=(700, 0, 1200, 300, 500)):
    folder.mkdir(parents=True)
    for number, rows in enumerate(sizes):
        pq.write_table(sales(rows, number), folder / f"part-{number:02}.parquet")
    return folder


def write_workload(name, folder):
    """Writes rows for a benchmark's module, and gives the keywords of its job."""
    schema, random, rows = WORKLOADS / f"{name}.schema.pbtxt", np.random.default_rng(1), 2000
    makers = {
        "INT": lambda: random.integers(0, 24, rows),
        "FLOAT": lambda: random.gamma(2, 5, rows).astype("float32"),
        "BYTES": lambda: [f"{n:08x}" for n in random.zipf(1.2, rows)],
    }
    features = re.findall(r'name: "(\w+)" type: (\w+) (\w+)', schema.read_text())
    folder.mkdir()
    for number in range(3):
        columns = {
            name: pa.array(makers[kind](), mask=(random.random(rows) < 0.1) & (rule != "presence"))
            for name, kind, rule in features
        }
        pq.write_table(pa.table(columns), folder / f"part-{number}.parquet")
    return {"module_file": WORKLOADS / f"{name}.py", "schema": schema, "analyze": folder}


def assert_as_local(runner, folder, **job):
    """Runs a job here and with the keywords of `runner`, and gives the second report."""
    parent = Path(tempfile.mkdtemp(dir=folder))
    jobs = {"here": {k: v for k, v in job.items() if "cache" not in k}, "there": job | runner}
    here, there = (fp.run(output=parent / name, **flags) for name, flags in jobs.items())
    assert files_of(parent / "there") == files_of(parent / "here")
    assert (there.rows, sorted(there.warnings)) == (here.rows, sorted(here.warnings))
    assert sorted(path.name for path in parent.iterdir()) == ["here", "there"]
    return there


def assert_conforms(case, runner):
    """Checks a recorded case against tf.Transform's values, and against the local run's bytes."""

    def run(module, schema, splits, output):
        others = {name: path for name, path in splits.items() if name != "train"}
        job = {"module_file": module, "schema": schema, "analyze": splits["train"]}
        report = assert_as_local(runner, output.parent, transform=others, **job)
        Path(report.output).rename(output)

    data = json.loads((case / "data.json").read_text())
    expected = json.loads((case / "expected.json").read_text())
    tolerance = data.get("tolerance", check.DEFAULT_TOLERANCE)
    assert check.difference(expected, check.observe(case, data, run), tolerance) is None
