"""The native numeric analyzers, scalers and bucketizers agree with NumPy."""

import contextlib
import hashlib

import numpy as np
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import fullpass as fp

COUNT = 600
RANDOM = np.random.default_rng(7)
X = RANDOM.standard_t(3, COUNT) * 4 + 100
V = RANDOM.normal(size=(COUNT, 3)) @ RANDOM.normal(size=(3, 3)) + [5, -50, 500]
N = RANDOM.integers(-1000, 1000, COUNT)
KEY = RANDOM.choice(["a", "b c", "a key too long to be held in its slot"], COUNT)
SCHEMA = {"x": "float64", "v": "float64[3]", "n": "int64", "key": "string"}
COLUMNS = {"x": X, "v": V, "n": N, "key": KEY}
TABLE = pa.table({name: values.tolist() for name, values in COLUMNS.items()})
# Small batches, so that states are merged.
DATA = pa.Table.from_batches(TABLE.to_batches(max_chunksize=64))


def fit(function, data=DATA, schema=SCHEMA):
    return fp.analyze(lambda inputs: {"y": function(inputs)}, data, schema=schema)


def mapped(function):
    return np.array(fit(function).transform(DATA)["y"].to_pylist())


def value(function):
    return mapped(function)[0]


def outputs(fitted, rows):
    return [row["y"] for row in fitted.transform(rows)]


def within_keys(function, values):
    result = np.empty(values.shape)
    for key in set(KEY):
        result[key == KEY] = function(values[key == KEY])
    return result


def z_score(values, axis=None):
    return (values - values.mean(axis)) / values.std(axis)


def unit_range(values, axis=None):
    return (values - values.min(axis)) / np.ptp(values, axis)


