"""Where tf.Transform's numeric functions are wrong or arbitrary, compat gives what is right.

Each test is one row of the last table of `tests/conformance/BEHAVIOUR.md`.
"""

import math

import numpy as np
import pytest
from numpy.testing import assert_allclose

import fullpass as fp
from fullpass.compat import tf, tft


def fit(function, types, **columns):
    """Fits `function` of the columns, which have the given types, and gives it with the rows."""
    rows = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]

    def preprocessing_fn(inputs):
        return {"y": function(*(inputs[name] for name in columns))}

    schema = dict(zip(columns, types.split(), strict=True))
    return fp.analyze(preprocessing_fn, rows, schema=schema), rows


def mapped(function, types, **columns):
    fitted, rows = fit(function, types, **columns)
    return [row["y"] for row in fitted.transform(rows)]


def value(analyzer, types, **columns):
    def function(*tensors):
        return fp.Column(analyzer(*tensors).expr)

    return mapped(function, types, **columns)[0]


def test_l_moments_are_those_of_the_whole_column():
    x = [-40.0, -3.0, -1.0, 0.0, 0.5, 1.0, 2.0, 3.0, 9.0, 70.0]
    in_one_row = value(tft.tukey_scale, "float32[10]", x=[x])
    assert value(tft.tukey_scale, "float32", x=x) == in_one_row
    [scaled] = mapped(tft.scale_to_gaussian, "float32[10]", x=[x])
    assert mapped(tft.scale_to_gaussian, "float32", x=x) == scaled


@pytest.mark.parametrize("buckets", [2, 3, 7])
def test_each_key_gets_the_buckets_that_its_values_would_alone(buckets):
    groups = {
        "a": [0.1, 0.2, 0.3, 0.7],
        "b": [5.0, 5.0, 5.0, 5.1],
        "c": [1e6, 1e6 + 1, 1e6 + 2, 3.3],
    }
    together = mapped(
        lambda x, key: tft.bucketize_per_key(x, key, buckets),
        "float32 string",
        x=[x for values in groups.values() for x in values],
        key=[key for key, values in groups.items() for _ in values],
    )
    alone = [mapped(lambda x: tft.bucketize(x, buckets), "float32", x=x) for x in groups.values()]
    assert together == [bucket for ids in alone for bucket in ids]


def test_an_unseen_key_has_bucket_minus_one_though_ids_are_declared_from_zero():
    def function(x, key):
        ids = tft.bucketize_per_key(x, key, 3)
        assert [bound.value for bound in ids.expr.ids] == [0, 2]
        return ids

    fitted, _ = fit(function, "float32 string", x=[1.0, 2.0], key=["a", "a"])
    assert fitted.transform_row({"x": 1.0, "key": "new"}) == {"y": -1}


def test_one_bucket_holds_everything():
    assert mapped(lambda x: tft.bucketize(x, 1), "float32", x=[3.0, -1.0]) == [0, 0]


def test_variances_far_from_zero_do_not_cancel():
    x = [10000.25, 10000.75] * 3
    assert mapped(tft.scale_to_z_score_per_key, "float32 string", x=x, key="aabbcc") == [-1, 1] * 3
    pairs = [[value, -value] for value in x]
    matrix = value(lambda x: tft.covariance(x, tf.float32), "float32[2]", x=pairs)
    assert_allclose(matrix, [[0.0625, -0.0625], [-0.0625, 0.0625]])


def test_a_float32_sum_is_rounded_once():
    assert value(tft.sum, "float32", x=[2.0**24] + [1.0] * 10) == 2**24 + 10


def test_a_sum_of_narrow_integers_does_not_wrap():
    assert value(lambda x: tft.sum(tf.cast(x, tf.uint8)), "int64", x=[249, 127]) == 376


