"""Extreme, empty and odd values, through every analyzer and scaler of the native API."""

import math
import sys
import warnings

import numpy as np
import pyarrow as pa
import pytest

import fullpass as fp

pytestmark = pytest.mark.filterwarnings("ignore::fullpass.DataWarning")

NAN, INF = math.nan, math.inf
FLOAT32_MAX = float(np.finfo("float32").max)


def one_key(x):
    return fp.cast(fp.is_missing(x), "int64") * 0


SCALERS = {
    "z_score": fp.scale_to_z_score,
    "0_1": fp.scale_to_0_1,
    "min_max": lambda x: fp.scale_by_min_max(x, -1, 1),
    "gaussian": fp.scale_to_gaussian,
    "robust": fp.scale_robust,
    "uniform": fp.scale_to_quantile,
    "normal": lambda x: fp.scale_to_quantile(x, "normal"),
    "power": fp.scale_by_power,
    "winsorize": lambda x: fp.winsorize(x, 0, 1),
    "bucketize": lambda x: fp.bucketize(x, 4),
    "interpolation": lambda x: fp.apply_buckets_with_interpolation(x, fp.quantiles(x, 8)),
    "z_score_per_key": lambda x: fp.scale_to_z_score_per_key(x, one_key(x)),
    "0_1_per_key": lambda x: fp.scale_to_0_1_per_key(x, one_key(x)),
    "bucketize_per_key": lambda x: fp.bucketize_per_key(x, one_key(x), 4),
}
CENTRES = {
    **{name: getattr(fp, name) for name in ("min", "max", "mean", "median", "mode")},
    "tukey_location": fp.tukey_location,
    "quantiles": lambda x: fp.quantiles(x, 2)[0],
    **{
        f"{name}_per_key": lambda x, name=name: fp.aggregate_per_key(x, one_key(x), name)
        for name in ("mean", "median", "min")
    },
}
OTHERS = {
    **{name: getattr(fp, name) for name in ("sum", "size", "var", "tukey_scale")},
    **{f"impute_{how}": lambda x, how=how: fp.impute(x, how) for how in ("mean", "median", "mode")},
    "covariance": lambda x: fp.covariance(fp.stack([x, x])),
    "pca": lambda x: fp.pca(fp.stack([x, x]), 1),
    "histogram": lambda x: fp.histogram(x, 4)[0],
    "density": lambda x: fp.estimated_probability_density(x, 4),
    "std_per_key": lambda x: fp.aggregate_per_key(x, one_key(x), "std"),
    "target": lambda x: fp.target_encode(one_key(x), x, fold_key=one_key(x)),
}
EVERYTHING = SCALERS | CENTRES | OTHERS

#: Four rising values each.
EXTREMES = {
    "seconds": pa.array([1_700_000_000 + i for i in range(4)]),
    "nanoseconds": pa.array([1_700_000_000 * 10**9 + i for i in range(4)]),
    "top of int64": pa.array([2**63 - 4 + i for i in range(4)]),
    "bottom of int64": pa.array([-(2**63) + i for i in range(4)]),
    "all of int64": pa.array([-(2**63), -(2**61), 2**62, 2**63 - 1]),
    "all of int8": pa.array([-128, -1, 5, 127], "int8"),
    "all of uint32": pa.array([0, 2**30, 2**31, 2**32 - 1], "uint32"),
    "all of float32": pa.array([-FLOAT32_MAX, 1e38, 2e38, FLOAT32_MAX], "float32"),
    "tiny float32": pa.array([0, 1e-40, 2e-40, 4e-40], "float32"),
    "large float64": pa.array([-1e150, 1e149, 3e149, 1e150]),
    "tiny float64": pa.array([1e-150, 2e-150, 3e-150, 5e-150]),
}


def fit(function, x):
    return fp.analyze(lambda c: {"y": function(c["x"])}, pa.table({"x": x}))


def apply(fitted, x):
    return fitted.transform(pa.table({"x": x}))["y"].to_pylist()


def fit_and_apply(function, x):
    return apply(fit(function, x), x)


