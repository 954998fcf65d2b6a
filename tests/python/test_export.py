"""The ways to ask for an export, and what each does to the folder. ONNX stands for both formats."""

import os
import re
import sys
from pathlib import Path

import numpy as np
import onnxruntime
import pytest
from folders import files_of

import fullpass as fp

MODEL = "transform_fn/model.onnx"
ROWS = [{"fare": 4.0, "company": "Blue", "tip": 1.0}, {"fare": 12.0, "company": "Red", "tip": 0.0}]
MODULE = """\
import fullpass as fp

def preprocessing_fn(inputs):
    return {
        "scaled": fp.scale_to_0_1(inputs["fare"]),
        "id": fp.compute_and_apply_vocabulary(inputs["company"], vocab_filename="companies"),
        "tipped": inputs["tip"] * 2,
    }
"""
WHOLE = {"scaled": [0.25], "id": [-1], "tipped": [6.0]}
UNLABELLED = {"scaled": [0.25], "id": [-1]}


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("module.py").write_text(MODULE)
    Path("trips.csv").write_text("fare,company,tip\n4.0,Blue,1.0\n12.0,Red,0.0\n")


def hashing(inputs):
    return {"scaled": fp.scale_to_0_1(inputs["fare"]), "id": fp.hash_strings(inputs["company"], 7)}


def fullpass(command):
    return fp._native.main(command.split())


def answers(graph):
    session = onnxruntime.InferenceSession(f"{graph}/{MODEL}")
    row = {"fare": np.array([6.0]), "company": np.array(["Green"], object), "tip": np.array([3.0])}
    values = session.run(None, {given.name: row[given.name] for given in session.get_inputs()})
    return {out.name: got.tolist() for out, got in zip(session.get_outputs(), values, strict=True)}


def test_every_way_gives_the_same_folder():
    fitted = fp.run("module.py", analyze="trips.csv", output="called", export="onnx").transform
    assert answers("called/transform_graph") == WHOLE
    fitted.export("method", to=["onnx"])
    fitted.save("later")
    assert fullpass("run --module-file module.py --analyze trips.csv --output a --export onnx") == 0
    assert fullpass("transform later --input trips.csv --output b --export onnx") == 0
    assert fullpass("export later --to onnx") == 0
    for graph in ["method", "later", "a/transform_graph", "b/transform_graph"]:
        assert files_of(graph) == files_of("called/transform_graph"), graph


def test_the_command_adds_or_replaces_the_model_and_nothing_else():
    fp.run("module.py", analyze="trips.csv", output="out", stats=True)
    before = files_of("out")
    for flags, expected in [("", WHOLE), ("--without tip", UNLABELLED), ("", WHOLE)]:
        assert fullpass(f"export out --to onnx {flags}") == 0
        assert answers("out/transform_graph") == expected
        after = files_of("out")
        del after[f"transform_graph/{MODEL}"]
        assert after == before


def test_no_export_outlives_the_transform_that_it_was_made_from():
    fitted = fp.analyze("module.py", ROWS)
    fitted.export("graph", to="onnx")
    fitted.without("tip").export("graph", to="onnx")
    assert answers("graph") == UNLABELLED
    fitted.save("graph")
    assert MODEL not in files_of("graph")


def test_a_refusal_leaves_every_folder_as_it_was(capfd):
    fitted = fp.run(hashing, analyze=ROWS, output="out").transform
    assert fullpass("export out --to onnx --without company") == 0
    before = files_of("."), sorted(os.listdir())
    assert fullpass("export out --to onnx") == 1
    assert fullpass("transform out --input trips.csv --output new --export onnx") == 1
    assert capfd.readouterr().err.count("ONNX cannot hash") == 2
    for folder in ["new", "out/transform_graph"]:
        with pytest.raises(fp.ExportError, match="ONNX cannot hash"):
            fitted.export(folder, to="onnx")
    with pytest.raises(fp.ExportError, match="ONNX cannot hash"):
        fp.run(hashing, analyze=ROWS, output="out", overwrite=True, export="onnx")
    assert (files_of("."), sorted(os.listdir())) == before


@pytest.mark.parametrize(
    ("step", "message"),
    [
        (lambda c: fp.compute_and_apply_vocabulary(c, num_oov_buckets=3), "ONNX cannot hash"),
        (lambda c: fp.hash_strings(c, 7), "ONNX cannot hash"),
        (lambda c: fp.group_by(c).count(), "needs a whole dataset"),
    ],
)
def test_what_can_never_be_exported_is_refused_before_any_pass(step, message):
    def function(inputs):
        fit_fails = fp.apply_python(lambda x: 1 / 0, inputs["fare"], dtype="float64")
        return {"y": step(inputs["company"]) + fp.mean(fit_fails)}

    with pytest.raises(fp.Error, match=message):
        fp.run(function, analyze=ROWS, output="out", export="onnx")


def test_steps_that_the_fit_removes_are_not_refused():
    def function(inputs):
        hashed, tip = fp.hash_strings(inputs["company"], 1), fp.cast(inputs["tip"], "int64")
        return {"y": fp.where(fp.max(inputs["fare"]) > 0, tip, hashed) + fp.max(hashed)}

    fp.run(function, analyze=ROWS, output="out", export="onnx")
    assert answers("out/transform_graph") == {"y": [3]}


def test_a_refusal_after_the_passes_keeps_the_fit(monkeypatch, tmp_path):
    def function(inputs):
        return {"y": inputs["company"] > "C", "z": inputs["fare"] - fp.mean(inputs["fare"])}

    monkeypatch.setenv("TMPDIR", str(tmp_path))
    with (
        pytest.warns(fp.DataWarning) as warned,
        pytest.raises(fp.ExportError, match="order strings"),
    ):
        fp.run(function, analyze=ROWS, output="out", export="onnx")
    kept = re.search("is kept in (.*)", str(warned[0].message))[1]
    assert fp.load(kept).transform_row(ROWS[0]) == {"y": False, "z": -4.0}
    assert not Path("out").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("graph --to onnx --without tips", "did you mean 'tip'?"),
        ("graph --to onnx --without fare company tip", "every output needs"),
        ("graph --to saved-model --without tip", "a SavedModel needs no --without"),
        ("nowhere --to onnx", "nowhere: not a fitted transform"),
    ],
)
def test_a_bad_command_says_what_is_wrong(arguments, message, capfd):
    fp.analyze("module.py", ROWS).save("graph")
    assert fullpass(f"export {arguments}") == 1
    assert message in capfd.readouterr().err
    assert MODEL not in files_of("graph")


def test_an_unknown_format_or_a_missing_library_is_refused_before_any_work(monkeypatch):
    with pytest.raises(fp.UsageError, match="did you mean 'saved-model'"):
        fp.analyze("module.py", ROWS).export("graph", to=["onnx", "saved_model"])
    monkeypatch.setitem(sys.modules, "onnx", None)
    with pytest.raises(fp.UsageError, match=r"install fullpass\[onnx\]"):
        fp.run(lambda inputs: pytest.fail("traced"), analyze=ROWS, output="out", export="onnx")
    assert not Path("graph").exists() and not Path("out").exists()
