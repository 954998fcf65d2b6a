"""`fullpass verify`, on folders that the real tf.Transform wrote."""

import json
from pathlib import Path

import pytest
import reference
from records import encode_example, write_records

import fullpass as fp
from fullpass import _native

CASES = Path(reference.__file__).parent / "cases"
SCHEMA = """
feature { name: "fare" type: FLOAT shape {} presence { min_fraction: 1 } }
feature { name: "company" type: BYTES shape {} presence { min_fraction: 1 } }
feature { name: "tip" type: FLOAT value_count { max: 1 } }
"""
MODULE = """
import tensorflow as tf
import tensorflow_transform as tft

def preprocessing_fn(inputs):
    return {
        "fare": tft.scale_to_0_1(inputs["fare"]),
        "company": tft.compute_and_apply_vocabulary(inputs["company"]),
        "tip": inputs["tip"],
        "dear": tf.cast(inputs["fare"] > 5, tf.int64),
    }
"""
TRIPS = [(0.0, "Blue"), (4.0, "Blue"), (8.0, "Red")]


@pytest.fixture(scope="module")
def trips(tmp_path_factory):
    root = tmp_path_factory.mktemp("verify")
    (root / "module.py").write_text(MODULE)
    (root / "schema.pbtxt").write_text(SCHEMA)
    (root / "sample.csv").write_text("fare,company,tip\n0,Blue,1.5\n8,Red,\n6,Green,\n")
    rows = [{"fare": [fare], "company": [company]} for fare, company in TRIPS]
    write_records(root / "train", map(encode_example, rows))
    reference.run(
        root / "module.py", root / "schema.pbtxt", {"train": root / "train"}, root / "tft"
    )
    return root


def fit(trips, folder, module=MODULE, rows=TRIPS):
    (folder / "module.py").write_text(module)
    rows = [{"fare": fare, "company": company, "tip": None} for fare, company in rows]
    fp.analyze(folder / "module.py", rows, schema=trips / "schema.pbtxt").save(folder / "graph")
    return folder / "graph"


def verify(capfd, *arguments):
    capfd.readouterr()
    status = _native.main(["verify", *map(str, arguments)])
    printed = capfd.readouterr()
    return status, printed.err if status == 2 else printed.out


def test_the_same_fit_agrees(trips, tmp_path, capfd):
    graphs = trips / "tft", fit(trips, tmp_path)
    assert verify(capfd, *graphs, "--input", trips / "sample.csv") == (
        0,
        "company  agrees\ndear     agrees\nfare     agrees\ntip      agrees\n"
        "4 of 4 features agree on 3 rows\n",
    )


def test_another_fit_is_shown_by_its_rows(trips, tmp_path, capfd):
    module = MODULE.replace('"tip":', '"gratuity":').replace("tf.int64", "tf.float32")
    graphs = trips / "tft", fit(trips, tmp_path, module, [*TRIPS, (16.0, "Green")])
    status, report = verify(capfd, *graphs, "--input", trips / "sample.csv")
    assert (status, report.splitlines()) == (
        1,
        [
            "company   differs in 1 of 3 rows; tf.Transform declares ids [-1, 1], fullpass [-1, 2]",
            "    row 3 (company=b'Green'): tf.Transform gives -1, fullpass 2",
            "dear      tf.Transform's is dense int64, fullpass's dense float32",
            "fare      differs in 2 of 3 rows; largest difference 0.5",
            "    row 2 (fare=8): tf.Transform gives 1, fullpass 0.5",
            "    row 3 (fare=6): tf.Transform gives 0.75, fullpass 0.375",
            "gratuity  only fullpass has it",
            "tip       only tf.Transform has it",
            "0 of 5 features agree on 3 rows",
        ],
    )


@pytest.mark.parametrize(
    ("flag", "status"), [("--rows=3", 1), ("--rows=1", 0), ("--tolerance=0.01", 0)]
)
def test_the_flags_say_how_much_must_agree(trips, tmp_path, capfd, flag, status):
    graphs = trips / "tft", fit(trips, tmp_path, rows=[*TRIPS, (8.01, "Blue")])
    assert verify(capfd, *graphs, "--input", trips / "sample.csv", flag)[0] == status


def test_what_cannot_be_compared_is_an_error(trips, tmp_path, capfd):
    theirs, ours, sample = trips / "tft", fit(trips, tmp_path), trips / "sample.csv"
    (tmp_path / "empty.csv").write_text("fare,company,tip\n")
    (tmp_path / "bad.csv").write_text("fare,company,tip\nfree,Blue,\n")
    for first, second, data, message in [
        (ours, theirs, sample, "give tf.Transform's folder first"),
        (tmp_path, ours, sample, "not tf.Transform's output"),
        (theirs, theirs, sample, "not a fitted transform"),
        (theirs, ours, tmp_path / "empty.csv", "no rows"),
        (theirs, ours, tmp_path / "bad.csv", "bad.csv"),
    ]:
        status, error = verify(capfd, first, second, "--input", data)
        assert status == 2 and message in error


@pytest.mark.parametrize(
    "case",
    ["io_output_layouts", "io_representation_group", "io_sequence_example", "io_sparse_feature"],
)
def test_every_kind_of_tensor(case, tmp_path, capfd):
    module, schema, data = (
        CASES / case / "module.py",
        CASES / case / "schema.pbtxt",
        tmp_path / "rows",
    )
    rows = json.loads((CASES / case / "data.json").read_text())["train"]
    write_records(data, map(encode_example, rows))
    reference.run(module, schema, {"train": data}, tmp_path / "tft")
    fp.run(module, schema=schema, analyze=data, output=tmp_path / "out")
    status, report = verify(capfd, tmp_path / "tft", tmp_path / "out", "--input", data)
    assert status == 0 and report.endswith(f"agree on {len(rows)} rows\n"), report