@pytest.mark.parametrize("name", SCALERS)
def test_extreme_numbers_stay_apart_and_in_order(name):
    for kind, x in EXTREMES.items():
        y = fit_and_apply(SCALERS[name], x)
        assert np.isfinite(np.array(y, float)).all() and y[0] < y[1] < y[2] < y[3], (kind, y)


@pytest.mark.parametrize("name", CENTRES)
def test_a_centre_of_extreme_numbers_lies_among_them(name):
    for kind, x in EXTREMES.items():
        low, *_, high = map(float, x.to_pylist())
        assert low <= float(fit_and_apply(CENTRES[name], x)[0]) <= high, kind


@pytest.mark.parametrize("name", SCALERS | CENTRES)
def test_the_whole_range_of_float64_is_handled_or_refused(name):
    x = [-sys.float_info.max, 1e307, 1e308, sys.float_info.max]
    try:
        y = fit_and_apply(EVERYTHING[name], x)
    except fp.DataError as error:
        assert "too far apart" in str(error) and error.column == "x"
    else:
        assert np.isfinite(y).all() and (name in CENTRES or y[0] < y[1] < y[2] < y[3]), y


def test_a_sum_is_exact_or_an_error():
    with pytest.raises(fp.DataError, match=r"column 'x'.*does not fit in int64"):
        fit(fp.sum, [2**62] * 4)
    with pytest.raises(fp.DataError, match="does not fit in int64"):
        fit(lambda x: fp.aggregate_per_key(x, one_key(x), "sum"), [2**62] * 4)
    assert fit_and_apply(fp.sum, [2**62] * 4 + [-(2**62)] * 3 + [1])[0] == 2**62 + 1
    assert fit_and_apply(fp.sum, pa.array([127] * 4, "int8"))[0] == 508


def test_z_scores_pass_nan_and_infinity_through():
    with pytest.warns(fp.DataWarning, match="column 'x' has 2 NaN or infinite values"):
        assert repr(fit_and_apply(fp.scale_to_z_score, [1, NAN, 3, INF])) == "[-1.0, nan, 1.0, inf]"


@pytest.mark.parametrize("gap", [None, NAN])
def test_imputing_the_mean_and_scaling_puts_the_gap_at_zero(gap):
    y = fit_and_apply(lambda x: fp.scale_to_z_score(fp.impute(x, "mean")), [1.0, gap, 4.0, 10.0])
    assert y[1] == 0


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("name", SCALERS)
def test_gaps_and_infinities_do_not_touch_the_other_rows(name, dtype):
    clean = [0.5, 1, 3, 4, 20]
    # An infinity has a rank, and so a share of a bucket.
    is_ranked = "bucketize" in name or name == "interpolation"
    dirt = [None, NAN] if is_ranked else [None, NAN, INF, -INF]
    y = fit_and_apply(SCALERS[name], pa.array(dirt + clean, dtype))
    assert y[len(dirt) :] == fit_and_apply(SCALERS[name], pa.array(clean, dtype))
    assert y[0] is None and (y[1] is None if is_ranked else math.isnan(y[1]))
    assert is_ranked or y[2] >= max(y[4:]) > min(y[4:]) >= y[3]


@pytest.mark.parametrize("name", EVERYTHING)
def test_negative_zero_is_zero(name):
    signed, plain = ([zero, 0.0, zero, 1.0, 1.0, 5.0] for zero in (-0.0, 0.0))
    assert fit_and_apply(EVERYTHING[name], signed) == fit_and_apply(EVERYTHING[name], plain)


@pytest.mark.parametrize("name", EVERYTHING)
def test_a_constant_column_gives_finite_values(name):
    for x in ([0.1] * 7, [0] * 2, [-(2**61)] * 3, [2.5]):
        fitted = fit(EVERYTHING[name], x)
        assert np.isfinite(apply(fitted, [x[0], x[0] + 1])).all(), x


