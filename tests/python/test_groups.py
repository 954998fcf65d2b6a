"""Groups: their values against Polars, their scope, and what they refuse."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from folders import files_of
from polars.testing import assert_frame_equal

import fullpass as fp


def lines(*rows):
    return [dict(zip(["customer", "order", "amount", "kind"], row, strict=True)) for row in rows]


LINES = lines(
    ("Ann", 1, 4, 2), ("Ann", 1, 4, 2), ("Ann", 1, 6, 3), ("Bob", 7, 5, 3), ("Bob", 7, 5, 3)
)
OTHER = lines(("Cy", 2, 11, 2), ("Ann", 1, 1, 9), ("Cy", 2, 3, 3))
INVOICES = [
    {"customer": "Ann", "order": 1, "charges": [6, 8], "total": 1.0},
    {"customer": "Bob", "order": 7, "charges": [10, 0], "total": -1.0},
]
OTHER_INVOICES = [
    {"customer": "Cy", "order": 2, "charges": [3, 11], "total": 1.0},
    {"customer": "Ann", "order": 1, "charges": [0, 0], "total": -5.5},
]


def invoices(inputs):
    invoice = fp.group_by(inputs["customer"], inputs["order"])
    kind = fp.one_hot(fp.compute_and_apply_vocabulary(inputs["kind"], top_k=2), 2)
    return {
        "customer": invoice.keys[0],
        "order": invoice.keys[1],
        "charges": invoice.sum(kind * inputs["amount"]),
        "total": fp.scale_to_z_score(invoice.sum(inputs["amount"])),
    }


def written(folder, split="train"):
    return fp.read(folder / f"transformed_examples/Split-{split}/*").to_arrow().to_pylist()


def test_invoice_lines_roll_up_and_no_key_is_saved(tmp_path):
    fitted, rows = fp.fit_transform(invoices, LINES)
    assert rows == INVOICES
    fitted.save(tmp_path / "graph")
    assert not any(b"Ann" in data or b"Bob" in data for data in files_of(tmp_path).values())
    loaded = fp.load(tmp_path / "graph")
    assert loaded.transform(OTHER) == OTHER_INVOICES
    assert not fp.diff(fitted, loaded).changes


def test_every_kind_of_data_comes_back_as_its_own_kind(tmp_path):
    fitted, table = fp.analyze(invoices, LINES), pa.Table.from_pylist(OTHER)
    pq.write_table(table, tmp_path / "other.parquet")
    lazy = fitted.transform(tmp_path / "other.parquet")
    lazy.write(tmp_path / "out")
    assert lazy.to_arrow().to_pylist() == written(tmp_path / "out") == OTHER_INVOICES
    for data in [table, table.to_batches()[0]]:
        assert type(fitted.transform(data)) is type(data)
        assert fitted.transform(data).to_pylist() == OTHER_INVOICES
        assert fitted.transform(data.slice(0, 0)).to_pylist() == []
    assert fitted.transform(pl.DataFrame(OTHER)).to_dicts() == OTHER_INVOICES
    frame = fitted.transform(pd.DataFrame(OTHER, index=[7, 8, 9]))
    assert frame["total"].to_dict() == {0: 1.0, 1: -5.5}
    assert fitted.transform([]) == []


@pytest.fixture(scope="module")
def shards(tmp_path_factory):
    folder, generator, rows = tmp_path_factory.mktemp("shards"), np.random.default_rng(0), 3000

    def with_nulls(values, share):
        return pa.array(values, mask=generator.random(rows) < share)

    for number in range(5):
        columns = {
            "shop": with_nulls(
                np.char.add("shop number ", generator.zipf(1.3, rows).astype(str)), 0.1
            ),
            "day": with_nulls(generator.integers(-3, 4, rows), 0.1),
            "x": with_nulls(generator.normal(size=rows), 0.3),
            "n": with_nulls(generator.integers(-(2**40), 2**40, rows), 0.3),
            "word": with_nulls(generator.integers(0, 99, rows).astype(str), 0.3),
        }
        pq.write_table(pa.table(columns), folder / f"{number}.parquet")
    return folder


def every_reduction(inputs):
    groups = fp.group_by(inputs["shop"], inputs["day"])
    outputs = {"shop": groups.keys[0], "day": groups.keys[1], "rows": groups.count()}
    for column, method in REDUCTIONS:
        outputs[f"{method}_{column}"] = getattr(groups, method)(inputs[column])
    return outputs


def every_broadcast(inputs):
    groups = fp.group_by(inputs["shop"], inputs["day"])
    outputs = every_reduction(inputs)
    return {name: groups.broadcast(x) for name, x in outputs.items() if "collect" not in name}


REDUCTIONS = [
    *((c, m) for c in ["x", "n", "word"] for m in ["count", "min", "max", "first", "collect"]),
    *((c, m) for c in ["x", "n"] for m in ["sum", "mean"]),
]


def in_polars(column, method):
    values = pl.col(column)
    return (values if method == "collect" else getattr(values, method)()).alias(
        f"{method}_{column}"
    )


def assert_same(ours, expected):
    expected = expected.with_columns(pl.col(pl.UInt32).cast(pl.Int64))
    assert_frame_equal(ours, expected, rel_tol=1e-12, abs_tol=1e-12)


def test_reductions_agree_with_polars(shards):
    groups = pl.read_parquet(shards).group_by("shop", "day", maintain_order=True)
    expected = groups.agg(pl.len().alias("rows"), *(in_polars(*each) for each in REDUCTIONS))
    assert_same(fp.fit_transform(every_reduction, shards)[1].to_polars(), expected)


def test_broadcasts_agree_with_polars(shards):
    values = [in_polars(*each) for each in REDUCTIONS if "collect" not in each]
    over = [value.over("shop", "day") for value in [pl.len().alias("rows"), *values]]
    expected = pl.read_parquet(shards).select("shop", "day", *over)
    assert_same(fp.fit_transform(every_broadcast, shards)[1].to_polars(), expected)


def test_groupings_build_on_one_another(shards):
    def preprocessing_fn(inputs):
        by_word, days = fp.group_by(inputs["word"]), fp.group_by(inputs["shop"], inputs["day"])
        daily = days.sum(inputs["x"] - by_word.broadcast(by_word.mean(inputs["x"])))
        shops = fp.group_by(days.keys[0])
        busiest = fp.per_dataset(fp.max(days.count()))
        return {
            "shop": shops.keys[0],
            "spread": shops.max(daily - shops.broadcast(shops.min(daily))),
            "load": shops.max(days.count()) / busiest,
        }

    rows = pl.read_parquet(shards).with_columns(pl.col("x") - pl.col("x").mean().over("word"))
    days = rows.group_by("shop", "day", maintain_order=True).agg(pl.col("x").sum(), pl.len())
    expected = days.group_by("shop", maintain_order=True).agg(
        spread=pl.col("x").max() - pl.col("x").min(), load=pl.col("len").max() / days["len"].max()
    )
    assert_same(fp.fit_transform(preprocessing_fn, shards)[1].to_polars(), expected)


def test_vectors_are_reduced_position_by_position():
    def preprocessing_fn(inputs):
        groups, methods = fp.group_by(inputs["k"]), ["count", "sum", "mean", "min", "collect"]
        return {method: getattr(groups, method)(inputs["v"]) for method in methods}

    rows = [{"k": 1, "v": [1, None]}, {"k": 1, "v": [4, None]}, {"k": 1, "v": [-2, None]}]
    fitted = fp.analyze(preprocessing_fn, rows, schema={"k": "int64", "v": "float32[2]?"})
    assert fitted.outputs["mean"] == "float32[2]?"
    assert fitted.transform(rows) == [
        {
            "count": [3, 0],
            "sum": [3, 0],
            "mean": [1, None],
            "min": [-2, None],
            "collect": [row["v"] for row in rows],
        }
    ]


def test_a_broadcast_keeps_what_was_fitted_over_groups():
    def preprocessing_fn(inputs):
        customer = fp.group_by(inputs["customer"])
        return {"z": customer.broadcast(fp.scale_to_z_score(customer.sum(inputs["amount"])))}

    assert [row["z"] for row in fp.fit_transform(preprocessing_fn, LINES)[1]] == [1, 1, 1, -1, -1]


@pytest.mark.parametrize("function", [every_reduction, every_broadcast])
def test_spilling_changes_no_byte(shards, tmp_path, monkeypatch, function):
    def run(name, **resources):
        fp.run(function, analyze=shards, output=tmp_path / name, **resources)
        return files_of(tmp_path / name)

    expected = run("free")
    monkeypatch.setenv("TMPDIR", str(tmp_path / "spill"))
    with pytest.raises(fp.FileError, match="while spilling"):
        run("nowhere", memory_limit="3MB")
    (tmp_path / "spill").mkdir()
    for threads in [1, 3]:
        assert run(f"limited-{threads}", memory_limit="3MB", threads=threads) == expected
    assert not list((tmp_path / "spill").iterdir())


def test_many_groups_are_streamed_in_order():
    keys = np.random.default_rng(1).permutation(70_000)
    table = pa.table({"k": np.r_[keys, keys[::-7]]})

    def preprocessing_fn(inputs):
        groups = fp.group_by(inputs["k"])
        return {"k": groups.keys[0], "rows": groups.count()}

    result = fp.fit_transform(preprocessing_fn, table)[1]
    assert result["k"].num_chunks > 1
    assert np.array_equal(result["k"], keys)
    assert np.array_equal(result["rows"], 1 + np.isin(keys, keys[::-7]))


def test_a_key_that_fills_a_partition_is_merged_in_slices(tmp_path):
    for number in range(40):
        words = [f"{number}-{row:0200}" for row in range(30)]
        pq.write_table(
            pa.table({"k": [0] * 29 + [number], "word": words}), tmp_path / f"{number:02}.parquet"
        )

    def preprocessing_fn(inputs):
        return {"words": fp.group_by(inputs["k"]).collect(inputs["word"])}

    result = fp.analyze(preprocessing_fn, tmp_path).transform(tmp_path, memory_limit="1MB")
    groups = pl.read_parquet(tmp_path).group_by("k", maintain_order=True).agg("word")
    assert result.to_polars()["words"].to_list() == groups["word"].to_list()


def test_each_split_has_its_own_groups_and_the_fit_sees_them_all(tmp_path):
    paths = {name: tmp_path / f"{name}.csv" for name in ["a", "b", "other"]}
    halves = lines(("Ann", 1, 4, 2), ("Ann", 1, 6, 3)), lines(("Ann", 1, 14, 3))
    for path, rows in zip(paths.values(), [*halves, OTHER], strict=True):
        pl.DataFrame(rows).write_csv(path)
    other = {"other": paths.pop("other")}
    options = {"stats": True, "cache": tmp_path / "cache"}
    for name in ["out", "again"]:
        report = fp.run(invoices, analyze=paths, transform=other, output=tmp_path / name, **options)
        assert [written(tmp_path / name, split)[0]["total"] for split in "ab"] == [-1.0, 1.0]
        assert written(tmp_path / name, "other") == OTHER_INVOICES
    assert "a: 1 row, b: 1 row, other: 2 rows" in str(report)
    assert "reused 2 of 4 states, and read 2 of 2 files" in str(report)
    assert files_of(tmp_path / "out") == files_of(tmp_path / "again")


def test_a_late_value_widens_the_type_of_a_key(tmp_path):
    (tmp_path / "data.csv").write_text("k\n" + "7\n" * 600_000 + "07\n")

    def preprocessing_fn(inputs):
        groups = fp.group_by(inputs["k"])
        return {"k": groups.keys[0], "rows": groups.count()}

    fp.run(preprocessing_fn, analyze=tmp_path / "data.csv", output=tmp_path / "out")
    assert written(tmp_path / "out") == [{"k": "7", "rows": 600_000}, {"k": "07", "rows": 1}]


def test_what_works_row_by_row_refuses_groups_and_says_why(tmp_path):
    fitted = fp.analyze(invoices, LINES)
    reason = r"'customer' needs a whole dataset, since it has one row for each group, so "
    with pytest.raises(fp.UsageError, match=reason + r"a single row(?s:.*)test_groups.py:\d+"):
        fitted.transform_row(LINES[0])
    with pytest.raises(fp.UsageError, match="--passthrough cannot give 'kind'"):
        fp.run(invoices, analyze=LINES, output=tmp_path / "out", passthrough=["kind"])


def test_without_can_leave_what_needs_no_dataset():
    def preprocessing_fn(inputs):
        customer = fp.group_by(inputs["customer"])
        return {"lines": customer.broadcast(customer.count()), "twice": 2 * inputs["amount"]}

    fitted = fp.analyze(preprocessing_fn, LINES)
    with pytest.raises(fp.UsageError, match=r"'lines' .* uses the other rows of its group"):
        fitted.transform_row(LINES[0])
    assert fitted.without("customer").transform_row({"amount": 2}) == {"twice": 4}
    assert list(fp.analyze(invoices, LINES).without("kind").transform(OTHER)[0]) == [
        "customer",
        "order",
        "total",
    ]


def test_explain_shows_the_grouping_before_and_after_the_fit():
    schema = {"customer": "string", "order": "int64", "amount": "int64", "kind": "int64"}
    for explanation in [fp.explain(invoices, schema), fp.analyze(invoices, LINES).explain()]:
        assert "each dataset has its own\n  group_by(customer, order) at" in str(explanation)
        assert explanation.transform_columns == sorted(schema)
        assert len(explanation.passes) == 1


@pytest.mark.parametrize(
    ("outputs", "message"),
    [
        (lambda g, x: {"a": g.sum(x) + x}, "value of each group with a value of each row"),
        (lambda g, x: {"a": g.sum(x), "b": x}, "output 'b' .* value of each group with a"),
        (lambda g, x: {"a": fp.scale_to_0_1_per_key(g.sum(x), x)}, "value of each group with"),
        (lambda g, x: {"a": g.sum(x) + fp.group_by(x).count()}, "two different groupings"),
        (lambda g, x: {"a": g.sum(g.sum(x))}, "one value for each group already"),
        (lambda g, x: {"a": g.broadcast(x)}, "a value of these same groups"),
        (lambda g, x: {"a": g.sum(fp.as_string(x))}, "takes numbers, not string"),
        (lambda g, x: {"a": g.max(fp.range(x))}, "need one shape"),
        (lambda g, x: {"a": fp.group_by(fp.range(x)).count()}, "a key must be one value"),
        (lambda g, x: {"a": fp.group_by().count()}, "one or more columns"),
    ],
)
def test_a_wrong_mix_is_refused_while_tracing(outputs, message):
    def preprocessing_fn(inputs):
        return outputs(fp.group_by(inputs["k"]), inputs["x"])

    with pytest.raises(fp.TraceError, match=message):
        fp.explain(preprocessing_fn, {"k": "string", "x": "int64"})


def test_a_sum_that_does_not_fit_names_its_column():
    def preprocessing_fn(inputs):
        return {"total": fp.group_by(inputs["k"]).sum(inputs["x"])}

    with pytest.raises(fp.DataError, match="'x': a group's sum does not fit in int64"):
        fp.fit_transform(preprocessing_fn, [{"k": 0, "x": 2**62}] * 4)


def test_a_mean_is_finite_where_the_sum_is_not():
    largest = np.finfo(float).max
    groups = [
        [1e308] * 2,
        [largest] * 3,
        [1e308, 1e308, -1e308, -1e308],
        [5e-324] * 2,
        [np.inf, 1.0],
    ]
    rows = [{"key": key, "x": x} for key, group in enumerate(groups) for x in group]
    fitted = fp.analyze(lambda c: {"mean": fp.group_by(c["key"]).mean(c["x"])}, rows)
    assert [row["mean"] for row in fitted.transform(rows)] == [1e308, largest, 0, 5e-324, np.inf]
