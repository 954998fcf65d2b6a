"""The operators agree with scikit-learn and Polars: in a batch, in a row and after a load."""

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import impute, preprocessing

import fullpass as fp

ROWS = 400
GENERATOR = np.random.default_rng(0)
NUMBERS = {
    "skewed": GENERATOR.lognormal(0, 1, ROWS),
    "both signs": GENERATOR.standard_t(3, ROWS) * 4 + GENERATOR.exponential(3, ROWS),
    "negative": -GENERATOR.gamma(2, 3, ROWS),
    "tied integers": GENERATOR.poisson(3, ROWS) + 1,
}
SALES = pl.DataFrame(
    {
        "shop": GENERATOR.choice(["a", "b", "c", None], ROWS).tolist(),
        "price": [None if x < 0.3 else x for x in NUMBERS["skewed"]],
        "items": NUMBERS["tied integers"],
    }
)


@pytest.fixture
def apply(tmp_path):
    """Fits `function`, and gives its rows once a loaded copy has served some of them alike."""

    def fit_and_apply(function, data, later=None):
        fitted = fp.analyze(lambda inputs: {"y": function(inputs)}, data)
        later = data if later is None else later
        values = fitted.transform(later)["y"].to_list()
        fitted.save(tmp_path / "graph")
        served = fp.load(tmp_path / "graph").transform(later.head(20).to_dicts())
        assert repr([row["y"] for row in served]) == repr(values[:20])
        return values

    return fit_and_apply


def frame(x):
    return pl.DataFrame({"x": x})


SCALERS = {
    "robust": (fp.scale_robust, preprocessing.RobustScaler()),
    "robust 10-80": (
        lambda x, **options: fp.scale_robust(x, 0.1, 0.8, **options),
        preprocessing.RobustScaler(quantile_range=(10, 80)),
    ),
    "uniform": (fp.scale_to_quantile, preprocessing.QuantileTransformer(n_quantiles=ROWS)),
    "normal": (
        lambda x, **options: fp.scale_to_quantile(x, "normal", num_quantiles=33, **options),
        preprocessing.QuantileTransformer(n_quantiles=33, output_distribution="normal"),
    ),
    "power": (fp.scale_by_power, preprocessing.PowerTransformer()),
    "plain power": (
        lambda x, **options: fp.scale_by_power(x, standardize=False, **options),
        preprocessing.PowerTransformer(standardize=False),
    ),
}


@pytest.mark.parametrize("scaler", SCALERS)
@pytest.mark.parametrize("numbers", NUMBERS)
def test_scalers_agree_with_scikit_learn(apply, scaler, numbers):
    (ours, theirs), x = SCALERS[scaler], NUMBERS[numbers]
    later = np.concatenate([x[:50] + 1, x[50:100] - 2, [x.min(), x.max()]])
    if scaler == "uniform":
        # At a tie, scikit-learn's result turns on how the ranks of its quantiles were rounded.
        tolerance = 1 / ROWS if numbers == "tied integers" else 1e-6
    else:
        tolerance = 1e-5
    expected = theirs.fit(x[:, None]).transform(later[:, None])[:, 0]
    found = apply(lambda c: ours(c["x"]), frame(x), frame(later))
    assert_allclose(found, expected, rtol=1e-5, atol=tolerance)


@pytest.mark.parametrize("scaler", SCALERS)
def test_elementwise_fits_each_position_as_a_column(apply, scaler):
    (ours, theirs), x = SCALERS[scaler], np.stack([NUMBERS["skewed"], NUMBERS["both signs"]], 1)
    found = apply(lambda c: ours(c["x"], elementwise=True), frame(x))
    assert_allclose(found, theirs.fit_transform(x), rtol=1e-5, atol=1e-5)


