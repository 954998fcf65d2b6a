"""Code that spells the batch axis gives each row its own value, or is refused."""

import pytest

import fullpass as fp
from fullpass.compat import tf, tft

SCHEMA = {"a": "float32", "b": "float32", "k": "int64", "v": "float32[3]", "ids": "int64[*]"}
ROWS = [
    {"a": 1.0, "b": 4.0, "k": 2, "v": [1.0, 2.0, 3.0], "ids": [2, 0, 2]},
    {"a": -2.0, "b": 0.5, "k": 0, "v": [6.0, 5.0, 4.0], "ids": []},
    {"a": 5.0, "b": 5.0, "k": 1, "v": [0.0, -1.0, 0.0], "ids": [1]},
]


class Columns:
    """The inputs as dense tensors, but for the ragged `ids`."""

    def __init__(self, inputs):
        for name, column in inputs.items():
            is_sparse = isinstance(column, tf.SparseTensor)
            setattr(self, name, tf.RaggedTensor.from_sparse(column) if is_sparse else column)


def apply(function):
    def preprocessing_fn(inputs):
        return {"y": tf.identity(function(Columns(inputs)))}

    fitted = fp.analyze(preprocessing_fn, ROWS, schema=SCHEMA)
    results = [row["y"] for row in fitted.transform(ROWS)]
    assert [fitted.transform_row(row)["y"] for row in ROWS] == results
    return results


def words(c, padding):
    return tf.as_string(c.ids).to_tensor(padding)


def own_entry(c):
    rows = tf.range(tf.shape(c.v, tf.int64)[0])
    return tf.gather_nd(c.v, tf.stack([rows, c.k], axis=1))


def asserting_all(c):
    with tf.control_dependencies([tf.Assert(tf.reduce_all(c.v >= 0), ["too low"])]):
        return tf.identity(c.a)


