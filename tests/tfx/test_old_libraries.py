"""TFX holds pyarrow and pandas at versions from before Arrow's PyCapsule interface."""

import pandas
import pyarrow
import pyarrow.parquet
import pytest

import fullpass as fp

TABLE = pyarrow.table({"fare": [4.0, None, 12.0], "tags": [["a"], [], ["b", "a"]]})
EXPECTED = {"fare": [0.0, None, 1.0], "tags": [[0], [], [1, 0]]}


def preprocessing_fn(inputs):
    return {
        "fare": fp.scale_to_0_1(inputs["fare"]),
        "tags": fp.compute_and_apply_vocabulary(inputs["tags"]),
    }


@pytest.mark.parametrize("kind", [pyarrow.Table, pyarrow.RecordBatch, pyarrow.RecordBatchReader])
def test_pyarrow_comes_back_as_it_went(kind):
    def data():
        return {"Table": TABLE, "RecordBatch": TABLE.to_batches()[0]}.get(
            kind.__name__, TABLE.to_reader()
        )

    result = fp.analyze(preprocessing_fn, data()).transform(data())
    assert isinstance(result, kind)
    assert (result.read_all() if hasattr(result, "read_all") else result).to_pydict() == EXPECTED


def test_a_frame_keeps_the_labels_of_the_rows_that_a_filter_keeps():
    def dear(inputs):
        fp.filter(inputs["fare"] > 5)
        return {"fare": inputs["fare"] * 2}

    frame = pandas.DataFrame({"fare": [4.0, 8.0, 12.0]}, index=list("xyz"))
    assert fp.analyze(dear, frame).transform(frame)["fare"].to_dict() == {"y": 16, "z": 24}


def test_files_are_read_into_pyarrow_and_pandas(tmp_path):
    pyarrow.parquet.write_table(TABLE, file := tmp_path / "trips.parquet")
    rows = fp.analyze(preprocessing_fn, file).transform(file)
    assert rows.to_arrow().to_pydict() == EXPECTED
    assert rows.to_pandas()["fare"].dropna().tolist() == [0, 1]
    (batch,) = rows.batches(3, num_epochs=1, shuffle=False).record_batches()
    assert batch.to_pydict() == EXPECTED
    assert batch.schema.names == rows.arrow_schema.names
