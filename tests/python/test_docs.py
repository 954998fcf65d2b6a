"""The manual is true: its examples run, its links resolve, and its generated parts are fresh."""

import functools
import inspect
import re
import runpy
import subprocess

import manual
import pytest
from manual import ROOT

import fullpass as fp

PAGES = ["README.md", *(f"docs/{page.name}" for page in sorted((ROOT / "docs").glob("*.md")))]
OTHER_PAGES = ["benchmarks/README.md", "fuzz/README.md", "tests/conformance/README.md"]

#: The sections and docstrings that need other libraries, and the suite that runs each.
ELSEWHERE = {
    "PyTorch": "pytorch",
    "Batches.to_torch": "pytorch",
    "Batches.to_tensorflow": "reference",
    "Calling Python on the data": "reference",
    "SavedModel with Keras 3": "reference",
    "In your own Beam pipeline": "runners",
    "Spark DataFrames": "runners",
    "In a pipeline": "tfx",
}


def documented():
    """Each public function and method, and each class or property that has an example."""
    names = {name: getattr(fp, name) for name in fp.__all__}
    for name, value in list(names.items()):
        members = vars(value).items() if inspect.isclass(value) else ()
        names |= {f"{name}.{member}": part for member, part in members if member[0] != "_"}
    has_example = {name for name, value in names.items() if ">>> " in (value.__doc__ or "")}
    return {n: value for n, value in names.items() if inspect.isfunction(value) or n in has_example}


@pytest.mark.parametrize("name", [name for name in documented() if name not in ELSEWHERE])
def test_a_public_function_has_an_example_that_runs(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    manual.run_example(documented()[name])


def runnable(page):
    here = [each for each in manual.snippets(page) if each.section not in ELSEWHERE]
    return [each for each in here if each.language in ("python", "console") and not each.is_excerpt]


@pytest.mark.parametrize("page", [page for page in PAGES if runnable(page)])
def test_the_snippets_of_a_page_run_in_order(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    manual.run(runnable(page))


@pytest.mark.parametrize(("name", "suite"), ELSEWHERE.items())
def test_what_needs_another_library_runs_in_its_suite(name, suite):
    tests = (ROOT / "tests" / suite).glob("test_*.py")
    assert re.search(rf"manual\.\w+\(.*{name}", "".join(t.read_text("utf-8") for t in tests))


def all_snippets(*languages):
    found = [each for page in PAGES for each in manual.snippets(page) if each.language in languages]
    assert found
    return found


def test_rust_snippets_and_other_excerpts_are_lines_of_code_that_is_built():
    def unindented(code):
        return re.sub(r"(?m)^ +", "", code)

    for snippet in all_snippets("rust", "python"):
        assert snippet.is_excerpt or snippet.language != "rust", snippet
        if snippet.is_excerpt:
            source = unindented((ROOT / snippet.file).read_text(encoding="utf-8"))
            for part in re.split(r"(?m)^(?:#|//) \.\.\.\n", unindented(snippet.code)):
                assert re.sub(rf"^\S+ {snippet.file}\n", "", part) in source, snippet


@functools.cache
def flags_of(command):
    shown = subprocess.check_output([*manual.FULLPASS, *command.split(), "--help"], text=True)
    return set(re.findall(r"--[\w-]+", shown))


def test_commands_that_cannot_run_here_use_real_flags_and_targets():
    targets = re.findall(r"(?m)^([\w-]+):", (ROOT / "Makefile").read_text(encoding="utf-8"))
    for snippet in all_snippets("sh"):
        code = re.sub(r" +# .*|\\\n", "", snippet.code)
        for command, rest in re.findall(r"(?m)^fullpass (cache \w+|\w+)(.*)", code):
            assert set(re.findall(r" (--[\w-]+)", rest)) <= flags_of(command), snippet
        assert set(re.findall(r"(?m)^make ([\w-]+)", code)) <= set(targets), snippet


def prose(path):
    return re.sub(manual.FENCE, "", path.read_text(encoding="utf-8"), flags=re.M | re.S)


def links(page):
    """The file and anchor of each relative link."""
    text = re.sub(r"`[^`\n]*`", "", prose(ROOT / page))
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        yield ((ROOT / page).parent / target).resolve() if target else ROOT / page, anchor


@functools.cache
def anchors(path):
    headings = re.findall(r"(?m)^#+ (.*)", prose(path))
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def leads_somewhere(path, anchor):
    return path.exists() and (not anchor or anchors(path).count(anchor) == 1)


@pytest.mark.parametrize("page", PAGES + OTHER_PAGES)
def test_every_link_leads_to_a_file_and_to_one_heading(page):
    assert [link for link in links(page) if not leads_somewhere(*link)] == []


def test_the_readme_lists_every_page():
    assert {ROOT / page for page in PAGES[1:]} <= {path for path, _ in links("README.md")}


def test_the_pages_that_the_source_names_exist():
    patterns = ["crates/**/*.rs", "python/**/*.py", "scripts/*.py", "tests/*/*.py"]
    source = "".join(path.read_text("utf-8") for each in patterns for path in ROOT.glob(each))
    named = set(re.findall(r"\b(docs/[\w-]+\.md)#?([\w-]*)", source))
    assert named
    assert [page for page, anchor in named if not leads_somewhere(ROOT / page, anchor)] == []


def test_the_reference_is_current_and_has_every_public_name():
    pages = runpy.run_path(str(ROOT / "scripts/write_reference.py"))["pages"]()
    for path, text in pages.items():
        is_current = path.read_text(encoding="utf-8") == text
        assert is_current, "run scripts/write_reference.py"
    listed = re.findall(r"(?m)^### `(\w+)`", "".join(pages.values()))
    assert sorted(listed) == sorted(name for name in fp.__all__ if not name.startswith("_"))


def test_the_list_of_supported_names_is_current():
    script = runpy.run_path(str(ROOT / "scripts/list_supported.py"))
    page = script["PAGE"].read_text(encoding="utf-8")
    assert page == script["updated"](page), "run scripts/list_supported.py"
