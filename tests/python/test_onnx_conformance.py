"""Through ONNX, every recorded case gives tf.Transform's values or is refused by name."""

import json
from pathlib import Path

import check
import numpy as np
import pytest
from exported_onnx import MARKERS, Model, shape_of
from records import encode_example, write_records
from test_conformance import CASES, run_here

import fullpass as fp

# What each refusal names. Every other case must export.
REFUSED = json.loads(Path(__file__).with_name("onnx_refusals.json").read_text())


def fit(case, data, folder):
    write_records(folder / "train.tfrecord", map(encode_example, data["train"]))
    splits, module = {"train": folder / "train.tfrecord"}, case / "module.py"
    run_here(module, case / "schema.pbtxt", splits, folder / "out", "--no-materialize")
    calls_python = '"external"' in (folder / "out/transform_graph/fullpass.json").read_text()
    return fp.load(folder / "out", module_file=module if calls_python else None)


def as_request(example, model):
    """A tf.Example holds every feature as a flat list."""
    request = {}
    for name, port in model.inputs.items():
        if values := example.get(name):
            shape = [-1 if size is None else size for size in shape_of(port)[1:]]
            request[name] = np.array(values, object).reshape(shape).tolist()
    return request


def may_be_marked(kind):
    return "?" in kind or "*" in kind


def is_marker(value):
    return repr(value) in map(repr, MARKERS.values())


def can_be_given(example, types):
    """In an optional input, the model takes NaN and the empty string for missing."""
    marked = (name for name, kind in types.items() if may_be_marked(kind))
    return not any(is_marker(value) for name in marked for value in example.get(name, []))


def comparable(features, types):
    """Flat lists under their outputs' names, less the markers at their ends."""
    lists = {name.removesuffix("$ragged_values"): list(values) for name, values in features.items()}
    for name, values in lists.items():
        while may_be_marked(types[name]) and values and is_marker(values[-1]):
            values.pop()
        values[:] = [int(value) if type(value) is bool else value for value in values]
    return {name: values for name, values in lists.items() if values}


@pytest.mark.slow
@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_a_recorded_case(case, tmp_path):
    data = json.loads((case / "data.json").read_text())
    fitted = fit(case, data, tmp_path)
    if case.name in REFUSED:
        with pytest.raises(fp.ExportError, match=rf"cannot export {REFUSED[case.name]}\b"):
            Model.of(fitted)
        return
    model, recorded = Model.of(fitted), json.loads((case / "expected.json").read_text())
    pairs = [
        (example, transformed)
        for split in ("train", "eval")
        for example, transformed in zip(data.get(split, []), recorded.get(split, []), strict=True)
        if can_be_given(example, fitted.inputs)
    ]
    assert pairs
    results = model.run([as_request(example, model) for example, _ in pairs])
    tolerance, types = data.get("tolerance", check.DEFAULT_TOLERANCE), fitted.outputs
    for row, (_, transformed) in enumerate(pairs):
        found = {name: array[row : row + 1].ravel().tolist() for name, array in results.items()}
        expected, found = comparable(transformed, types), comparable(found, types)
        assert check.difference(expected, found, tolerance) is None


def test_only_cases_that_exist_are_listed():
    assert REFUSED.keys() < {case.name for case in CASES}
