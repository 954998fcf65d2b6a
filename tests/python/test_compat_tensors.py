"""Compat's tensors: what is the same in every batch is computed, and the rest is refused."""

import subprocess
import sys

import numpy as np
import pytest

import fullpass as fp
from fullpass.compat import tf, tft
from fullpass.compat._inputs import present
from fullpass.compat._registry import exported_names, namespace

FEATURES = {
    "x": ("float32", "dense"),
    "v": ("int64[3]", "dense"),
    "optional": ("float32?", "var_len"),
    "sparse": ("int64[*]", "var_len"),
    "ragged": ("int64[*]", "ragged"),
}
ROWS = [
    {"x": 1.5, "v": [1, 0, 3], "optional": 2.0, "sparse": [3, 0, 5], "ragged": [3, 0, 5]},
    {"x": -2.0, "v": [0, 0, 0], "optional": None, "sparse": [], "ragged": []},
    {"x": 0.0, "v": [2, 5, 0], "optional": -1.0, "sparse": [4], "ragged": [4]},
]


def fit(source):
    """Fits a function that returns the expression `source` of the features."""

    def preprocessing_fn(inputs):
        tensors = {k: present(v.__fullpass_expr__(), FEATURES[k][1]) for k, v in inputs.items()}
        return {"y": eval(source, {**globals(), **tensors})}

    return fp.analyze(preprocessing_fn, ROWS, schema={k: v[0] for k, v in FEATURES.items()})


def pad_to(dense, width):
    return tf.pad(dense, [[0, 0], [0, tf.maximum(0, width - tf.shape(dense)[1])]])[:, :width]


def last_or(default):
    return lambda row: tf.cond(tf.size(row) > 0, lambda: row[-1], lambda: default)


def checked(x):
    tf.debugging.assert_non_negative(x, message="a price")
    return x * 2


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("tf.sparse.to_dense(sparse, -1)[:, 1]", [0, -1, -1]),
        ("tf.reshape(ragged.to_tensor()[:, :2] + 1, [-1, 2])", [[4, 1], [1, 1], [5, 1]]),
        ("pad_to(ragged.to_tensor(), 2)", [[3, 0], [0, 0], [4, 0]]),
        ("tf.RaggedTensor.from_tensor(ragged.to_tensor(), padding=0)", [[3, 0, 5], [], [4]]),
        ("tf.reshape(tf.reshape(v, [-1]) * 2, [-1, 3])", [[2, 0, 6], [0, 0, 0], [4, 10, 0]]),
        ("optional.with_values(tf.fill(tf.shape(optional.values), 'a'))", ["a", None, "a"]),
        ("optional.with_values(tf.where(False, optional.values, 7.0))", [7.0, None, 7.0]),
        ("tf.sparse.concat(1, [sparse, sparse])", [[3, 0, 5, 3, 0, 5], [], [4, 4]]),
        ("tf.map_fn(last_or(-1), ragged, tf.int64)", [5, -1, 4]),
        ("tf.cond(tft.mean(x) > 0, lambda: x, lambda: -x)", [-1.5, 2.0, 0.0]),
        ("tf.abs(fp.maximum(x, -1)) * np.float64(2)", [3.0, 2.0, 0.0]),
        ("checked(x * x)", [4.5, 8.0, 0.0]),
    ],
)
def test_gives_the_same_in_a_batch_and_alone(source, expected):
    fitted = fit(source)
    assert [row["y"] for row in fitted.transform(ROWS)] == expected
    assert [fitted.transform_row(row)["y"] for row in ROWS] == expected


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ("x + x[:, None]", "tf.add: broadcasting the shapes"),
        ("x + [1.0, 2.0, 3.0]", "would mix the rows"),
        ("x + tf.cast(x, tf.int64)", "cannot combine float32 with int64"),
        ("x[0]", "across the rows"),
        ("x[1:]", "across the rows"),
        ("tf.reshape(v, [-1, 2])", "tf.reshape: this works across the rows"),
        ("tf.reshape(v, [-1])", "3 entries for each row"),
        ("x / tf.cast(tf.shape(x)[0], tf.float32)", "tft.size"),
        ("v * sparse.dense_shape[1]", "longest row"),
        ("tf.sparse.reduce_sum(sparse)", "tft.sum"),
        ("tf.sparse.to_dense(sparse)", "as wide as the longest row"),
        ("ragged.to_tensor()[:, -1]", "as wide as the longest row"),
        ("tft.mean(ragged.to_tensor()) + x", "as wide as the longest row"),
        ("tf.sparse.to_dense(tf.sparse.concat(1, [sparse, sparse]))", "left_align"),
        ("sparse.with_values(sparse.indices[:, 0])", "flat list"),
        ("ragged.row_splits[1:]", "a row's place in its batch"),
        ("tf.concat([x, x], 0)", "only be read by an analyzer"),
        ("tf.where(x > 0)", "tf.where: without x and y"),
        ("tf.cond(x > 0, lambda: x, lambda: -x)", "not a column"),
        ("x if x[:, None] > 0 else -x", "use tf.where in place of `if`"),
        ("tf.map_fn(lambda row: row + x, x)", "a row cannot be combined with a whole batch"),
        ("tf.map_fn(lambda row: row - tft.mean(row), x)", "inside tf.map_fn"),
        ("tft.get_num_buckets_for_transformed_feature(tft.bucketize(x, 2) + 0)", "no range of ids"),
    ],
)
def test_refuses_while_tracing(source, reason):
    with pytest.raises(fp.TraceError) as refusal:
        fit(source)
    assert reason in str(refusal.value)


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ("tf.squeeze(tf.sparse.to_dense(sparse), 1)", "at most 1 values, found 3"),
        ("optional.values", "found 0"),
        ("sparse.with_values(optional.values)", "cannot cut 1 values"),
        ("tf.RaggedTensor.from_sparse(tf.sparse.from_dense(v))", "without gaps"),
        ("checked(x)", "a price: x >= 0 does not hold"),
    ],
)
def test_stops_at_a_row_that_does_not_fit(source, reason):
    with pytest.raises(fp.DataError, match=reason):
        fit(source).transform(ROWS)


