"""Taking outputs, and predictions of them, back to raw values."""

import inspect

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import fullpass as fp
from fullpass.compat import tf, tft

RANDOM = np.random.default_rng(5)
ROWS = 200
DATA = pa.table(
    {
        "x": RANDOM.lognormal(1, 0.7, ROWS),
        "signed": RANDOM.normal(1, 3, ROWS) ** 3 / 20,
        "far": RANDOM.normal(-5000, 3, ROWS),
        "small": RANDOM.uniform(0.05, 0.95, ROWS).astype("float32"),
        "time": 1_700_000_000 + RANDOM.integers(0, 50, ROWS),
        "city": RANDOM.choice(["Oslo", "Lima", "Pune"], ROWS),
        "code": RANDOM.choice([10, 20, 30], ROWS),
        "flag": RANDOM.random(ROWS) < 0.5,
        "pair": pa.FixedSizeListArray.from_arrays(RANDOM.normal(9, 2, 2 * ROWS), 2),
        "list": [list(RANDOM.normal(4, 2, size)) for size in RANDOM.integers(1, 4, ROWS)],
    }
)

NUMERIC = {
    "z-score": ("x", lambda x, _: fp.scale_to_z_score(x)),
    "z-score of large integers": ("time", lambda x, _: fp.scale_to_z_score(x) * 2),
    "imputed": ("x", lambda x, _: fp.scale_to_z_score(fp.impute(x))),
    "min-max": ("x", lambda x, _: fp.scale_by_min_max(x, -1, 3)),
    "z-score by key": ("x", fp.scale_to_z_score_per_key),
    "min-max by key": ("time", fp.scale_to_0_1_per_key),
    "lists by key": ("list", fp.scale_to_0_1_per_key),
    "each position": ("pair", lambda x, _: fp.scale_to_0_1(x, elementwise=True)),
    "reshaped": ("pair", lambda x, _: fp.reshape(fp.scale_to_z_score(x), [2, 1])),
    "log": ("x", lambda x, _: fp.scale_to_z_score(fp.log(x))),
    "log1p": ("small", lambda x, _: fp.log1p(x)),
    "exp": ("small", lambda x, _: fp.exp(-x)),
    "sqrt": ("x", lambda x, _: fp.sqrt(x + 1)),
    "squashed": ("small", lambda x, _: fp.sigmoid(fp.tanh(x))),
    "arithmetic": ("x", lambda x, _: 3 - 2 / (x * 4 + fp.mean(x))),
    "integer arithmetic": ("code", lambda x, _: 7 - 3 * x),
    "cube": ("signed", lambda x, _: x**3),
    "power of a constant": ("small", lambda x, _: 5.0**x),
    "cast": ("code", lambda x, _: fp.cast(x, "float32") / 10),
    "signed log": ("signed", lambda x, _: fp.sign(x) * fp.log1p(abs(x))),
    "two pieces": ("signed", lambda x, _: fp.where(x > 0, fp.log1p(x), x / 2)),
}


def fit(function, data=DATA, **options):
    return fp.analyze(lambda inputs: {"y": function(inputs)}, data, **options)


@pytest.mark.parametrize("case", NUMERIC)
def test_a_saved_transform_undoes_its_numbers(case, tmp_path):
    name, function = NUMERIC[case]
    fit(lambda inputs: function(inputs[name], inputs["city"])).save(tmp_path / "graph")
    fitted = fp.load(tmp_path / "graph")
    table = fitted.transform(DATA).append_column("city", DATA["city"])
    undone, raw = fitted.inverse(table)["y"].to_pylist(), DATA[name].to_pylist()
    assert list(map(np.shape, undone)) == list(map(np.shape, raw))
    undone, raw = np.hstack(undone), np.hstack(raw)
    np.testing.assert_allclose(undone, raw, rtol=0, atol=1e-5 * np.ptp(raw))


