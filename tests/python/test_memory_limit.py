"""A memory limit changes how a job works, and never what it gives."""

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyarrow import csv

import fullpass as fp


def preprocessing_fn(inputs):
    token, weight = inputs["token"], inputs["weight"]
    return {
        "counted": fp.compute_and_apply_vocabulary(token, top_k=50, vocab_filename="counted"),
        "weighed": fp.compute_and_apply_vocabulary(token, top_k=50, weights=weight),
        "informed": fp.compute_and_apply_vocabulary(token, top_k=50, labels=inputs["label"]),
        "scaled": fp.scale_to_z_score_per_key(weight, inputs["key"]),
    }


@pytest.fixture(scope="module")
def shards(tmp_path_factory):
    folder, generator, rows = tmp_path_factory.mktemp("shards"), np.random.default_rng(0), 4000
    for number in range(9):
        columns = {
            "token": generator.zipf(1.1, rows).astype(str),
            "key": generator.integers(0, 3000, rows),
            "weight": generator.random(rows),
            "label": generator.integers(0, 2, rows),
        }
        pq.write_table(pa.table(columns), folder / f"{number}.parquet")
    return folder


def saved(fitted, folder):
    fitted.save(folder)
    return {path.name: path.read_bytes() for path in folder.glob("fullpass.*")}


@pytest.mark.parametrize("threads", [1, 3])
def test_spilling_changes_no_byte(shards, tmp_path, monkeypatch, threads):
    expected = saved(fp.analyze(preprocessing_fn, shards), tmp_path / "graph")
    monkeypatch.setenv("TMPDIR", str(tmp_path / "spill"))
    with pytest.raises(fp.FileError, match="while spilling"):
        fp.analyze(preprocessing_fn, shards, memory_limit="1MB")

    (tmp_path / "spill").mkdir()
    fitted = fp.analyze(preprocessing_fn, shards, memory_limit="1MB", threads=threads)
    assert saved(fitted, tmp_path / "graph") == expected
    assert not list((tmp_path / "spill").iterdir())


def test_a_limit_that_is_too_small_says_what_is_needed(shards):
    with pytest.raises(fp.UsageError, match=r"limit of 10KB is too small.*to \d+KB or more"):
        fp.analyze(preprocessing_fn, shards, memory_limit="10KB")
    with pytest.raises(fp.UsageError, match="not a size"):
        fp.analyze(preprocessing_fn, shards, memory_limit="lots")


def test_keeping_only_some_parsed_rows_changes_no_byte(tmp_path):
    generator, rows = np.random.default_rng(0), 400_000
    csv.write_csv(
        pa.table({n: generator.integers(0, 10**6, rows) for n in "abcd"}), tmp_path / "in.csv"
    )

    def written(name, **limit):
        def scale(inputs):
            return {name: fp.scale_to_0_1(inputs[name]) for name in "abcd"}

        fp.run(scale, analyze=tmp_path / "in.csv", output=tmp_path / name, format="arrow", **limit)
        return [path.read_bytes() for path in (tmp_path / name).glob("transformed_examples/*/*")]

    # A quarter of the limit holds about half of the 12 MB of columns.
    assert written("some", memory_limit="24MB") == written("all") != []
