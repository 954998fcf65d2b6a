"""Single rows in process: dicts, and serialized tf.Examples."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from records import encode_example, write_records

import fullpass as fp

SCHEMA = {
    "id": "int64",
    "fare": "float32?",
    "words": "string[*]?",
    "point": "float32[2]?",
    "steps": "int64[*, *]?",
    "label": "int64",
}
ROWS = [
    {"id": [1], "fare": [4.0], "words": ["a", "b", "a"], "point": [1.0, 2.0], "label": [0]},
    {"id": [2], "fare": [12.0], "steps": [[1, 2], [3]], "label": [1]},
    {"id": [3], "words": ["é"], "label": [1], "other": ["x"]},
]


def preprocessing_fn(inputs):
    return {
        "fare": fp.scale_to_0_1(inputs["fare"]),
        "words": fp.compute_and_apply_vocabulary(inputs["words"]),
        **{name: inputs[name] for name in ["id", "point", "steps", "label"]},
    }


@pytest.fixture(scope="module")
def fitted():
    return fp.analyze(preprocessing_fn, ROWS, schema=SCHEMA)


def test_an_example_gives_what_its_dict_and_its_file_do(fitted, tmp_path):
    records = [encode_example(row) for row in ROWS]
    write_records(tmp_path / "rows.tfrecord", records)
    expected = fitted.transform(tmp_path / "rows.tfrecord").to_arrow().to_pylist()
    assert [fitted.transform_row(record) for record in records] == expected
    assert fitted.transform(records) == fitted.transform(ROWS) == expected
    assert [row["fare"] for row in expected] == [0, 1, None]
    assert expected[1]["steps"] == [[1, 2], [3]]


def test_an_example_without_its_label(fitted):
    record = encode_example({"id": [1], "fare": [6.0]})
    with pytest.raises(fp.DataError, match="column 'label': a value is required"):
        fitted.transform_row(record)
    assert fitted.without("label").transform_row(record)["fare"] == 0.25


def test_joined_examples_merge_as_in_protobuf(fitted):
    record = encode_example(ROWS[0]) + encode_example({"words": ["b"]})
    assert fitted.transform_row(record) == fitted.transform_row(ROWS[0] | {"words": ["b"]})


def test_a_feature_that_is_replaced_may_be_of_any_type(fitted, tmp_path):
    record = encode_example({"fare": ["x"], "point": [1.0]}) + encode_example(ROWS[0])
    write_records(tmp_path / "joined.tfrecord", [record])
    in_a_file = fitted.transform(tmp_path / "joined.tfrecord").to_arrow().to_pylist()
    assert [fitted.transform_row(record)] == in_a_file == [fitted.transform_row(ROWS[0])]


@pytest.mark.parametrize(
    ("record", "message"),
    [
        (b"not a protobuf", "record 2: the record is not a tf.Example"),
        (encode_example(ROWS[0])[:-1], "record 2: the record is not a tf.Example"),
        (encode_example(ROWS[0] | {"id": ["x"]}), "record 2, column 'id': expected int64"),
        (encode_example(ROWS[0] | {"point": [1.0]}), "column 'point': expected 2 values"),
        (encode_example(ROWS[2] | {"faer": [1.0]}), "column 'fare': absent, but 'faer' is given"),
    ],
)
def test_a_bad_example_is_named_and_leaves_nothing_behind(fitted, record, message):
    before = fitted.transform_row(ROWS[1])
    with pytest.raises(fp.DataError, match=message):
        fitted.transform([encode_example(ROWS[0]), record])
    assert fitted.transform_row(ROWS[1]) == before


@pytest.mark.parametrize("kind", [list, tuple, np.array])
def test_any_sequence_is_a_list(fitted, kind):
    row = {"id": 1, "label": 0, "words": kind(["a", "new"]), "point": kind([1, 2])}
    answer = fitted.transform_row(row)
    assert (answer["words"], answer["point"]) == ([0, -1], [1.0, 2.0])
    with pytest.raises(fp.DataError, match=r"expected 2 values for float32\[2\]\?, found 3"):
        fitted.transform_row(row | {"point": kind([1, 2, 3])})


def test_threads_share_a_transform(fitted):
    rows = [{"id": n, "label": 0, "words": ["a"] * (n % 9), "fare": n} for n in range(2000)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(fitted.transform_row, rows)) == fitted.transform(rows)
