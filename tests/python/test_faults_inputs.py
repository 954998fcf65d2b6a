"""An input that changes while it is in use is an error that names it, never a mixed result."""

import os
import shutil
from pathlib import Path

import pyarrow as pa
import pyarrow.csv
import pyarrow.feather
import pyarrow.parquet as pq
import pytest
from faults import between_passes, leftovers, project, run  # noqa: F401
from folders import files_of
from records import encode_example, write_records

import fullpass as fp

WRITERS = {
    "csv": lambda xs, path: pa.csv.write_csv(pa.table({"x": xs}), path),
    "jsonl": lambda xs, path: Path(path).write_text("".join(f'{{"x": {x}}}\n' for x in xs)),
    "parquet": lambda xs, path: pq.write_table(pa.table({"x": xs}), path, compression="none"),
    "arrow": lambda xs, path: pa.feather.write_feather(pa.table({"x": xs}), path, "uncompressed"),
    "tfrecord": lambda xs, path: write_records(
        Path(path), [encode_example({"x": [x]}) for x in xs]
    ),
}


class Input:
    def __init__(self, format):
        self.path, self._write = f"data.{format}", WRITERS[format]
        self._write([1, 2, 3], self.path)
        # A file system's clock ticks coarsely, and real data is older than its job.
        os.utime(self.path, (0, 0))

    def appended(self):
        self._write([1, 2, 3, 4], self.path)

    def rewritten_at_the_same_size(self):
        size = os.path.getsize(self.path)
        self._write([7, 8, 9], self.path)
        assert os.path.getsize(self.path) == size

    def replaced(self):
        self._write([7, 8, 9], "other")
        os.replace("other", self.path)

    def emptied(self):
        os.truncate(self.path, 0)

    def deleted(self):
        os.remove(self.path)


@pytest.fixture(params=WRITERS)
def data(request):
    return Input(request.param)


@pytest.fixture(params=["appended", "rewritten_at_the_same_size", "replaced", "emptied", "deleted"])
def change(request, data):
    return getattr(data, request.param)


def refused(data):
    return pytest.raises(fp.Error, match=rf"{data.path}: .* (has changed|deleted) since .* opened")


def test_an_input_that_changes_between_passes_is_named(data, change):
    """Text and records are kept in memory after the first pass, and columns are read again."""
    run("old.csv")
    before = files_of("out")
    with refused(data):
        fp.run(between_passes(change), analyze=data.path, output="out", overwrite=True)
    assert files_of("out") == before and not leftovers()


def test_an_input_that_changes_once_its_types_are_inferred_is_named(data, change):
    def preprocessing_fn(inputs):
        change()
        return {"x": fp.scale_to_0_1(inputs["x"])}

    with refused(data):
        fp.analyze(preprocessing_fn, data.path)


def test_an_input_that_changes_during_its_only_pass_is_named(data):
    def rewrite(x):
        data.rewritten_at_the_same_size()
        return x

    fitted = fp.analyze(
        lambda i: {"x": fp.apply_python(rewrite, i["x"], dtype="int64")}, [{"x": 1}]
    )
    with refused(data):
        fitted.transform(data.path).write("out")
    assert not Path("out").exists()


def test_a_lazy_dataset_refuses_a_file_that_has_changed(data, change):
    dataset = fp.read(data.path, schema={"x": "int64"})
    assert dataset.to_arrow()["x"].to_pylist() == [1, 2, 3]
    change()
    for use in [dataset.to_arrow, lambda: list(dataset.batches(2, num_epochs=1))]:
        with refused(data):
            use()


@pytest.mark.filterwarnings("error::fullpass.DataWarning")
def test_a_fit_that_was_refused_leaves_nothing_wrong_in_the_cache(data):
    with refused(data):
        fp.analyze(between_passes(data.rewritten_at_the_same_size), data.path, cache="cache")
    fitted = fp.analyze(between_passes(lambda: None), data.path, cache="cache")
    assert fitted.transform_row({"x": 8}) == {"x": 0.5}


def test_new_permissions_and_links_are_no_change(data):
    def back_up():
        os.chmod(data.path, 0o400)
        os.link(data.path, "backup")
        shutil.copy(data.path, "copy")

    assert fp.analyze(between_passes(back_up), data.path).transform_row({"x": 2}) == {"x": 0.5}