def test_ids_become_tokens_and_those_out_of_vocabulary_become_null():
    fitted = fp.analyze(
        lambda inputs: {
            "city": fp.compute_and_apply_vocabulary(
                inputs["city"], num_oov_buckets=2, vocab_filename="cities"
            ),
            "code": fp.apply_vocabulary(inputs["code"], [30, 10]),
            "hot": fp.one_hot(fp.apply_vocabulary(inputs["city"], ["Pune", "Oslo"]), 2),
            "flag": fp.cast(inputs["flag"], "float32"),
        },
        DATA,
    )
    cities = fitted.vocabulary("cities")
    assert fitted.inverse("city", [2, 0, 3, 4, -1, None]) == [cities[2], cities[0], *[None] * 4]
    assert fitted.inverse("code", np.array([1, -1])).tolist() == [10, None]
    assert fitted.inverse("code", np.array([1, 0])).dtype == np.int64
    scores = np.array([[0.1, 0.9], [1, 0], [0, 0]])
    assert fitted.inverse("hot", scores).tolist() == ["Oslo", "Pune", None]
    assert fitted.inverse("flag", [0.2, 1.0]) == [False, True]
    with pytest.raises(fp.DataError, match=r"0\.5"):
        fitted.inverse("city", [0.5])


def test_predictions_come_back_in_the_form_that_they_were_given():
    fitted = fit(lambda inputs: fp.scale_to_0_1(inputs["x"]), [{"x": 10}, {"x": 20}])
    assert fitted.inverse("y", 0.25) == 12.5
    assert fitted.inverse({"y": np.float32(0.25), "other": "ignored"}) == {"y": 12.5}
    assert fitted.inverse({"y": [0, None, 2]}) == {"y": [10, None, 30]}
    assert fitted.inverse([{"y": 1}, {}]) == [{"y": 20}, {"y": None}]
    assert fitted.inverse("y", []) == []
    for shape in [(2,), (2, 1)]:
        undone = fitted.inverse({"y": np.array([0.5, np.nan], "float32").reshape(shape)})["y"]
        np.testing.assert_array_equal(undone, np.reshape([15, np.nan], shape), strict=True)
    series = pd.Series([0.0, 1.0], index=[7, 3], name="guess")
    pd.testing.assert_series_equal(fitted.inverse("y", series), 10 + 10 * series)
    frame = series.to_frame("y")
    pd.testing.assert_frame_equal(fitted.inverse(frame), 10 + 10 * frame)
    assert fitted.inverse("y", pl.Series("guess", [0.5])).equals(pl.Series("guess", [15.0]))
    assert fitted.inverse(pl.DataFrame({"y": [0.5]})).equals(pl.DataFrame({"y": [15.0]}))
    assert fitted.inverse("y", pa.array([0.5, None])) == pa.array([15.0, None])


def test_a_key_is_given_raw_or_passed_through():
    rows = [
        {"shop": shop, "price": price} for shop, price in zip("aabb", [1, 3, 10, 30], strict=True)
    ]

    def fit_with_shop(shop):
        def preprocessing_fn(inputs):
            price = fp.scale_to_0_1_per_key(inputs["price"], inputs["shop"])
            return {"price": price, "shop": shop(inputs["shop"])}

        return fp.analyze(preprocessing_fn, rows)

    passed = fit_with_shop(lambda shop: shop)
    assert passed.inverse(passed.transform(rows)) == rows
    encoded = fit_with_shop(fp.compute_and_apply_vocabulary)
    assert encoded.inverse("price", [0.5, 0.5], {"shop": ["a", "b"]}) == [2, 20]
    assert encoded.inverse("price", [0, 1], {"shop": "b"}) == [10, 30]
    assert encoded.inverse("price", [0, 1, 0, 1], pd.DataFrame(rows)) == [1, 3, 10, 30]
    with pytest.raises(fp.UsageError, match="also depends on the raw 'shop'"):
        encoded.inverse({"price": 0.5, "shop": 0})
    with pytest.raises(fp.UsageError, match="different lengths"):
        encoded.inverse("price", [0.5], {"shop": ["a", "b"]})