@pytest.mark.parametrize("method", ["yeo_johnson", "box_cox"])
@pytest.mark.parametrize(("rows", "tolerance"), [(300, 1e-6), (60_000, 1e-4)])
def test_the_fitted_lambda_is_the_likeliest(method, rows, tolerance):
    x = np.random.default_rng(1).gamma(1.5, 2, rows)
    theirs = preprocessing.PowerTransformer(method.replace("_", "-")).fit(x[:, None])
    fitted, found = fp.fit_transform(
        lambda c: {"y": fp.scale_by_power(c["x"], method, name="lambda")}, frame(x)
    )
    assert fitted.values["lambda"] == pytest.approx(theirs.lambdas_[0], abs=tolerance)
    assert_allclose(found["y"], theirs.transform(x[:, None])[:, 0], atol=10 * tolerance)


def test_box_cox_names_the_record_that_is_not_positive():
    with pytest.raises(fp.DataError, match=r"record 2, column 'x'.*only positive"):
        fp.analyze(lambda c: {"y": fp.scale_by_power(c["x"], "box_cox")}, frame([1, 0]))


def test_quantiles_past_the_exact_range_keep_their_rank_error():
    x = np.random.default_rng(2).normal(size=60_000)
    _, found = fp.fit_transform(
        lambda c: {"y": fp.scale_to_quantile(c["x"], epsilon=0.01)}, frame(x)
    )
    assert_allclose(found["y"], x.argsort().argsort() / len(x), atol=0.01)


def test_winsorizing_agrees_with_polars_and_keeps_integers(apply):
    for name, rounded in [("price", lambda bound: bound), ("items", round)]:
        low, high = (rounded(SALES[name].quantile(q, "linear")) for q in (0.05, 0.9))
        found = pl.Series(apply(lambda c, name=name: fp.winsorize(c[name], 0.05, 0.9), SALES))
        assert found.dtype == SALES[name].dtype
        assert_allclose(found, SALES[name].clip(low, high))


@pytest.mark.filterwarnings("ignore::fullpass.DataWarning")
@pytest.mark.parametrize("strategy", ["mean", "median", "most_frequent"])
@pytest.mark.parametrize(
    "x", [[4.5, None, float("nan"), -1.0, 4.5, -1.0, 9.0, 0.5], [7, None, 1, 7, 2, 2, 30]]
)
def test_imputing_agrees_with_scikit_learn(apply, strategy, x):
    table = np.array(x, dtype=float)[:, None]
    expected = impute.SimpleImputer(strategy=strategy, add_indicator=True).fit_transform(table)
    assert_allclose(apply(lambda c: fp.impute(c["x"], strategy), frame(x)), expected[:, 0])
    assert_array_equal(apply(lambda c: fp.missing_indicator(c["x"]), frame(x)), expected[:, 1])


@pytest.mark.parametrize(
    ("x", "arguments", "fill"),
    [
        (["b", "a", "b", None], ["mode"], "b"),
        (["b", None], ["?"], "?"),
        (["b", None], ["none"], "none"),
        (["b", None], ["constant", "mdoe"], "mdoe"),
        (["b", None], ["constant", "mean"], "mean"),
        ([True, True, False, None], ["mode"], True),
        ([2**62 + 1, None], ["mode"], 2**62 + 1),
        ([3, None], ["constant", 0], 0),
    ],
)
def test_a_mode_or_constant_keeps_the_dtype(apply, x, arguments, fill):
    assert repr(apply(lambda c: fp.impute(c["x"], *arguments), frame(x))) == repr([*x[:-1], fill])


def test_imputing_by_key(apply):
    def function(c):
        return fp.impute(c["price"], fp.aggregate_per_key(c["price"], c["items"] % 2, "median"))

    expected = SALES.select(pl.col("price").fill_null(pl.median("price").over(pl.col("items") % 2)))
    assert_allclose(apply(function, SALES), expected["price"])


AGGREGATES = {
    **{name: getattr(pl.Expr, name) for name in ("count", "sum", "mean", "min", "max", "median")},
    "var": lambda x: x.var(ddof=0),
    "std": lambda x: x.std(ddof=0),
    "quantile": lambda x: x.quantile(0.9, "linear"),
}


