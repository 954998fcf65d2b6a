"""Target encoding is out of fold for the rows that train, and from all rows everywhere else."""

import subprocess
import sys

import numpy as np
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import roc_auc_score
from sklearn.preprocessing import TargetEncoder

import fullpass as fp


def sales(rows=600, seed=0):
    generator = np.random.default_rng(seed)
    shop = generator.zipf(1.5, rows) % 40
    sold = generator.random(rows) < (shop % 4) / 4
    return pl.DataFrame({"id": np.arange(rows), "shop": shop.astype(str), "sold": sold})


def encoder(**options):
    def function(c):
        return {"y": fp.target_encode(c["shop"], c["sold"], fold_key=c["id"], **options)}

    return function


def folds_of(data):
    hashed = fp.fit_transform(lambda c: {"y": fp.hash_strings(c["id"], 5, key=[0, 0])}, data)
    return hashed[1]["y"].to_numpy()


def reference(train, apply_to, smooth):
    fitted = TargetEncoder(smooth=smooth, target_type="continuous")
    fitted.fit(train.select("shop").to_numpy(), train["sold"].cast(float).to_numpy())
    return fitted.transform(apply_to.select("shop").to_numpy())[:, 0]


@pytest.mark.parametrize("smoothing", [0, 7.5, "auto"])
def test_both_forms_agree_with_scikit_learn(smoothing):
    data, later = sales(), sales(seed=1).vstack(sales(1).with_columns(shop=pl.lit("new")))
    fitted, rows = fp.fit_transform(encoder(smoothing=smoothing), data)
    assert_allclose(fitted.transform(later)["y"], reference(data, later, smoothing), atol=1e-6)
    folds = folds_of(data)
    for own in (folds == fold for fold in range(5)):
        expected = reference(data.filter(~own), data.filter(own), smoothing)
        assert_allclose(rows.filter(own)["y"], expected, atol=1e-6)


def test_no_label_of_a_fold_changes_a_bit_of_its_rows():
    data = sales()
    own = folds_of(data) == 2
    flipped = data.with_columns(sold=pl.col("sold") ^ pl.Series(own))
    before, after = (fp.fit_transform(encoder(), d)[1]["y"].to_numpy() for d in (data, flipped))
    assert_array_equal(before[own], after[own])
    assert (before[~own] != after[~own]).all()


def test_a_random_label_by_a_unique_id_leaks_nothing():
    label = np.random.default_rng(0).random(20_000) < 0.5
    data = pl.DataFrame({"id": np.arange(20_000), "shop": np.arange(20_000), "sold": label})
    fitted, rows = fp.fit_transform(encoder(), data)
    assert rows["y"].n_unique() <= 5
    assert abs(roc_auc_score(label, rows["y"]) - 0.5) < 0.02
    assert roc_auc_score(label, fitted.transform(data)["y"]) == 1


def test_an_analyzer_downstream_sees_what_training_sees():
    def function(c):
        y = encoder()(c)["y"]
        return {"y": y, "z": fp.scale_to_z_score(y), "top": fp.max(y)}

    fitted, rows = fp.fit_transform(function, sales())
    assert_allclose([rows["z"].mean(), rows["z"].std(ddof=0)], [0, 1], atol=1e-5)
    assert fitted.transform_row({"shop": "1"})["top"] == rows["y"].max()


def test_what_is_saved_knows_nothing_of_folds(tmp_path):
    def saved(**options):
        fitted, rows = fp.fit_transform(encoder(**options), sales())
        fitted.save(tmp_path)
        return sum(path.stat().st_size for path in tmp_path.glob("fullpass.*")), rows

    (few, rows), (many, other_rows) = saved(folds=2), saved(folds=50, seed=1)
    assert many < few + 500
    assert not rows.equals(other_rows)
    assert "in_training" not in (tmp_path / "fullpass.json").read_text()
    loaded = fp.load(tmp_path)
    assert list(loaded.inputs) == ["shop"]
    assert loaded.transform_row({"shop": "1"}) == loaded.transform(sales()).filter(
        sales()["shop"] == "1"
    ).row(0, named=True)
    schema = {"id": "int64", "shop": "string", "sold": "bool"}
    assert list(fp.explain(encoder(), schema).transform_columns) == ["shop"]


