"""The table of what exports is current. tests/reference checks its SavedModel column."""

import runpy
from pathlib import Path

import pytest

import fullpass as fp

SCRIPT = runpy.run_path(str(Path(__file__).parents[2] / "scripts/list_export_support.py"))


def test_every_primitive_either_exports_to_onnx_or_is_refused():
    rules = SCRIPT["rules_of"]("onnx")
    assert sorted([*rules.lowerings, *rules.refusals]) == sorted(SCRIPT["primitives"]())


def test_the_page_is_current():
    page = SCRIPT["PAGE"].read_text(encoding="utf-8")
    assert page == SCRIPT["updated"](page, ["onnx"]), "run scripts/list_export_support.py"
    assert "| ? |" not in page, "run it with TensorFlow too"


def test_what_needs_a_dataset_is_refused(tmp_path):
    def preprocessing_fn(inputs):
        return {"total": fp.group_by(inputs["key"]).sum(inputs["x"])}

    fitted = fp.analyze(preprocessing_fn, [{"key": "a", "x": 1}])
    with pytest.raises(fp.UsageError, match=r"'total' needs a whole dataset.* an export"):
        fitted.export(tmp_path / "graph", to="onnx")
