"""Every recorded case gives tf.Transform's values, however its rows reach the engine."""

import json
import sys
from pathlib import Path

import check
import pytest
from records import read_records, write_records

import fullpass as fp

CASES = sorted((Path(check.__file__).parent / "cases").iterdir())
each_case = pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)


def run_here(module, schema, splits, output, *flags):
    """The command itself, without the cost of a new interpreter."""
    arguments = [f"--module-file={module}", f"--schema={schema}", f"--output={output}", *flags]
    for name, path in splits.items():
        arguments += ["--analyze" if name == "train" else "--transform", f"{name}={path}"]
    assert fp._native.main(["run", *arguments]) == 0


def assert_conforms(case, run):
    data = json.loads((case / "data.json").read_text())
    expected = json.loads((case / "expected.json").read_text())
    tolerance = data.get("tolerance", check.DEFAULT_TOLERANCE)
    assert check.difference(expected, check.observe(case, data, run), tolerance) is None


@pytest.mark.slow
@each_case
def test_from_the_command_line(case):
    assert_conforms(case, check.fullpass_runner([sys.executable, "-m", "fullpass"], []))


@each_case
def test_with_one_thread(case):
    assert_conforms(case, lambda *job: run_here(*job, "--threads=1"))


@pytest.mark.slow
@each_case
def test_in_batches_of_one_row(case):
    def run(module, schema, splits, output):
        # A batch never spans two files.
        folders = {name: path.with_suffix("") for name, path in splits.items()}
        for name, folder in folders.items():
            folder.mkdir()
            for number, record in enumerate(read_records(splits[name])):
                write_records(folder / f"{number:05}.tfrecord", [record])
        run_here(module, schema, folders, output)

    assert_conforms(case, run)


@pytest.mark.slow
@each_case
def test_row_by_row_after_loading(case):
    data = json.loads((case / "data.json").read_text())

    def run(module, schema, splits, output):
        run_here(module, schema, splits, output)
        calls_python = '"external"' in (output / "transform_graph/fullpass.json").read_text()
        fitted = fp.load(output, module_file=module) if calls_python else fp.load(output)
        for name, path in splits.items():
            served = [fitted.transform_row(as_request(row, fitted)) for row in data[name]]
            # As text, since NaN equals nothing.
            assert repr(served) == repr(fitted.transform(path).to_arrow().to_pylist())
            assert repr(served) == repr(fitted.transform(list(read_records(path))))

    assert_conforms(case, run)


def as_request(row, fitted):
    def plain(value):
        if isinstance(value, list):
            return [plain(item) for item in value]
        return value.encode(errors="surrogateescape") if isinstance(value, str) else value

    return {name: plain(values) for name, values in row.items() if name in fitted.inputs}