def test_tf_transform_idioms_are_undone():
    def filled(x):
        column = tf.SparseTensor(x.indices, x.values, [x.dense_shape[0], 1])
        return tf.squeeze(tf.sparse.to_dense(column, "" if x.dtype == tf.string else 0), axis=1)

    def preprocessing_fn(inputs):
        ids = tft.compute_and_apply_vocabulary(filled(inputs["kind"]), num_oov_buckets=1)
        table = tf.lookup.StaticHashTable(
            tf.lookup.KeyValueTensorInitializer(["b", "a"], tf.constant([7, 5], tf.int64)), -1
        )
        return {
            "fare": tft.scale_to_z_score(tf.math.log1p(filled(inputs["fare"]))),
            "sparse": tft.scale_to_0_1(inputs["fare"]),
            "count": tft.scale_to_0_1(tf.cast(inputs["count"], tf.float32)),
            "kind": ids,
            "hot": tf.reshape(tf.one_hot(ids, 4), [-1, 4]),
            "table": table.lookup(filled(inputs["kind"])),
        }

    rows = [{"fare": 3.0, "kind": "a", "count": 2}, {"fare": 8.0, "kind": "b", "count": 6}]
    rows.append({"count": 4})
    schema = {"fare": "float32?", "kind": "bytes?", "count": "int64[1]"}
    fitted = fp.analyze(preprocessing_fn, rows, schema=schema)
    undone = pd.DataFrame(fitted.inverse(fitted.transform(rows))).to_dict("list")
    assert undone.pop("fare") == pytest.approx([3, 8, 0], abs=1e-5)
    assert undone.pop("sparse") == pytest.approx([3, 8, np.nan], nan_ok=True)
    tokens = [b"a", b"b", None]
    assert undone == {
        "count": [[2], [6], [4]],
        "kind": tokens,
        "hot": tokens,
        "table": tokens,
    }
    assert fitted.inverse("count", np.array([0.0, 0.25])).tolist() == [2, 3]


def test_the_error_names_each_step_that_blocks_and_its_line(tmp_path):
    def preprocessing_fn(inputs):
        x = inputs["x"]
        return {
            "bucket": fp.bucketize(x, 4),
            "clipped": fp.scale_to_z_score(fp.maximum(x, 2)),
            "square": x * x,
            "even": x**2,
            "whole": fp.cast(x, "int64"),
            "capped": fp.where(x > 5, 5, x),
            "nothing": x * 0,
            "fine": x + 1,
        }

    fp.analyze(preprocessing_fn, DATA).save(tmp_path / "graph")
    fitted = fp.load(tmp_path / "graph")
    with pytest.raises(fp.UsageError) as raised:
        fitted.inverse(fitted.transform(DATA))
    first = inspect.getsourcelines(preprocessing_fn)[1] + 3
    steps = ["bucket", "maximum", "multiply", "power", "cast", "choose", "multiply"]
    lines = str(raised.value).splitlines()
    for at, (line, name, step) in enumerate(
        zip(lines, list(fitted.outputs)[:-1], steps, strict=True)
    ):
        assert line.startswith(f"cannot undo '{name}': the step '{step}' at ")
        assert f"test_inverse.py:{first + at} " in line
    with pytest.raises(fp.UsageError, match="did you mean 'fine'"):
        fitted.inverse({"fien": 1})
    with pytest.raises(fp.UsageError, match="an output's name and its values"):
        fitted.inverse(np.zeros(3))


def test_no_value_is_made_up():
    assert np.isnan(fit(lambda inputs: fp.sqrt(inputs["x"])).inverse("y", -2.0))
    folded = fit(lambda inputs: fp.where(inputs["x"] > 0, inputs["x"], -inputs["x"]))
    with pytest.raises(fp.DataError, match="two different ones give it"):
        folded.inverse("y", 3.0)
    # The raw column has the name and the type of the output.
    ratio = fp.analyze(lambda inputs: {"x": inputs["far"] / inputs["x"]}, DATA)
    with pytest.raises(fp.UsageError, match="also depends on"):
        ratio.inverse({"x": 2.0})
    assert ratio.inverse({"x": 2.0, "far": 8.0}) == {"x": 4}
