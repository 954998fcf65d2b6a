"""The examples in the documentation run, and its generated list is current."""

import doctest
import importlib
import re
import runpy
from pathlib import Path

import pytest

import fullpass as fp

ROOT = Path(__file__).parents[2]
RUNNABLE = [
    "README.md",
    "docs/python.md",
    "docs/cache.md",
    "docs/dates.md",
    "docs/diff.md",
    "docs/stable-ids.md",
    "docs/own-analyzers.md",
    "docs/formats.md",
    "docs/command-line.md",
    "docs/groups.md",
    "docs/inverse.md",
    "docs/serving.md",
    "docs/statistics.md",
    "docs/numbers.md",
    "docs/onnx.md",
    "docs/operators.md",
    "docs/training.md",
    "docs/vocabularies.md",
]


@pytest.mark.parametrize("page", RUNNABLE)
def test_the_snippets_of_a_page_run_in_order(page, tmp_path, monkeypatch):
    text = (ROOT / page).read_text(encoding="utf-8")
    snippets = list(re.finditer(r"^```python\n(.*?)^```", text, re.MULTILINE | re.DOTALL))
    assert snippets
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "__main__"}
    for snippet in snippets:
        # So that a traceback gives the line in the page.
        lines_before = "\n" * text.count("\n", 0, snippet.start(1))
        exec(compile(lines_before + snippet[1], ROOT / page, "exec"), names)


def test_the_examples_in_docstrings(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    # Only modules with examples are imported, since some others need optional libraries.
    files = [f for f in Path(fp.__file__).parent.rglob("*.py") if b">>> " in f.read_bytes()]
    parts = [file.relative_to(Path(fp.__file__).parents[1]).with_suffix("").parts for file in files]
    names = [".".join(each).removesuffix(".__init__") for each in parts]
    modules = [importlib.import_module(name) for name in names]
    for module in modules:
        # doctest passes over a class whose `__module__` is the package that exports it.
        for name in re.findall(r"^class (\w+)", Path(module.__file__).read_text("utf-8"), re.M):
            monkeypatch.setattr(getattr(module, name), "__module__", module.__name__)
    results = [doctest.testmod(module) for module in modules]
    assert sum(result.attempted for result in results) > 0
    assert sum(result.failed for result in results) == 0


def test_the_list_of_supported_names_is_current():
    script = runpy.run_path(str(ROOT / "scripts/list_supported.py"))
    page = script["PAGE"].read_text(encoding="utf-8")
    assert page == script["updated"](page), "run scripts/list_supported.py"