@pytest.mark.parametrize("name", EVERYTHING)
@pytest.mark.parametrize("dtype", ["float32", "int64", "null"])
def test_an_all_null_column_warns_by_name_and_serves_later_values(name, dtype, tmp_path):
    with pytest.warns(fp.DataWarning, match="column 'x' has no values to fit on"):
        fit(EVERYTHING[name], pa.array([None] * 3, dtype)).save(tmp_path)
    # A column of no type stays text unless the function needs numbers.
    later = "3" if dtype == "null" and "mode" in name else 3
    y = fp.load(tmp_path).transform_row({"x": later})["y"]
    assert y is not None and "nan" not in repr(y)


@pytest.mark.parametrize("name", SCALERS)
def test_a_column_of_nan_or_of_empty_lists_has_nothing_to_fit_on(name):
    for x, later in [([NAN, NAN], [3.0]), (pa.array([[], []], pa.list_(pa.float64())), [[3.0]])]:
        with pytest.warns(fp.DataWarning, match="column 'x' has"):
            fitted = fit(SCALERS[name], x)
        assert np.isfinite(apply(fitted, later)).all()


def test_blank_columns_of_a_csv_take_the_types_that_they_are_used_as(tmp_path):
    def function(c):
        return {"word": fp.lower(c["word"]), "x": fp.scale_to_z_score(fp.fill_missing(c["x"], 0))}

    (tmp_path / "blank.csv").write_text("id,word,x\n1,,\n2,,\n")
    with pytest.warns(fp.DataWarning, match="column 'x' has no values"):
        fitted = fp.analyze(function, tmp_path / "blank.csv")
    assert fitted.transform_row({"word": "A", "x": 1.5}) == {"word": "a", "x": 1.5}


BY_KEY = {
    "vocabulary": lambda key, x: fp.compute_and_apply_vocabulary(key),
    "mode": lambda key, x: fp.count_encode(fp.cross([key, fp.mode(key)])),
    "count": lambda key, x: fp.count_encode(key),
    "target": lambda key, x: fp.target_encode(key, x, fold_key=x),
    "mean": lambda key, x: fp.aggregate_per_key(x, key, "mean"),
    "sum": lambda key, x: fp.aggregate_per_key(x, key, "sum"),
    "median": lambda key, x: fp.aggregate_per_key(x, key, "median"),
    "z_score": lambda key, x: fp.scale_to_z_score_per_key(x, key),
    "0_1": lambda key, x: fp.scale_to_0_1_per_key(x, key),
    "bucketize": lambda key, x: fp.bucketize_per_key(x, key, 2),
}
TEXT = ["a\nb", "", " ", "a", "a\0", "\0", "a\r", "\ufeffa", "é", "e\u0301", "nan", "x" * 300_000]
TOKENS = {
    "text": pa.array(TEXT),
    "coded text": pa.array(TEXT).dictionary_encode(),
    "broken UTF-8": pa.array(
        [b"\xff", b"\xfe", b"\xc3", b"\xc3\xa9", b"", b"a\nb", "\ufffd".encode()]
    ),
    "integers": pa.array([-(2**63), -1, 0, 2**53, 2**53 + 1, 2**63 - 1]),
}


@pytest.mark.parametrize("name", BY_KEY)
def test_keys_that_are_all_null_warn_and_give_null(name):
    data = pa.table({"key": pa.nulls(20, pa.string()), "x": range(20)})
    with pytest.warns(fp.DataWarning, match="'key'.* has no values"):
        fitted, rows = fp.fit_transform(lambda c: {"y": BY_KEY[name](c["key"], c["x"])}, data)
    assert rows["y"].null_count == 20
    assert math.isfinite(fitted.transform_row({"key": "new", "x": 1})["y"])