def test_every_spelling_of_filling_is_one_fill():
    def preprocessing_fn(inputs):
        x = present(inputs["x"].__fullpass_expr__(), "var_len")
        shape = [x.dense_shape[0], 1]
        spellings = [
            tf.squeeze(tf.sparse.to_dense(tf.SparseTensor(x.indices, x.values, shape), 0), axis=1),
            tf.reshape(tf.sparse.to_dense(tf.sparse.reset_shape(x, shape)), [-1]),
            tf.squeeze(tf.compat.v1.sparse_to_dense(x.indices, shape, x.values, 0)),
            tft.sparse_tensor_to_dense_with_shape(x, [None, 1])[:, 0],
            tf.RaggedTensor.from_sparse(x).to_tensor(shape=[None, 1])[:, 0],
        ]
        fill = fp.fill_missing(inputs["x"], 0)
        assert {y.expr.key for y in spellings} == {fill.__fullpass_expr__().key}
        return {"y": fill}

    fp.analyze(preprocessing_fn, [{"x": 1.0}], schema={"x": "float32?"})


def test_version_1_adds_to_and_overrides_version_2():
    v1 = namespace("tensorflow.compat.v1")
    assert v1 is tf.compat.v1 and tf.compat.v2 is tf and v1.compat.v2 is tf
    assert v1.SparseTensor is tf.SparseTensor
    assert {"tf.where", "tf.compat.v1.where", "tf.compat.v1.log"} <= set(exported_names())
    assert "log" in dir(v1) and "log" not in dir(tf)


def test_plain_values_take_tensorflows_dtypes():
    dtypes = [tf.constant(value).dtype for value in (1, 2**40, [1, 2.5], b"a", np.zeros(1))]
    assert dtypes == [tf.int32, "int64", np.float32, tf.string, tf.double]


def test_importing_needs_no_numpy():
    check = "import sys, fullpass.compat; sys.exit('numpy' in sys.modules)"
    subprocess.run([sys.executable, "-c", check], check=True)
