"""The SavedModel column of the table of what exports is current."""

import runpy
from pathlib import Path

SCRIPT = runpy.run_path(str(Path(__file__).parents[2] / "scripts/list_export_support.py"))


def test_every_primitive_either_exports_to_a_saved_model_or_is_refused():
    rules = SCRIPT["rules_of"]("saved-model")
    assert sorted([*rules.lowerings, *rules.refusals]) == sorted(SCRIPT["primitives"]())


def test_the_page_is_current():
    page = SCRIPT["PAGE"].read_text(encoding="utf-8")
    message = "run scripts/list_export_support.py with TensorFlow"
    assert page == SCRIPT["updated"](page, ["saved-model"]), message
