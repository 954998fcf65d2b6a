"""Where operations and schemas differ from TensorFlow's on purpose, they are as documented."""

import math

import pytest
from records import encode_example, write_records

import fullpass as fp
from fullpass.compat import tf

STEPS_BY_LENGTHS = """
feature { name: "##SEQUENCE##" type: STRUCT struct_domain {
  feature { name: "words" type: BYTES } feature { name: "lengths" type: INT } } }
tensor_representation_group { key: "" value { tensor_representation { key: "x" value {
  ragged_tensor {
    feature_path { step: "##SEQUENCE##" step: "words" }
    partition { row_length: "lengths" } } } } } }
"""


def one_row(function, column_type, x):
    def preprocessing_fn(inputs):
        return {"y": tf.identity(function(inputs["x"]))}

    fitted = fp.analyze(preprocessing_fn, [{"x": x}], schema={"x": column_type})
    return fitted.transform_row({"x": x})["y"]


def from_examples(folder, schema, rows):
    (folder / "schema.pbtxt").write_text(schema)
    write_records(folder / "data.tfrecord", map(encode_example, rows))
    data = fp.read(folder / "data.tfrecord", schema=folder / "schema.pbtxt")
    fitted = fp.analyze(lambda inputs: {"y": inputs["x"]}, data)
    return fitted.transform(data).to_arrow()["y"].to_pylist()


def test_silu_can_be_applied_to_a_column():
    expected = 2 / (1 + math.exp(-3))
    assert one_row(lambda x: tf.nn.silu(x, beta=1.5), "float32", 2.0) == pytest.approx(expected)


def test_an_empty_row_has_ngrams_of_padding_even_when_alone():
    def bigrams(x):
        return tf.strings.ngrams(tf.RaggedTensor.from_sparse(x), 2, pad_values=("<", ">"))

    assert one_row(bigrams, "string[*]", []) == ["< >"]


@pytest.mark.parametrize(
    "total",
    [
        lambda x: tf.reduce_sum(x, 1),
        lambda x: tf.cumsum(x, 1)[:, -1],
        lambda x: tf.matmul(x, tf.ones([3, 1]))[:, 0],
    ],
)
def test_floats_are_added_in_float64(total):
    assert one_row(total, "float32[3]", [2.0**24, 1.0, 1.0]) == 2**24 + 2


def test_integer_overflow_in_a_product_of_matrices_is_an_error():
    with pytest.raises(fp.DataError, match="int64"):
        one_row(lambda x: tf.matmul(x, tf.ones([2, 1], tf.int64)), "int64[2]", [2**62, 2**62])


def test_a_length_from_the_data_is_limited():
    with pytest.raises(fp.DataError, match="past the limit"):
        one_row(tf.ragged.range, "int64", 2**24 + 1)


def test_a_range_that_runs_against_its_step_is_empty():
    assert one_row(lambda x: x + tf.size(tf.range(5, 0)), "int32", 7) == 7


def test_a_shape_without_presence_is_optional_and_an_empty_list_is_missing(tmp_path):
    schema = 'feature { name: "x" type: INT shape {} }'
    assert from_examples(tmp_path, schema, [{"x": [4]}, {}, {"x": []}]) == [4, None, None]


def test_each_step_of_a_feature_list_is_cut_by_its_own_lengths(tmp_path):
    row = {"words": [["a", "b", "c"], ["d"]], "lengths": [[2, 1], [1]]}
    assert from_examples(tmp_path, STEPS_BY_LENGTHS, [row]) == [[[[b"a", b"b"], [b"c"]], [[b"d"]]]]