@pytest.mark.parametrize("spoiler", [math.nan, math.inf])
def test_min_max_scaling_fits_on_the_finite_values_and_warns(spoiler):
    x, expected = [1.0, 2.0, 5.0, spoiler], [0, 0.25, 1, spoiler]
    with pytest.warns(fp.DataWarning, match="1 NaN or infinite"):
        assert_allclose(mapped(tft.scale_to_0_1, "float32", x=x), expected)
    with pytest.warns(fp.DataWarning, match="1 NaN or infinite"):
        assert_allclose(mapped(tft.scale_to_0_1_per_key, "float32 string", x=x, k="aaaa"), expected)


def test_integer_extremes():
    assert value(tft.min, "int64", x=[0, -(2**63)]) == -(2**63)
    with pytest.warns(fp.DataWarning, match="no values"):
        bounds = value(lambda x: tf.stack([tft.min(x), tft.max(x)]), "int64[*]", x=[[]])
    assert bounds == [2**63 - 1, 1 - 2**63]


@pytest.mark.parametrize(
    ("analyzer", "expected"),
    [(tft.mean, [2, 0]), (tft.var, [1, 0]), (tft.sum, [4, 0]), (tft.size, [2, 0])],
)
def test_a_sparse_position_never_filled_gives_zero_and_the_shape_is_kept(analyzer, expected):
    def function(x):
        result = analyzer(tf.sparse.from_dense(x), reduce_instance_dims=False)
        assert result.shape == [2]
        return result

    assert value(function, "float32[2]", x=[[1.0, 0.0], [3.0, 0.0]]) == expected


def test_tfidf_weights_keep_the_shape_of_the_ids():
    def function(x):
        ids, weights = tft.tfidf(x, 2)
        assert weights.shape.as_list() == ids.shape.as_list() == [None, None]
        return tft.scale_to_0_1(weights)

    assert mapped(function, "int64[*]", x=[[0], [0, 1]])[0] == [1]


def test_each_position_of_a_list_is_fitted_on_the_rows_that_reach_it():
    def function(x):
        return tft.scale_to_z_score(x, elementwise=True)

    x = [[1.0], [3.0, 10.0], [], [1.0, 30.0], [3.0]]
    assert mapped(function, "float32[*]", x=x) == [[-1], [1, -1], [], [-1, 1], [1]]


def test_a_value_on_a_large_edge_counts_to_the_right():
    def counts(x):
        return tft.histogram(x, boundaries=[0.0, 9000.0, 20000.0])[0]

    assert value(counts, "float32", x=[8999.0, 9000.0, 9001.0]) == [1, 2]


def test_a_density_divides_by_the_width_of_its_own_bin():
    def densities(x):
        return tft.estimated_probability_density(x, boundaries=[0.0, 1.0, 5.0])

    assert mapped(densities, "float32", x=[0.5, 3.0]) == [0.5, 0.125]


def test_a_key_with_a_space_is_matched_whole_when_there_is_a_file():
    def function(x, key):
        return tft.scale_to_z_score_per_key(x, key, key_vocabulary_filename="moments")

    assert mapped(function, "float32 string", x=[10.0, 20.0], key=["a b"] * 2) == [-1, 1]


def test_ragged_keys_give_the_same_values_when_there_is_a_file():
    def function(x, key):
        x, key = tf.RaggedTensor.from_sparse(x), tf.RaggedTensor.from_sparse(key)
        return tft.scale_to_z_score_per_key(x, key, key_vocabulary_filename="moments")

    x, key = [[1.0, 10.0], [3.0], [30.0]], [["a", "b"], ["a"], ["b"]]
    assert mapped(function, "float32[*] string[*]", x=x, key=key) == [[-1, -1], [1], [1]]


@pytest.mark.parametrize("seed", range(3))
def test_the_largest_component_of_each_principal_axis_is_positive(seed):
    x = np.random.default_rng(seed).normal(size=(20, 4)).tolist()
    axes = np.array(value(lambda x: tft.pca(x, 4, tf.float32), "float32[4]", x=x))
    assert (axes.max(axis=0) == np.abs(axes).max(axis=0)).all()