@pytest.mark.parametrize("flags", [[], ["--passthrough=shop"], ["--stats"]])
def test_a_job_holds_out_folds_only_in_the_splits_that_it_analyzes(tmp_path, flags):
    sales().write_parquet(tmp_path / "sales.parquet")
    shops = sales(200_000).select("shop")
    shops.write_csv(tmp_path / "shops.csv", quote_style="always")
    (tmp_path / "module.py").write_text(
        "import fullpass as fp\n"
        "def preprocessing_fn(c):\n"
        "    return {'y': fp.target_encode(c['shop'], c['sold'], fold_key=c['id'])}\n"
    )
    job = ["--module-file=module.py", "--analyze=sales.parquet", "--transform=eval=shops.csv"]
    command = [sys.executable, "-m", "fullpass", "run", *job, *flags, "--output=out"]
    subprocess.run(command, cwd=tmp_path, check=True)
    fitted, rows = fp.fit_transform(encoder(), sales())
    examples = tmp_path / "out" / "transformed_examples"
    assert pl.read_parquet(examples / "Split-train" / "*.parquet")[["y"]].equals(rows)
    assert pl.read_parquet(examples / "Split-eval" / "*.parquet")[["y"]].equals(
        fitted.transform(shops)
    )
    assert fp.load(tmp_path / "out").transform(sales()).equals(fitted.transform(sales()))


def test_fit_transform_gives_back_the_kind_it_got(tmp_path):
    data = sales()
    data.write_parquet(tmp_path / "sales.parquet")
    expected = fp.fit_transform(encoder(), data)[1]["y"].to_list()
    for given, as_list in [
        (data.to_dicts(), lambda rows: [row["y"] for row in rows]),
        (data.to_pandas(), lambda frame: frame["y"].tolist()),
        (data.to_arrow().to_reader(), lambda reader: reader.read_all()["y"].to_pylist()),
        (tmp_path / "sales.parquet", lambda dataset: pa.table(dataset)["y"].to_pylist()),
    ]:
        assert as_list(fp.fit_transform(encoder(), given, threads=2)[1]) == expected


def test_classes_give_a_vector_and_lists_of_keys_a_list():
    data = sales().with_columns(kind=pl.col("id") % 3, tags=pl.concat_list("shop", pl.lit("all")))

    def function(c):
        def encode(key, label):
            return fp.target_encode(c[key], label, fold_key=c["id"])

        ids = fp.apply_vocabulary(c["kind"], fp.sort(fp.vocabulary(c["kind"])))
        return {
            "classes": encode("shop", fp.one_hot(ids)),
            "second": encode("shop", c["kind"] == 1),
            "tags": encode("tags", c["kind"] == 1),
            "both": encode("tags", fp.one_hot(ids)),
        }

    fitted, training = fp.fit_transform(function, data)
    for rows in (training, fitted.transform(data)):
        assert_allclose(rows["classes"].to_numpy()[:, 1], rows["second"], atol=1e-6)
        assert_allclose(rows["tags"].list.first(), rows["second"], atol=1e-6)
        assert_allclose(np.array(rows["both"].to_list())[:, 0], rows["classes"], atol=1e-6)


def test_a_key_that_the_other_folds_lack_is_unseen_while_training():
    data = sales().with_columns(shop=pl.when(id=0).then(pl.lit("rare")).otherwise(pl.lit("usual")))

    def first(unseen):
        return fp.fit_transform(encoder(unseen=unseen), data)[1]["y"][0]

    assert (first("null"), first(-1)) == (None, -1)
    assert first("error") == first("global")


def test_one_encoding_can_fall_back_on_another():
    def function(c):
        shop = encoder()(c)["y"]
        return {
            "shop": shop,
            "y": fp.target_encode(c["id"], c["sold"], fold_key=c["id"], unseen=shop),
        }

    fitted, rows = fp.fit_transform(function, sales())
    assert_array_equal(rows["y"], rows["shop"])
    assert len(set(fitted.transform_row({"id": -1, "shop": "3"}).values())) == 1


def test_rows_without_a_label_or_a_fold_key_are_still_encoded():
    data = sales().with_columns(
        id=pl.when(pl.col("id") > 9).then("id"), sold=pl.when(pl.col("id") % 7 > 0).then("sold")
    )
    fitted, rows = fp.fit_transform(encoder(), data)
    assert rows["y"].is_between(0, 1).sum() == len(data)
    assert_allclose(fitted.transform(data)["y"], reference(data.drop_nulls("sold"), data, 10), 1e-6)


def test_a_fold_key_that_never_varies_is_refused():
    with pytest.raises(fp.DataError, match="fell in one fold"):
        fp.fit_transform(encoder(), sales().with_columns(id=1))


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({}, {"folds": 1}, "folds must be from 2"),
        ({}, {"smoothing": -1}, "smoothing must be"),
        ({"sold": pl.lit("yes")}, {}, "compare it with a class"),
        ({"id": 0.5}, {}, "fold_key must be one string or integer"),
        ({"shop": 0.5}, {}, "cast or bucketize"),
    ],
)
def test_mistakes_are_explained(change, options, message):
    with pytest.raises(fp.TraceError, match=message):
        fp.analyze(encoder(**options), sales().with_columns(**change))
