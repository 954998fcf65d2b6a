"""The native functions that move, reduce and order the elements within a row."""

import itertools

import numpy as np
import pytest

import fullpass as fp

CUBES = np.random.default_rng(0).integers(-4, 5, (5, 2, 3, 4))
WEIGHTS = np.arange(8).reshape(4, 2)
LISTS = [[3, 1, 2, 5, 1], [7], [], None, [4, None]]


def apply(function, values, column_type):
    """`function` of one column, which must be the same in a batch and row by row."""
    rows = [{"x": value} for value in values]
    fitted = fp.analyze(
        lambda inputs: {"y": function(inputs["x"])}, rows, schema={"x": column_type}
    )
    results = [row["y"] for row in fitted.transform(rows)]
    np.testing.assert_equal([fitted.transform_row(row)["y"] for row in rows], results)
    return results


def softmax(x, axis):
    return np.exp(x) / np.exp(x).sum(axis, keepdims=True)


@pytest.mark.parametrize(
    ("ours", "numpys"),
    [
        (lambda x: fp.reshape(x, [4, -1]), lambda x: x.reshape(4, -1)),
        (lambda x: fp.flatten(x, 1), lambda x: x.reshape(2, 12)),
        (lambda x: fp.squeeze(fp.expand_dims(x, 1), 1), lambda x: x),
        (fp.transpose, np.transpose),
        (lambda x: fp.transpose(x, [1, 2, 0]), lambda x: x.transpose(1, 2, 0)),
        (lambda x: fp.concat([x, -x], 1), lambda x: np.concatenate([x, -x], 1)),
        (lambda x: fp.stack([x, -x], -1), lambda x: np.stack([x, -x], -1)),
        (lambda x: fp.unstack(x, 1)[2], lambda x: x[:, 2]),
        (lambda x: fp.split_axis(x, 2, -1)[1], lambda x: x[..., 2:]),
        (lambda x: fp.split_axis(x, [1, -1], 1)[1], lambda x: x[:, 1:]),
        (lambda x: fp.gather(x, [[2], [0]], 1), lambda x: x.take([[2], [0]], 1)),
        (lambda x: fp.repeat(x, [2, 0, 1], 1), lambda x: x.repeat([2, 0, 1], 1)),
        (lambda x: fp.tile(x, 2, 1), lambda x: np.tile(x, [1, 2, 1])),
        (lambda x: fp.reverse(x, 1), lambda x: x[:, ::-1]),
        (lambda x: fp.roll(x, 5, 1), lambda x: np.roll(x, 5, 1)),
        (lambda x: fp.pad(x, 1, 2), lambda x: np.pad(x, [(1, 2), (0, 0), (0, 0)])),
        (
            lambda x: fp.pad(x[0, 0], 3, 2, mode="reflect"),
            lambda x: np.pad(x[0, 0], (3, 2), "reflect"),
        ),
        (lambda x: fp.broadcast_to(x[0, 0], [2, 4]), lambda x: np.tile(x[0, 0], [2, 1])),
        (lambda x: fp.one_hot(x, 3), lambda x: x[..., None] == np.arange(3)),
        (lambda x: fp.sequence_mask(x, 3), lambda x: np.arange(3) < x[..., None]),
        (lambda x: fp.reduce_sum(x, [0, 2]), lambda x: x.sum((0, 2))),
        (lambda x: fp.reduce_prod(x, 1, keepdims=True), lambda x: x.prod(1, keepdims=True)),
        (fp.reduce_mean, np.mean),
        (lambda x: fp.reduce_min(x, 0), lambda x: x.min(0)),
        (lambda x: fp.reduce_max(x, -1), lambda x: x.max(-1)),
        (lambda x: fp.reduce_any(x > 2, 1), lambda x: (x > 2).any(1)),
        (lambda x: fp.reduce_all(x < 3, 2), lambda x: (x < 3).all(2)),
        (lambda x: fp.reduce_variance(x, [0, 1]), lambda x: x.var((0, 1))),
        (fp.reduce_std, np.std),
        (lambda x: fp.reduce_logsumexp(x, 1), lambda x: np.logaddexp.reduce(x * 1.0, 1)),
        (fp.count_nonzero, np.count_nonzero),
        (lambda x: fp.argmin(x, 1), lambda x: x.argmin(1)),
        (fp.argmax, lambda x: x.argmax(-1)),
        (lambda x: fp.norm(x, 3, 1), lambda x: np.linalg.norm(x, 3, 1)),
        (lambda x: fp.norm(x, np.inf, 1), lambda x: np.linalg.norm(x, np.inf, 1)),
        (fp.l2_normalize, lambda x: x / np.sqrt((x * x).sum())),
        (lambda x: fp.softmax(x, 1), lambda x: softmax(x, 1)),
        (fp.log_softmax, lambda x: np.log(softmax(x, -1))),
        (lambda x: fp.cumsum(x, 1, exclusive=True), lambda x: x.cumsum(1) - x),
        (lambda x: fp.cumprod(x, 0, reverse=True), lambda x: x[::-1].cumprod(0)[::-1]),
        (lambda x: fp.sort(x, 1, descending=True), lambda x: -np.sort(-x, 1)),
        (fp.argsort, lambda x: x.argsort(kind="stable")),
        (lambda x: fp.top_k(x, 2)[1], lambda x: (-x).argsort(kind="stable")[..., :2]),
        (lambda x: fp.searchsorted([0, 0, 2], x, "right"), lambda x: np.digitize(x, [0, 0, 2])),
        (lambda x: x @ WEIGHTS, lambda x: x @ WEIGHTS),
        (lambda x: WEIGHTS @ x[:, 0], lambda x: WEIGHTS @ x[:, 0]),
        (lambda x: fp.matmul(x, fp.transpose(x, [0, 2, 1])), lambda x: x @ x.transpose(0, 2, 1)),
        (lambda x: fp.bincount(x, 3), lambda x: (x[..., None] == np.arange(3)).sum(-2)),
        (lambda x: fp.multi_hot(x, 3), lambda x: (x[..., None] == np.arange(3)).any(-2)),
        (lambda x: fp.to_dense(fp.to_sparse(x), 9), lambda x: np.where(x, x, 9)),
    ],
)
def test_each_row_is_treated_as_numpy_treats_an_array(ours, numpys):
    expected = np.array([numpys(cube) for cube in CUBES], float)
    results = np.array(apply(ours, CUBES.tolist(), "int64[2, 3, 4]"), float)
    np.testing.assert_allclose(results, expected, rtol=1e-12, strict=True)