@pytest.mark.parametrize("statistic", AGGREGATES)
@pytest.mark.parametrize("name", ["price", "items"])
def test_aggregates_agree_with_polars(apply, statistic, name):
    def function(c):
        q = 0.9 if statistic == "quantile" else None
        return fp.aggregate_per_key(c[name], c["shop"], statistic, q=q)

    aggregate = AGGREGATES[statistic](pl.col(name))
    expected = SALES.select(pl.when(pl.col("shop").is_not_null()).then(aggregate.over("shop")))
    assert_allclose(pl.Series(apply(function, SALES, SALES.select("shop"))), expected[name])
    overall = 0 if statistic in ("count", "sum") else SALES.select(aggregate).item()
    assert_allclose(apply(function, SALES, pl.DataFrame({"shop": ["new"]})), [overall])


def test_an_aggregate_has_the_shape_of_its_key(apply):
    data = pl.DataFrame(
        {"k": ["a", "a"], "ks": [["a", "b"], ["b"]], "x": [1, 5], "xs": [[1, 2], [7]]}
    )
    data = data.with_columns(v=np.array([[1, 2], [3, 8]]))
    for x, key, options, expected in [
        ("xs", "k", {}, [10, 10]),
        ("x", "ks", {}, [[1, 6], [6]]),
        ("xs", "ks", {}, [[1, 9], [9]]),
        ("v", "k", {"elementwise": True}, [[4, 10], [4, 10]]),
    ]:
        assert expected == apply(
            lambda c, x=x, key=key, o=options: fp.aggregate_per_key(c[x], c[key], "sum", **o), data
        )


def test_count_encoding_agrees_with_polars(apply):
    counts = SALES.select(pl.when(pl.col("shop").is_not_null()).then(pl.len().over("shop")))
    assert apply(lambda c: fp.count_encode(c["shop"]), SALES) == counts.to_series().to_list()
    shares = apply(lambda c: fp.count_encode(c["shop"], normalize=True), SALES)
    assert_allclose(pl.Series(shares), counts.to_series() / SALES["shop"].count(), rtol=1e-6)


BY_KEY = {
    "count": lambda c, **unseen: fp.count_encode(c["shop"], **unseen),
    "target": lambda c, **unseen: fp.target_encode(
        c["shop"], c["price"], fold_key=c["items"], **unseen
    ),
    "aggregate": lambda c, **unseen: fp.aggregate_per_key(c["price"], c["shop"], "max", **unseen),
    "z-score": lambda c, **unseen: fp.scale_to_z_score_per_key(c["price"], c["shop"], **unseen),
    "0 to 1": lambda c, **unseen: fp.scale_to_0_1_per_key(c["price"], c["shop"], **unseen),
    "buckets": lambda c, **unseen: fp.bucketize_per_key(c["price"], c["shop"], 3, **unseen),
    "lookup": lambda c, **unseen: fp.lookup(c["shop"], {"a": 1}, **unseen),
    "table": lambda c, **unseen: fp.lookup_table(c["shop"], {"a": {"n": 1}}, **unseen)["n"],
}


@pytest.mark.parametrize("name", BY_KEY)
def test_one_policy_for_unseen_keys(apply, name):
    later = pl.DataFrame({"shop": ["a", None, "new"], "price": 2.0, "items": 77})

    def under(unseen, rows=later):
        return apply(lambda c: BY_KEY[name](c, unseen=unseen(c)), SALES, rows)

    seen = apply(BY_KEY[name], SALES, later)[0]
    assert under(lambda c: "null") == [seen, None, None]
    assert under(lambda c: -5) == [seen, None, -5]
    assert under(lambda c: c["items"]) == [seen, None, 77]
    assert under(lambda c: "error", later.head(2)) == [seen, None]
    with pytest.raises(fp.DataError, match=r"record 3, column .*'shop'.*not among those"):
        under(lambda c: "error")
    with pytest.raises(fp.TraceError, match="unseen must be"):
        under(lambda c: "nul")


SHOPS = pl.DataFrame(
    {"code": ["b", "a"], "town": ["Ely", None], "staff": [3, 2**60 + 1], "hours": [[9, 17], []]}
)


