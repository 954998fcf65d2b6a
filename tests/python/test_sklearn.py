"""A preprocessing function in a real scikit-learn Pipeline."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import fullpass as fp
from fullpass.sklearn import Transformer

RANDOM = np.random.default_rng(0)
FRAME = pd.DataFrame(
    {
        "key": range(400),
        "fare": RANDOM.normal(10, 3, 400),
        "city": RANDOM.choice(["a", "b", "c"], 400, p=[0.6, 0.3, 0.1]),
    }
)
LATE = ((FRAME["fare"] > 10) | (FRAME["city"] == "c")).to_numpy()


def features_fn(inputs, custom_config=None):
    city = fp.compute_and_apply_vocabulary(inputs["city"], top_k=custom_config)
    return {"fare": fp.scale_to_z_score(inputs["fare"]), "city": fp.one_hot(city, 3)}


def encoding_fn(inputs):
    encoded = fp.target_encode(inputs["city"], inputs["y"], fold_key=inputs["key"])
    return {"city": encoded, "label": inputs["y"]}


def test_it_gives_what_scikit_learn_does_with_names():
    theirs = ColumnTransformer(
        [("a", StandardScaler(), ["fare"]), ("b", OneHotEncoder(), ["city"])]
    )
    ours = Transformer(features_fn)
    np.testing.assert_allclose(ours.fit_transform(FRAME), theirs.fit_transform(FRAME), atol=1e-5)
    names = ["fare", "city_0", "city_1", "city_2"]
    assert ours.get_feature_names_out().tolist() == names
    assert (ours.n_features_in_, ours.feature_names_in_.tolist()) == (3, list(FRAME))
    frame = ours.set_output(transform="pandas").transform(FRAME[5:8])
    assert (list(frame), list(frame.index)) == (names, [5, 6, 7])


def test_a_pipeline_is_cloned_searched_and_pickled():
    pipeline = make_pipeline(Transformer(features_fn), LogisticRegression())
    search = GridSearchCV(pipeline, {"transformer__custom_config": [1, 3]}, cv=2).fit(FRAME, LATE)
    assert search.best_params_ == {"transformer__custom_config": 3} and search.best_score_ > 0.95
    best = search.best_estimator_
    restored = pickle.loads(pickle.dumps(best))
    np.testing.assert_array_equal(restored.predict_proba(FRAME), best.predict_proba(FRAME))
    assert best[:-1].get_feature_names_out()[0] == "fare"
    with pytest.raises(NotFittedError):
        clone(best[0]).transform(FRAME)


@pytest.mark.parametrize(
    "kind",
    [
        pd.DataFrame,
        pl.from_pandas,
        pa.Table.from_pandas,
        lambda frame: frame.to_dict("records"),
        lambda frame: {name: column.to_numpy() for name, column in frame.items()},
    ],
)
def test_fit_transform_is_out_of_fold_and_the_label_is_no_feature(kind):
    y = LATE.astype(int)
    fitted, expected = fp.fit_transform(encoding_fn, FRAME.assign(y=y))
    step = Transformer(encoding_fn, label_key="y")
    training, served = step.fit_transform(kind(FRAME), y), step.transform(kind(FRAME))
    assert step.get_feature_names_out().tolist() == ["city"]
    np.testing.assert_array_equal(training[:, 0], expected["city"])
    np.testing.assert_array_equal(served[:, 0], fitted.without("y").transform(FRAME)["city"])
    assert not np.array_equal(training, served)


def test_a_pipeline_learns_nothing_from_an_encoded_unique_id():
    def function(inputs):
        return {"id": fp.target_encode(inputs["key"], inputs["y"], fold_key=inputs["key"])}

    y = np.random.default_rng(1).integers(0, 2, len(FRAME))
    step = Transformer(function, label_key="y")
    assert abs(np.corrcoef(step.fit_transform(FRAME, y)[:, 0], y)[0, 1]) < 0.2
    assert np.corrcoef(step.transform(FRAME)[:, 0], y)[0, 1] > 0.99


def test_a_matrix_goes_in_and_nulls_come_out_as_nan():
    step = Transformer(lambda inputs: {"big": inputs["x0"] > 1, "n": fp.cast(inputs["x1"], "int8")})
    found = step.fit_transform(np.array([[1, np.nan], [np.nan, 4], [2, 5]]))
    np.testing.assert_equal(found, [[0, np.nan], [np.nan, 4], [1, 5]])
    assert step.transform([[3, 6]]).tolist() == [[1, 6]]
    with pytest.raises(fp.UsageError, match="X has 3 columns, but the fit had 2"):
        step.transform(np.ones((1, 3)))


@pytest.mark.parametrize("kind", [list, pd.DataFrame])
def test_a_filter_keeps_rows_out_of_the_fit_and_not_out_of_the_matrix(kind):
    def function(inputs):
        fp.filter(inputs["x"] > 0)
        return {"x": fp.scale_to_0_1(inputs["x"])}

    found = Transformer(function).fit_transform(kind([{"x": x} for x in (4, -4, 12)] * 3000))
    assert found[:, 0].tolist() == [0, -1, 1] * 3000


def test_a_sparse_output_makes_a_sparse_matrix():
    def function(inputs):
        return {"n": inputs["n"], "s": fp.sparse(inputs["values"], [inputs["at"]], [3])}

    rows = [{"n": 7, "values": [0.5, 2.0], "at": [0, 2]}, {"n": 8, "values": [], "at": []}]
    step = Transformer(function)
    assert step.fit_transform(rows).toarray().tolist() == [[7, 0.5, 0, 2], [8, 0, 0, 0]]
    assert step.get_feature_names_out().tolist() == ["n", "s_0", "s_1", "s_2"]


@pytest.mark.parametrize(
    ("output", "message"),
    [
        (lambda inputs: inputs["city"], "'x' is string"),
        (lambda inputs: fp.unicode_decode(inputs["city"]), "'x' varies in length"),
        (lambda inputs: inputs["key"] + 2**53, "which a float would round"),
    ],
)
def test_what_a_matrix_cannot_hold_is_refused(output, message):
    with pytest.raises(fp.Error, match=message):
        Transformer(lambda inputs: {"x": output(inputs)}).fit_transform(FRAME)


def test_a_label_key_needs_a_label_for_each_row():
    step = Transformer(encoding_fn, label_key="y")
    with pytest.raises(fp.UsageError, match="fit needs y"):
        step.fit(FRAME)
    with pytest.raises(fp.UsageError, match="each of 400 rows"):
        step.fit(FRAME, LATE[:5])