@pytest.mark.parametrize("name", BY_KEY)
@pytest.mark.parametrize("kind", TOKENS)
def test_odd_tokens_are_keys_like_any_other_through_save_and_load(name, kind, tmp_path):
    numbers = np.repeat(np.arange(len(TOKENS[kind])), np.arange(len(TOKENS[kind])) + 1)
    plain = pa.table({"key": numbers, "x": np.arange(len(numbers)) ** 2})
    odd = plain.set_column(0, "key", TOKENS[kind].take(numbers))

    def function(c):
        return {"y": BY_KEY[name](c["key"], c["x"])}

    expected = fp.analyze(function, plain).transform(plain).to_pylist()
    fp.analyze(function, odd).save(tmp_path)
    assert fp.load(tmp_path).transform(odd).to_pylist() == expected
    assert fp.load(tmp_path).transform(odd.to_pylist()) == expected


@pytest.mark.parametrize("kind", TOKENS)
def test_odd_tokens_keep_their_ids_in_a_named_vocabulary_and_a_side_table(kind, tmp_path):
    table = pa.table({"key": TOKENS[kind], "row": range(len(TOKENS[kind]))})

    def function(c):
        ids = fp.compute_and_apply_vocabulary(c["key"], vocab_filename="tokens")
        return {"id": ids, **fp.lookup_table(c["key"], table, "key")}

    fp.analyze(function, table).save(tmp_path)
    loaded = fp.load(tmp_path)
    rows, tokens = loaded.transform(table), loaded.vocabulary("tokens")
    assert [tokens[at] for at in rows["id"].to_pylist()] == TOKENS[kind].to_pylist()
    assert rows["row"] == table["row"]


@pytest.mark.parametrize(
    ("cut", "expected"),
    [
        (lambda x: fp.split(x), ["càÅ", "😀ã"]),
        (lambda x: fp.split(x, "Å"), ["cà", " 😀ã"]),
        (lambda x: fp.split(x, "á"), ["càÅ 😀ã"]),
        (lambda x: fp.split(x, ""), list("càÅ 😀ã")),
        (lambda x: fp.substr(x, 1, 4), "àÅ 😀"),
        (lambda x: fp.strip(fp.substr(x, 0, 2)), "cà"),
        (lambda x: fp.regex_replace(x, "", "-"), "-c-à-Å- -😀-ã-"),
    ],
)
def test_text_is_never_cut_inside_a_character(cut, expected):
    # The last bytes of "à" and "Å" are those of Latin-1's no-break space and next line.
    assert fit_and_apply(cut, ["càÅ 😀ã"]) == [expected]


@pytest.mark.parametrize("name", EVERYTHING)
def test_clean_data_warns_of_nothing(name):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        fit(EVERYTHING[name], [1.0, None, 2.0, 4.0, 9.0])


def test_a_stray_word_is_found_in_any_column_of_a_refused_step(tmp_path):
    (tmp_path / "trips.csv").write_text("fare,tip\n4,1\n12,none given\n")
    with pytest.raises(fp.DataError, match="and as text: column 'fare', 'tip': ") as raised:
        fp.analyze(lambda c: {"total": c["fare"] + c["tip"]}, tmp_path / "trips.csv")
    assert (raised.value.record, raised.value.column) == (2, "tip")


def test_an_error_that_names_several_columns_has_no_one_column():
    with pytest.raises(fp.TraceError, match=r"^column 'n', 'word': ") as raised:
        fp.analyze(lambda c: {"y": c["n"] + c["word"]}, [{"n": 1, "word": "one"}])
    assert raised.value.column is None


def test_stray_words_in_two_columns_of_a_step(tmp_path):
    (tmp_path / "trips.csv").write_text("fare,tip\n4,1\n12,none given\nfree,0\n")
    with pytest.raises(fp.DataError, match="and as text: column 'fare', 'tip': "):
        fp.analyze(lambda c: {"total": c["fare"] * c["tip"]}, tmp_path / "trips.csv")


def test_text_is_not_blamed_for_a_mistake_that_numbers_would_not_mend(tmp_path):
    (tmp_path / "seats.csv").write_text("seat\n4\n12A\n")
    with pytest.raises(fp.TraceError, match="top_k"):
        fp.analyze(
            lambda c: {"id": fp.compute_and_apply_vocabulary(c["seat"], top_k=-1)},
            tmp_path / "seats.csv",
        )