@pytest.mark.parametrize("kind", ["polars", "pandas", "rows", "dict", "file"])
def test_a_side_table_is_a_left_join_that_is_saved(kind, tmp_path):
    SHOPS.write_parquet(tmp_path / "shops.parquet")
    table = {
        "polars": (SHOPS, "code"),
        "pandas": (SHOPS.to_pandas(), "code"),
        "rows": (SHOPS.to_dicts(), "code"),
        "dict": (SHOPS.rows_by_key("code", named=True, unique=True),),
        "file": (tmp_path / "shops.parquet", "code"),
    }[kind]
    fp.analyze(lambda c: fp.lookup_table(c["shop"], *table), SALES).save(tmp_path / "graph")
    (tmp_path / "shops.parquet").unlink()
    expected = SALES.join(SHOPS, left_on="shop", right_on="code", how="left", maintain_order="left")
    expected, loaded = expected.select("town", "staff", "hours"), fp.load(tmp_path / "graph")
    assert loaded.transform(SALES).to_dicts() == expected.to_dicts()
    assert loaded.transform(SALES.head(9).to_dicts()) == expected.head(9).to_dicts()


def test_a_side_table_gives_chosen_columns_each_with_its_own_policy(tmp_path):
    (tmp_path / "towns.csv").write_text("id,name,size,unused\n7,Ely,2.5,x\n8,Rye,1,y\n")

    def function(c):
        unseen = {"name": fp.constant("null"), "size": 0}
        return fp.lookup_table(c["x"], tmp_path / "towns.csv", "id", list(unseen), unseen=unseen)

    _, rows = fp.fit_transform(function, [{"x": 8}, {"x": 9}])
    assert rows == [{"name": "Rye", "size": 1.0}, {"name": "null", "size": 0.0}]


def test_one_hot_and_multi_hot_are_sized_by_the_fit(apply):
    def ids(x):
        return fp.apply_vocabulary(x, fp.sort(fp.vocabulary(x)))

    words, later = [["b"], ["a"], ["c"], ["b"]], [["c"], ["new"]]
    encoder = preprocessing.OneHotEncoder(handle_unknown="ignore", sparse_output=False).fit(words)
    found = apply(lambda c: fp.one_hot(ids(c["x"][0])), frame(words), frame(later))
    assert_array_equal(found, encoder.transform(later))
    tags = [["b", "a", "b"], [], ["c"]]
    found = apply(lambda c: fp.multi_hot(ids(c["x"])), frame(tags))
    assert_array_equal(found, preprocessing.MultiLabelBinarizer().fit_transform(tags))


@pytest.mark.parametrize(
    ("ids", "size"),
    [
        (lambda c: fp.compute_and_apply_vocabulary(c["shop"], num_oov_buckets=2), 5),
        (lambda c: fp.compute_and_apply_vocabulary(c["shop"], frequency_threshold=ROWS), 0),
        (lambda c: fp.bucketize(c["price"], 4), 4),
        (lambda c: fp.impute(fp.bucketize(c["price"], 4), 4), 5),
        (lambda c: fp.bucketize_per_key(c["price"], c["shop"], 4, unseen=4), 5),
        (lambda c: fp.hash_strings(c["shop"], 6), 6),
        (lambda c: fp.cross_hashed([c["shop"], c["items"] > 2], 7), 7),
    ],
)
def test_every_source_of_ids_gives_a_size(ids, size):
    fitted = fp.analyze(lambda c: {"y": fp.one_hot(ids(c))}, SALES)
    assert fitted.outputs["y"].startswith(f"float32[{size}]")


def test_a_cross_is_a_key_of_several_columns(apply):
    def function(c):
        return fp.count_encode(fp.cross([c["shop"], c["items"], c["price"] > 1]))

    known = SALES.drop_nulls()
    expected = known.select(pl.len().over("shop", "items", pl.col("price") > 1))
    assert apply(function, SALES, known) == expected["len"].to_list()


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, [[1, 2, 3], [4, 0, 0], [0, 0, 0]]),
        ({"length": 2, "fill": -1}, [[1, 2], [4, -1], [-1, -1]]),
        ({"length": 2, "padding": "start"}, [[1, 2], [0, 4], [0, 0]]),
        ({"length": 2, "truncating": "start"}, [[2, 3], [4, 0], [0, 0]]),
        ({"length": 2, "padding": "start", "truncating": "start"}, [[2, 3], [0, 4], [0, 0]]),
    ],
)
def test_lists_are_padded_and_cut_at_either_end(apply, options, expected):
    data = frame([[1, 2, 3], [4], None])
    assert apply(lambda c: fp.pad_or_truncate(c["x"], **options), data) == expected