def boundaries(values, buckets):
    return np.sort(values, axis=None)[np.arange(1, buckets) * values.size // buckets]


def bucket_ids(values, buckets=5):
    return np.searchsorted(boundaries(values, buckets), values, side="right")


@pytest.mark.parametrize("name", ["min", "max", "sum", "mean", "var"])
def test_an_analyzer_pools_positions_or_keeps_them_apart(name):
    ours, numpys = getattr(fp, name), getattr(np, name)
    assert_allclose(value(lambda c: ours(c["v"])), numpys(V), rtol=1e-12)
    assert_allclose(value(lambda c: ours(c["n"])), numpys(N), rtol=1e-12)
    apart = value(lambda c: ours(c["v"], reduce_instance_dims=False))
    assert_allclose(apart, numpys(V, axis=0), rtol=1e-12)


def test_named_results_are_kept():
    def function(c):
        fp.size(c["key"], name="rows")
        fp.count_per_key(c["n"] % 11, name="remainders")
        return fp.bucketize(c["n"], 4, name="quartiles")

    assert fit(function).values == {
        "rows": COUNT,
        "remainders": np.bincount(N % 11).tolist(),
        "remainders_keys": list(range(11)),
        "quartiles": boundaries(N, 4).tolist(),
    }


def test_whole_weights_are_repeats():
    found = value(lambda c: fp.quantiles(c["v"], 6, weights=c["n"] % 3, reduce_instance_dims=False))
    assert_array_equal(found, [boundaries(np.repeat(column, N % 3), 6) for column in V.T])


def test_covariance_and_principal_axes():
    covariance = np.cov(V.T, bias=True)
    assert_allclose(value(lambda c: fp.covariance(c["v"])), covariance, rtol=1e-10)
    axes = np.linalg.eigh(covariance)[1][:, ::-1]
    axes *= np.sign(axes[np.abs(axes).argmax(0), range(3)])
    assert_allclose(value(lambda c: fp.pca(c["v"], 2)), axes[:, :2], atol=1e-10)


@pytest.mark.parametrize(
    ("whole", "per_key", "numpys"),
    [
        (fp.scale_to_z_score, fp.scale_to_z_score_per_key, z_score),
        (fp.scale_to_0_1, fp.scale_to_0_1_per_key, unit_range),
    ],
)
@pytest.mark.parametrize("name", ["n", "v"])
@pytest.mark.parametrize("elementwise", [False, True])
def test_scalers(whole, per_key, numpys, name, elementwise):
    def expected(values):
        return numpys(values, 0 if elementwise else None)

    found = mapped(lambda c: whole(c[name], elementwise=elementwise))
    assert_allclose(found, expected(COLUMNS[name]), atol=1e-6)
    found = mapped(lambda c: per_key(c[name], c["key"], elementwise=elementwise))
    assert_allclose(found, within_keys(expected, COLUMNS[name]), atol=1e-6)


def test_bucketizers():
    assert_array_equal(mapped(lambda c: fp.bucketize(c["v"], 5)), bucket_ids(V))
    apart = mapped(lambda c: fp.bucketize(c["v"], 5, elementwise=True))
    assert_array_equal(apart, np.apply_along_axis(bucket_ids, 0, V))
    by_key = mapped(lambda c: fp.bucketize_per_key(c["v"], c["key"], 5))
    assert_array_equal(by_key, within_keys(bucket_ids, V))
    ranks = mapped(lambda c: fp.apply_buckets_with_interpolation(c["x"], fp.quantiles(c["x"], 10)))
    assert_allclose(ranks, np.interp(X, boundaries(X, 10), np.linspace(0, 1, 9)), atol=1e-6)


@pytest.mark.parametrize(
    ("per_key", "whole"),
    [
        (fp.scale_to_z_score_per_key, fp.scale_to_z_score),
        (fp.scale_to_0_1_per_key, fp.scale_to_0_1),
        (lambda x, key: fp.bucketize_per_key(x, key, 9), lambda x: fp.bucketize(x, 9)),
    ],
)
def test_an_unseen_key_uses_the_whole_column_and_a_null_key_gives_null(per_key, whole):
    schema = SCHEMA | {"key": "string?"}
    fitted = fit(lambda c: per_key(c["x"], c["key"]), schema=schema)
    expected = fit(lambda c: whole(c["x"])).transform_row({"x": 103.0})
    assert fitted.transform_row({"x": 103.0, "key": "new"}) == expected
    assert fitted.transform_row({"x": 103.0}) == {"y": None}


def test_a_position_past_the_longest_list_uses_the_whole_column():
    rows, schema = [{"x": [0, 4]}, {"x": [2, 8]}, {"x": []}], {"x": "int64[*]"}
    fitted = fit(lambda c: fp.scale_to_0_1(c["x"], elementwise=True), rows, schema)
    assert outputs(fitted, [{"x": [1, 5, 6]}, {"x": []}]) == [[0.5, 0.25, 0.75], []]


def test_a_sparse_column_is_scaled_position_by_position():
    def function(c):
        return fp.to_dense(fp.scale_to_z_score(fp.to_sparse(c["x"]), elementwise=True), 9)

    rows = [{"x": [[1, 0], [0, 10]]}, {"x": [[3, 0], [5, 0]]}, {"x": [[0, 0], [0, 30]]}]
    fitted = fit(function, rows, {"x": "float32[2, 2]"})
    assert outputs(fitted, rows) == [[[-1, 9], [9, -1]], [[1, 9], [0, 9]], [[9, 9], [9, 1]]]


def test_histograms_and_densities():
    counts, edges = np.histogram(X, 7)
    assert_array_equal(value(lambda c: fp.histogram(c["x"], 8)[0]), counts)
    assert_allclose(value(lambda c: fp.histogram(c["x"], 8)[1]), edges)
    uneven = [-1000, -10, 0, 300, 1000]
    densities, _ = np.histogram(N, uneven, density=True)
    found = mapped(lambda c: fp.estimated_probability_density(c["n"], uneven))
    assert_allclose(found, densities[np.digitize(N, uneven) - 1], rtol=1e-6)
    shares = mapped(lambda c: fp.estimated_probability_density(c["key"], categorical=True))
    assert_allclose(shares, within_keys(lambda values: len(values) / COUNT, X), rtol=1e-6)


def test_scale_to_gaussian_undoes_the_distribution_that_it_fits():
    def function(inputs):
        x = inputs["x"]
        fp.tukey_location(x, name="location")
        fp.tukey_scale(x, name="scale")
        fp.tukey_h_params(x, name="tails")
        return fp.scale_to_gaussian(x, output_dtype="float64")

    def tukey(z, location, scale, tails):
        return location + scale * z * np.exp(np.where(z < 0, *tails) * z**2 / 2)

    x = tukey(np.random.default_rng(1).normal(size=40_000), 7, 2, [0.1, 0.3])
    data = pa.table({"x": x})
    fitted = fit(function, data, None)
    found = fitted.values
    assert_allclose(
        [found["location"], found["scale"], *found["tails"]], [7, 2, 0.1, 0.3], atol=0.03
    )
    assert_allclose(tukey(fitted.transform(data)["y"].to_numpy(), **found), x, atol=1e-9)


@pytest.mark.parametrize(("strategy", "fill"), [("mean", 3.0), ("median", 2.0), (-1, -1.0)])
def test_impute_fills_null_and_nan(strategy, fill):
    rows = [{"x": x} for x in (1.0, None, 2.0, float("nan"), 6.0)]
    with pytest.warns(fp.DataWarning) if strategy != -1 else contextlib.nullcontext():
        fitted = fit(lambda c: fp.impute(c["x"], strategy), rows, None)
    assert outputs(fitted, rows) == [1.0, fill, 2.0, fill, 6.0]


def test_per_key_files_are_laid_out_as_tf_transform_does(tmp_path):
    def function(c):
        fp.count_per_key(c["key"], key_vocabulary_filename="counts")
        fp.scale_to_0_1_per_key(c["x"], c["key"], key_vocabulary_filename="bounds")
        return fp.scale_to_z_score_per_key(c["x"], c["key"], key_vocabulary_filename="moments")

    fit(function).save(tmp_path / "graph")
    fp.load(tmp_path / "graph")
    keys = sorted(set(KEY), key=lambda key: hashlib.sha1(key.encode()).digest())
    for name, numbers in {
        "counts": lambda x: [len(x)],
        "bounds": lambda x: [-x.min(), x.max()],
        "moments": lambda x: [x.mean(), x.var()],
    }.items():
        lines = (tmp_path / "graph/transform_fn/assets" / name).read_text().splitlines()
        for line, key in zip(lines, keys, strict=True):
            scores, token = line.split(" ", 1)
            assert token == key
            assert_allclose([float(n) for n in scores.split(",")], numbers(X[key == KEY]), 1e-6)


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda c: fp.mean(c["key"]), "a column of numbers"),
        (lambda c: fp.mean(c["x"], output_dtype="int64"), "cannot be int64"),
        (lambda c: fp.scale_to_z_score_per_key(c["x"], None), "key is None"),
        (lambda c: fp.scale_to_z_score_per_key(c["x"], c["x"]), "strings or integers"),
        (
            lambda c: fp.scale_to_0_1_per_key(
                c["v"], c["key"], elementwise=True, key_vocabulary_filename="f"
            ),
            "cannot be written",
        ),
        (lambda c: fp.scale_by_min_max(c["x"], 1, 1), "must be below"),
        (lambda c: fp.bucketize(c["x"], 0), "at least 1"),
        (lambda c: fp.covariance(c["x"]), "vectors of one length"),
        (lambda c: fp.histogram(c["x"], 1)[0], "at least 2 edges"),
    ],
)
def test_refusals(function, message):
    with pytest.raises(fp.TraceError, match=message):
        fit(function)