@pytest.mark.parametrize(
    "key",
    [1, -1, (0, 2, -1), (..., 1), (None, ..., None), np.s_[:, 1:, ::-2], (..., [3, 0])],
)
def test_brackets_index_within_the_row(key):
    results = apply(lambda x: x[key], CUBES.tolist(), "int64[2, 3, 4]")
    assert results == [cube[key].tolist() for cube in CUBES]


def test_slices_of_lists_are_pythons():
    bounds = [None, -9, -2, 0, 1, 3, 9]
    slices = [slice(*parts) for parts in itertools.product(bounds, bounds, [None, 2, -1, -3])]
    rows = [{"x": list(range(length))} for length in range(6)]

    def preprocessing_fn(inputs):
        return {str(cut): inputs["x"][cut] for cut in slices}

    results = fp.analyze(preprocessing_fn, rows, schema={"x": "int64[*]"}).transform(rows)
    assert results == [{str(cut): row["x"][cut] for cut in slices} for row in rows]


@pytest.mark.parametrize(
    ("function", "expected"),
    [
        (fp.lengths, [5, 1, 0, None, 2]),
        (fp.positions, [[0, 1, 2, 3, 4], [0], [], None, [0, 1]]),
        (fp.reduce_sum, [12, 7, 0, None, 4]),
        (fp.sort, [[1, 1, 2, 3, 5], [7], [], None, [4, None]]),
        (lambda x: x[x > 2], [[3, 5], [7], [], None, [4]]),
        (lambda x: x[: fp.lengths(x) // 2], [[3, 1], [], [], None, [4]]),
        (lambda x: fp.resize(x, 2, -1), [[3, 1], [7, -1], [-1, -1], [-1, -1], [4, None]]),
        (lambda x: fp.range(1, fp.lengths(x), 2), [[1, 3], [], [], None, [1]]),
        (lambda x: fp.squeeze(fp.expand_dims(x, 0), 0), LISTS),
        (lambda x: fp.as_list(fp.reduce_sum(x)), [[12], [7], [0], [], [4]]),
    ],
)
def test_a_missing_list_differs_from_an_empty_one(function, expected):
    assert apply(function, LISTS, "int64[*]?") == expected


def test_lists_are_cut_into_lists_and_spread_to_positions():
    def cut(x):
        return fp.partition(x, [1, 2])

    def spread(x):
        return fp.to_dense(fp.sparse(x * 10, [x], [4]))

    assert apply(cut, [[3, 0, 1]], "int64[*]") == [[[3], [0, 1]]]
    assert apply(spread, [[3, 1], []], "int64[*]") == [[0, 10, 0, 30], [0, 0, 0, 0]]


@pytest.mark.parametrize(
    ("function", "expected"),
    [
        (lambda x, n: fp.one_hot(x[0], n), [[0, 1, 0], [0, 0, 1]]),
        (lambda x, n: fp.multi_hot(x, n), [[1, 1, 0], [0, 0, 1]]),
        (lambda x, n: fp.resize(x, n, 9), [[1, 0, 9], [2, 9, 9]]),
        (lambda x, n: fp.reshape(fp.one_hot(x, n), [-1]), [[0, 1, 0, 1, 0, 0], [0, 0, 1]]),
        (lambda x, n: fp.concat([fp.range(n)[1:], x]), [[1, 2, 1, 0], [1, 2, 2]]),
        (lambda x, n: fp.tile(x[:1], n), [[1, 1, 1], [2, 2, 2]]),
        (lambda x, n: fp.one_hot(x[0], n) @ fp.cast(fp.range(n), "float32"), [1, 2]),
    ],
)
def test_a_size_may_come_from_an_analyzer(function, expected):
    assert apply(lambda x: function(x, fp.max(x) + 1), [[1, 0], [2]], "int64[*]") == expected


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda x: x[1], "position 1 is out of range for a list of 1"),
        (lambda x: fp.gather([5, 6], x), "position 2 is out of range for a list of 2"),
        (lambda x: fp.resize(x, 2), "expected at least 2 values, found 1"),
        (lambda x: fp.reshape(x, [-1, 2]), "expected a multiple of 2 values, found 1"),
        (lambda x: fp.range(x * 2**40 * (x - 1)), "past the limit"),
    ],
)
def test_a_row_that_does_not_fit_is_named(function, message):
    with pytest.raises(fp.DataError, match=message) as raised:
        apply(function, [[1, 0], [2]], "int64[*]")
    assert (raised.value.record, raised.value.column) == (2, "x")


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda x: x[0, 0], "too many indices"),
        (lambda x: x[2], "out of range"),
        (lambda x: x[0.5], "must be integers"),
        (lambda x: x[::0], "cannot be 0"),
        (lambda x: fp.reduce_sum(x, 1), "no axis 1"),
        (lambda x: fp.reshape(x, [3]), "expected 3 values, found 2"),
        (lambda x: fp.one_hot(x, x[0]), "the same for every row"),
        (lambda x: fp.concat([x, ["a"]]), "cannot combine"),
        (lambda x: fp.reverse(fp.to_sparse(x)), "use to_dense first"),
    ],
)
def test_what_no_row_could_satisfy_is_refused_while_tracing(function, message):
    with pytest.raises(fp.TraceError, match=message):
        apply(function, [[1, 0]], "int64[2]")