def test_slices_agree_with_polars(apply):
    data = frame([[1, 2, 3], [4], [], None])
    assert apply(lambda c: c["x"][-2:], data) == data["x"].list.tail(2).to_list()
    assert apply(lambda c: c["x"][1:3], data) == data["x"].list.slice(1, 2).to_list()


def test_neither_threads_nor_spilling_change_a_byte(tmp_path, monkeypatch):
    def function(c):
        x, key = c["x"], c["key"]
        return {
            "target": fp.target_encode(key, x, fold_key=c["id"], smoothing="auto"),
            "median": fp.aggregate_per_key(x, key, "median"),
            "mode": fp.impute(x, "mode"),
            "power": fp.scale_by_power(x),
        }

    generator = np.random.default_rng(3)
    for shard in range(6):
        columns = {"x": generator.exponential(size=2000), "key": generator.integers(0, 3000, 2000)}
        pl.DataFrame(columns).with_row_index("id").write_parquet(tmp_path / f"{shard}.parquet")
    results = []
    for resources in ({"threads": 1}, {"threads": 3, "memory_limit": "2MB"}):
        fitted, rows = fp.fit_transform(function, tmp_path / "*.parquet", **resources)
        fitted.save(tmp_path / "graph")
        saved = [path.read_bytes() for path in sorted(tmp_path.glob("graph/fullpass.*"))]
        results.append((saved, rows.to_polars().to_dicts()))
    assert results[0] == results[1]
    monkeypatch.setenv("TMPDIR", str(tmp_path / "nowhere"))
    with pytest.raises(fp.FileError, match="while spilling"):
        fp.analyze(function, tmp_path / "*.parquet", **resources)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda c: fp.impute(c["price"], "average"), '"mean", "median", "mode" or a value'),
        (lambda c: fp.impute(c["price"], "constant"), "fill_value goes together"),
        (lambda c: fp.impute(c["shop"], "median"), "numbers, not string"),
        (lambda c: fp.impute(c["shop"], "mdoe"), '"mdoe" looks like a strategy'),
        (lambda c: fp.impute(c["shop"], "Mode"), '"Mode" looks like a strategy'),
        (lambda c: fp.impute(c["shop"], "most common"), "looks like a strategy"),
        (lambda c: fp.lookup(c["shop"], {"a": "b"}, unseen="eror"), '"eror" looks like a slip'),
        (lambda c: fp.scale_robust(c["price"], 25, 75), "from 0 to 1, not 25"),
        (lambda c: fp.winsorize(c["price"], 0.9, 0.1), "must be below the upper"),
        (lambda c: fp.scale_to_quantile(c["price"], num_quantiles=1), "num_quantiles must be"),
        (lambda c: fp.scale_by_power(c["shop"]), "numbers, not string"),
        (lambda c: fp.aggregate_per_key(c["price"], c["shop"], "average"), "expected one of"),
        (lambda c: fp.aggregate_per_key(c["price"], c["shop"], "quantile"), "q goes together"),
        (lambda c: fp.one_hot(c["items"]), "give the size"),
        (lambda c: fp.lookup(c["shop"], {"a": 1}, unseen="global"), "no global value"),
        (lambda c: fp.lookup_table(c["shop"], SHOPS), "with `on`"),
        (lambda c: fp.lookup_table(c["shop"], SHOPS, "cod"), "did you mean 'code'"),
        (lambda c: fp.lookup_table(c["shop"], SHOPS, "town"), "row 2 of the side table has no key"),
        (lambda c: fp.lookup_table(c["shop"], SHOPS.vstack(SHOPS), "code"), 'rows 1 and 3 .* "b"'),
    ],
)
def test_mistakes_are_explained(mistake, message):
    with pytest.raises(fp.TraceError, match=message):
        fp.analyze(lambda c: {"y": mistake(c)}, SALES)
