"""`tft.get_analyze_input_columns` and `tft.get_transform_input_columns`."""

import pytest

import fullpass as fp
from fullpass.compat import tf, tft

FEATURE_SPEC = {
    "weight": tf.io.FixedLenFeature([], tf.float32),
    "unused": tf.io.FixedLenFeature([2, 2], tf.int64),
    "tags": tf.io.VarLenFeature(tf.string),
    "scores": tf.io.SparseFeature(["i", "j"], "score", tf.float32, [3, 5]),
    "steps": tf.io.RaggedFeature(tf.int64, partitions=[tf.io.RaggedFeature.RowLengths("n")]),
    "point": tf.io.FixedLenFeature([2], tf.float32),
}
TYPE_SPECS = {
    "weight": tf.TensorSpec([None], tf.float32),
    "unused": tf.TensorSpec([None, 2, 2], tf.int64),
    "tags": tf.SparseTensorSpec([None, None], tf.string),
    "scores": tf.SparseTensorSpec([None, 3, 5], tf.float32),
    "steps": tf.RaggedTensorSpec([None, None, None], tf.int64),
    "point": tf.TensorSpec([None, 2], tf.float32),
}


def preprocessing_fn(inputs):
    assert isinstance(inputs["tags"], tf.SparseTensor) and inputs["tags"].dtype == tf.string
    assert isinstance(inputs["steps"], tf.RaggedTensor) and inputs["steps"].ragged_rank == 2
    assert inputs["scores"].shape.as_list() == [None, 3, 5]
    assert inputs["point"].shape.as_list() == [None, 2]
    return {
        "tags": tft.compute_and_apply_vocabulary(inputs["tags"]),
        "point": inputs["point"] * tft.mean(inputs["weight"]) / tft.max(inputs["scores"]),
        "steps": inputs["steps"] + 1,
    }


@pytest.mark.parametrize("specs", [FEATURE_SPEC, TYPE_SPECS])
def test_fitting_and_transforming_read_different_columns(specs):
    assert tft.get_analyze_input_columns(preprocessing_fn, specs) == ["weight", "tags", "scores"]
    assert tft.get_transform_input_columns(preprocessing_fn, specs) == ["tags", "steps", "point"]


@pytest.mark.parametrize("spec", ["float32", tf.TensorSpec([]), tf.TensorSpec([None, None])])
def test_a_spec_that_describes_no_column_is_refused(spec):
    with pytest.raises(fp.UsageError, match="'x' needs a feature spec"):
        tft.get_analyze_input_columns(dict, {"x": spec})
