"""A program that makes lists runs on slices of a piece, which shows in no result."""

import pyarrow as pa
import pytest

import fullpass as fp

ROWS = 9000  # Past the size that is transformed without the engine.


def documents():
    return [
        None if n % 97 == 0 else " ".join(f"{n * k % 1013:08}" for k in range(n % 9))
        for n in range(ROWS)
    ]


def test_slices_give_what_single_rows_give():
    def preprocessing_fn(inputs):
        tokens = fp.split(inputs["text"])
        return {"ids": fp.compute_and_apply_vocabulary(tokens, top_k=500), "n": fp.lengths(tokens)}

    table = pa.table({"text": documents()})
    fitted = fp.analyze(preprocessing_fn, table)
    assert fitted.transform(table).to_pylist() == fitted.transform(table.to_pylist())


def test_an_error_in_a_late_slice_names_its_record():
    def preprocessing_fn(inputs):
        return {"numbers": fp.to_number(fp.split(inputs["text"]))}

    texts = documents()
    fitted = fp.analyze(preprocessing_fn, pa.table({"text": texts}))
    texts[7000] = "1 two 3"
    with pytest.raises(fp.DataError, match="two") as caught:
        fitted.transform(pa.table({"text": texts}))
    assert caught.value.record == 7001