@pytest.mark.parametrize(
    ("function", "expected"),
    [
        (lambda c: tf.reduce_max([c.a, c.b], axis=0), [4, 0.5, 5]),
        (lambda c: tf.transpose(tf.stack([c.a, c.b])), [[1, 4], [-2, 0.5], [5, 5]]),
        (lambda c: tf.unstack(tf.stack([c.a, c.b]))[1], [4, 0.5, 5]),
        (own_entry, [3, 6, -1]),
        (lambda c: c.b - tft.min([c.a, c.b]), [6, 2.5, 7]),
        (lambda c: tft.compute_and_apply_vocabulary(words(c, ""))[:, 0], [0, -1, 1]),
        (lambda c: tft.apply_vocabulary(c.k, tft.vocabulary(tf.stack([c.k, c.k * 0]))), [1, 0, 2]),
        (lambda c: tf.map_fn(tf.sort, c.ids), [[0, 2, 2], [], [1]]),
        (lambda c: tf.map_fn(lambda v: tf.where(v < 5)[0, 0], c.v, tf.int64), [0, 2, 0]),
        (lambda c: tf.tile([7], tf.shape(c.a)), [7, 7, 7]),
        (lambda c: c.a - tft.min(tf.concat([c.a, c.b], axis=0)), [3, 0, 7]),
        (lambda c: c.a - tft.mean(tf.boolean_mask(c.a, c.a > 0)), [-2, -5, 2]),
        (lambda c: tf.reduce_sum(c.ids.to_tensor(), 1), [4, 0, 1]),
        (lambda c: tf.reduce_max(c.ids.to_tensor(-1), 1), [2, -1, 1]),
        (lambda c: tf.reduce_sum(tf.sequence_mask(c.k, dtype=tf.int64), 1), [2, 0, 1]),
        (
            lambda c: tf.reduce_max(tf.one_hot(c.ids.to_tensor(-1), 3), 1),
            [[1, 0, 1], [0, 0, 0], [0, 1, 0]],
        ),
        (
            lambda c: tf.math.bincount(c.ids, minlength=3, axis=-1),
            [[1, 0, 2], [0, 0, 0], [0, 1, 0]],
        ),
    ],
)
def test_a_value_that_is_the_same_in_every_batch_is_computed(function, expected):
    assert apply(function) == expected


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda c: c.a - tf.reduce_mean(c.a), "tf.reduce_mean: .* across the rows.*tft.mean"),
        (lambda c: c.v / tf.reduce_max(c.v, axis=0), "tft.max"),
        (lambda c: tf.reduce_sum(c.ids.flat_values), "tft.sum"),
        (lambda c: tf.math.reduce_std(c.v, axis=[0, 1]), "tft.var"),
        (lambda c: tf.where(tf.reduce_all(c.a > 0), c.a, c.b), "across the rows.*tft.min"),
        (lambda c: tf.cond(tf.reduce_all(c.a > 0), lambda: c.a, lambda: c.b), "across the rows"),
        (lambda c: tf.assert_equal(tf.reduce_all(c.a > 0), True), "across the rows"),
        (lambda c: tf.cumsum(c.a), "across the rows"),
        (lambda c: tf.argmax(c.v), "across the rows"),
        (lambda c: tf.sort(c.a), "tft.quantiles"),
        (lambda c: tf.math.top_k(c.a).values, "across the rows"),
        (lambda c: tf.nn.softmax(c.a), "across the rows"),
        (lambda c: tf.math.l2_normalize(c.v), "across the rows"),
        (lambda c: tf.reverse(c.v, [0]), "across the rows"),
        (lambda c: tf.roll(c.a, 1, 0), "across the rows"),
        (lambda c: tf.tile(c.v, [2, 1]), "across the rows"),
        (lambda c: tf.pad(c.a, [[1, 0]]), "across the rows"),
        (lambda c: tf.gather(c.v, 0), "across the rows"),
        (lambda c: tf.gather(c.v, c.k, axis=1), "batch_dims=1"),
        (lambda c: tf.matmul(c.v, c.v, transpose_a=True), "tft.covariance"),
        (lambda c: tf.matmul(c.v, c.v, transpose_b=True), "across the rows"),
        (lambda c: tf.einsum("bi,ci->bc", c.v, c.v), "across the rows"),
        (lambda c: tf.math.bincount(c.k), "tft.count_per_key"),
        (lambda c: tf.math.bincount(c.ids, axis=-1), "give minlength"),
        (lambda c: tf.concat([c.a, c.b], 0), "only be read by an analyzer"),
        (lambda c: tf.concat([c.v, [[1.0]]], 1), "no batch axis"),
        (lambda c: tf.stack([c.a, c.b]), "stack them along axis 1"),
        (lambda c: tf.where(c.a > 0), "across the rows"),
        (lambda c: tft.min([c.a, c.b], False), "stack them along axis 1"),
        (lambda c: tft.scale_to_0_1([c.a, c.b]), "stack them along axis 1"),
        (lambda c: tft.vocabulary(words(c, "<pad>")), "longest row"),
        (lambda c: tft.vocabulary(words(c, ""), file_format="tfrecord_gzip"), "longest row"),
        (lambda c: tf.where(c.ids.to_tensor() == 0), "longest row"),
        (lambda c: tf.concat([c.ids.to_tensor(-1), c.k[:, None]], 1)[:, :3], "longest row"),
        (lambda c: tf.concat([c.ids.to_tensor(), c.ids.to_tensor()], 1)[:, :3], "longest row"),
        (lambda c: tf.reduce_mean(c.ids.to_tensor(), 1), "longest row"),
        (lambda c: tf.reduce_sum(c.ids.to_tensor(-1), 1), "longest row"),
        (lambda c: tf.reduce_sum(tf.one_hot(c.ids.to_tensor(), 3), 1), "longest row"),
        (lambda c: tf.pad(c.ids.to_tensor(-1), [[0, 0], [0, 2]]), "one value for both"),
    ],
)
def test_a_value_that_depends_on_the_batch_is_refused(function, message):
    with pytest.raises(fp.TraceError, match=message):
        apply(function)


@pytest.mark.parametrize(
    ("function", "record", "message"),
    [
        (asserting_all, 3, "too low: an assertion failed"),
        (lambda c: tf.reduce_min(c.ids.to_tensor(), 1), 3, "the padding of this row"),
        (lambda c: tf.math.bincount(c.ids, minlength=2, axis=-1), 1, "not below minlength"),
    ],
)
def test_a_row_whose_value_depends_on_the_batch_is_named(function, record, message):
    with pytest.raises(fp.DataError, match=message) as raised:
        apply(function)
    assert raised.value.record == record


def test_a_uniform_axis_of_ragged_strings_is_joined_as_a_dense_one():
    def joined(c):
        words = tf.as_string(c.ids)
        pairs = tf.stack([tf.zeros_like(words.values), words.values], axis=1)
        return tf.strings.length(
            tf.strings.reduce_join(words.with_values(pairs), -1, separator="|")
        )

    assert apply(joined) == [[2, 2, 2], [], [2]]
