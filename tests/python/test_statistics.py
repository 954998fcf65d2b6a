"""The statistics of a job, read with TensorFlow Metadata and compared with NumPy's."""

import subprocess
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from records import encode_example, write_records
from tensorflow_metadata.proto.v0 import statistics_pb2

import fullpass as fp

Type = statistics_pb2.FeatureNameStatistics
pytestmark = pytest.mark.filterwarnings("ignore::fullpass.DataWarning")


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def stats_file(side, output="out"):
    return Path(output, "transform_graph", f"{side}_transform_feature_stats", "FeatureStats.pb")


def read(side, output="out"):
    """For each set in order, its number of rows and its features by name."""
    sets = statistics_pb2.DatasetFeatureStatisticsList.FromString(
        stats_file(side, output).read_bytes()
    )
    assert all(f.WhichOneof("field_id") == "path" for s in sets.datasets for f in s.features)
    return {
        s.name: (s.num_examples, {f.path.step[0]: f for f in s.features}) for s in sets.datasets
    }


def overall(side, output="out"):
    return read(side, output)["All Examples"][1]


def custom(feature):
    return {statistic.name: statistic.num for statistic in feature.custom_stats}


def trips(rows, seed, words="abcdef"):
    random = np.random.default_rng(seed)
    fare = random.lognormal(2, 1, rows) * (random.random(rows) > 0.1)
    return pa.table(
        {
            "fare": pa.array(fare, mask=random.random(rows) < 0.2),
            "word": pa.array(random.choice(list(words), rows), mask=random.random(rows) < 0.1),
            "unread": random.integers(-5, 40, rows),
        }
    )


def preprocessing_fn(inputs):
    ids = fp.compute_and_apply_vocabulary(inputs["word"], num_oov_buckets=1)
    only_a = fp.apply_vocabulary(inputs["word"], ["a"], default_value=0)
    return {"z": fp.scale_to_z_score(inputs["fare"]), "id": ids, "hot": fp.one_hot(only_a, 1)}


def check_numbers(feature, column):
    values, stats = column.drop_null().to_numpy().astype("float64"), feature.num_stats
    common = stats.common_stats
    assert (common.num_non_missing, common.num_missing) == (len(values), column.null_count)
    assert (common.min_num_values, common.max_num_values, common.avg_num_values) == (1, 1, 1)
    assert common.tot_num_values == len(values)
    assert (stats.min, stats.max, stats.num_zeros) == (values.min(), values.max(), sum(values == 0))
    assert [stats.mean, stats.std_dev, stats.median] == pytest.approx(
        [values.mean(), values.std(), np.median(values)], rel=1e-12, abs=1e-12
    )
    assert custom(feature)["num_distinct"] == len(set(values))
    widths, quantiles = stats.histograms
    assert (widths.type, quantiles.type) == (widths.STANDARD, widths.QUANTILES)
    counts, edges = np.histogram(values, 10)
    assert [bucket.sample_count for bucket in widths.buckets] == list(counts)
    assert [bucket.low_value for bucket in widths.buckets] == pytest.approx(edges[:-1])
    deciles = np.quantile(values, np.arange(1, 11) / 10)
    assert [bucket.high_value for bucket in quantiles.buckets] == pytest.approx(deciles)


def check_tokens(feature, column):
    tokens, stats = [str(token) for token in column.drop_null().to_pylist()], feature.string_stats
    ranked = sorted(Counter(tokens).items(), key=lambda item: item[::-1], reverse=True)
    assert (stats.unique, stats.common_stats.num_missing) == (len(ranked), column.null_count)
    assert [(top.value, top.frequency) for top in stats.top_values] == ranked[:20]
    buckets = stats.rank_histogram.buckets
    assert [(b.low_rank, (b.label, b.sample_count)) for b in buckets] == list(enumerate(ranked))
    assert stats.avg_length == pytest.approx(np.mean([len(token) for token in tokens]))


@pytest.mark.parametrize("materialize", [True, False])
def test_both_sides_of_every_split_agree_with_numpy(materialize):
    splits = {"train": trips(1200, 1), "eval": trips(500, 2, "abxyz")}
    for name, table in splits.items():
        pq.write_table(table[:100], f"{name}-0.parquet")
        pq.write_table(table[100:], f"{name}-1.parquet")
    report = fp.run(
        preprocessing_fn,
        analyze="train-*",
        transform="eval=eval-*",
        output="out",
        stats=True,
        passthrough="unread",
        materialize=materialize,
    )
    assert Path("out/transformed_examples").exists() == materialize
    before, after = read("pre"), read("post")
    assert list(before) == list(after) == ["All Examples", "train", "eval"]
    for name, raw in {"All Examples": pa.concat_tables(splits.values()), **splits}.items():
        (rows, pre), (written, post) = before[name], after[name]
        outputs = report.transform.transform(raw)
        assert rows == written == len(raw)
        assert {name: feature.type for name, feature in {**pre, **post}.items()} == {
            **dict.fromkeys(["fare", "z", "hot"], Type.FLOAT),
            **dict.fromkeys(["unread", "id"], Type.INT),
            "word": Type.STRING,
        }
        check_numbers(pre["fare"], raw["fare"])
        check_numbers(pre["unread"], raw["unread"])
        check_tokens(pre["word"], raw["word"])
        check_numbers(post["z"], outputs["z"])
        check_tokens(post["id"], outputs["id"])
        words = raw["word"].drop_null().to_numpy()
        assert custom(post["id"])["out_of_vocabulary_rate"] == np.mean(words >= "x")
        assert custom(post["hot"])["out_of_vocabulary_rate"] == np.mean(words != "a")


def test_large_columns_are_estimated_alike_however_the_job_is_run():
    random, rows = np.random.default_rng(3), 60_000
    table = pa.table({"x": random.normal(size=rows), "word": random.zipf(1.1, rows).astype(str)})
    for shard in range(3):
        pq.write_table(table.slice(shard * rows // 3, rows // 3), f"{shard}.parquet", 7000)
    ways = {"out": {"threads": 1}, "many": {"threads": 4, "memory_limit": "32MB"}}
    for output, flags in ways.items():
        fp.run(lambda i: {"y": -i["x"]}, analyze="*.parquet", output=output, stats=True, **flags)
    for side in ["pre", "post"]:
        assert len({stats_file(side, output).read_bytes() for output in ways}) == 1
    assert len({Path(output, "report.html").read_bytes() for output in ways}) == 1

    x, features = np.sort(table["x"]), overall("pre")
    numbers, words = features["x"].num_stats, features["word"].string_stats
    assert (numbers.min, numbers.max) == (x[0], x[-1])
    ranks = np.searchsorted(x, [bucket.high_value for bucket in numbers.histograms[1].buckets])
    np.testing.assert_allclose(ranks / rows, np.arange(1, 11) / 10, atol=0.002)
    assert sum(bucket.sample_count for bucket in numbers.histograms[0].buckets) == rows
    assert custom(features["x"])["num_distinct"] == pytest.approx(rows, rel=0.025)
    counts = Counter(table["word"].to_pylist())
    assert len(counts) > 20_000 and words.unique == pytest.approx(len(counts), rel=0.025)
    assert [(top.value, top.frequency) for top in words.top_values[:5]] == counts.most_common(5)


def test_lists_and_values_that_are_not_ordinary():
    table = pa.table(
        {
            "odd": [1.0, np.nan, np.inf, 3.0],
            "huge": [-1.7e308, 1.7e308, 0.0, 0.0],
            "never": pa.array([None] * 4, pa.float32()),
            "flag": [True, False, True, None],
            "when": pa.array([0, 10**6, None, 2 * 10**6], pa.timestamp("us")),
            "blob": [b"\xff", b"\xff", b"x" * 5000, b"x" * 4999 + b"y"],
            "list": [[1, 2, 3], [], None, [4]],
            "nested": [[["a"], []], None, [["b", "a", "c"]], []],
        }
    )
    fp.run(lambda inputs: {"list": inputs["list"]}, analyze=table, output="out", stats=True)
    features = overall("pre")
    assert features["list"] == overall("post")["list"]
    odd = features["odd"].num_stats
    assert (odd.mean, odd.max, odd.histograms[0].num_nan) == (2, np.inf, 1)
    assert sum(bucket.sample_count for bucket in odd.histograms[0].buckets) == 3
    assert sum(b.sample_count for b in features["huge"].num_stats.histograms[0].buckets) == 4
    assert features["never"].num_stats.common_stats.num_missing == 4
    assert features["flag"].num_stats.mean == pytest.approx(2 / 3)
    assert features["when"].num_stats.median == 10**6
    blob = features["blob"].string_stats
    assert (blob.unique, blob.invalid_utf8_count) == (3, 2)
    assert [top.value for top in blob.top_values] == ["__BYTES_VALUE__", *["__LARGE_BYTES__"] * 2]

    def counts(s):
        return (
            s.num_non_missing,
            s.num_missing,
            s.min_num_values,
            s.max_num_values,
            s.tot_num_values,
        )

    assert counts(features["list"].num_stats.common_stats) == (3, 1, 0, 3, 4)
    levels = features["nested"].string_stats.common_stats.presence_and_valency_stats
    assert [counts(level) for level in levels] == [(3, 1, 0, 2, 3), (3, 0, 0, 3, 4)]


SCHEMA = """
feature { name: "tags" type: INT }
feature { name: "kind" type: INT shape {} presence { min_fraction: 1 }
          int_domain { is_categorical: true } }
feature { name: "label" type: FLOAT shape {} presence { min_fraction: 1 } }
"""


def test_a_schema_declares_categories_and_an_unread_column_may_be_absent():
    Path("schema.pbtxt").write_text(SCHEMA)
    examples = [{"tags": [1, 2], "kind": [7], "label": [0.5]}, {"kind": [7], "label": [1.5]}]
    write_records(Path("train.tfrecord"), [encode_example(example) for example in examples])
    Path("serving.csv").write_text("tags,kind\n4,8\n")
    Path("empty.csv").write_text("tags,kind,label\n")
    fp.run(
        lambda inputs: {"tags": inputs["tags"]},
        analyze="train.tfrecord",
        transform={"serving": "serving.csv", "empty": "empty.csv"},
        schema="schema.pbtxt",
        output="out",
        format="parquet",
        stats=True,
    )
    sets = read("pre")
    assert [rows for rows, _ in sets.values()] == [3, 2, 1, 0]
    features = sets["All Examples"][1]
    assert features["kind"].type == Type.INT
    check_tokens(features["kind"], pa.array([7, 7, 8]))
    assert features["label"].num_stats.common_stats.num_missing == 1
    assert features["tags"].num_stats.common_stats.num_missing == 1
    written = pq.read_table("out/transformed_examples/Split-train")
    assert written["tags"].to_pylist() == [[1, 2], []]


def test_the_transform_command_takes_statistics_of_columns_that_widen_late():
    fp.analyze(preprocessing_fn, trips(50, 1)).save("graph")
    Path("new.csv").write_text("fare,word,extra\n" + "1,a,2\n" * 200_000 + "3,z,2.5\n")
    command = "transform graph --input new=new.csv --output out --stats --no-materialize"
    subprocess.run([sys.executable, "-m", "fullpass", *command.split()], check=True)
    rows, features = read("pre")["new"]
    assert (rows, list(features)) == (200_001, ["extra", "fare", "word"])
    assert features["extra"].num_stats.max == 2.5
    assert custom(overall("post")["id"])["out_of_vocabulary_rate"] == 1 / 200_001
    fp.load("out").save("out/transform_graph")
    assert not stats_file("pre").exists()


def test_buckets_among_the_ids_of_a_refit_are_out_of_vocabulary():
    def ids(inputs):
        return {"id": fp.compute_and_apply_vocabulary(inputs["word"], num_oov_buckets=1)}

    first, second, third = ([{"word": word} for word in words] for words in ["a", "ab", "abcd"])
    fp.analyze(ids, first).save("first")
    splits = {"analyze": second, "transform": {"eval": third}}
    fitted = fp.run(ids, **splits, previous="first", output="out", stats=True).transform
    assert custom(read("post")["eval"][1]["id"])["out_of_vocabulary_rate"] == 0.5
    assert fitted.inverse("id", [0, 1, 2]) == ["a", None, "b"]


@pytest.mark.parametrize("materialize", [True, False])
@pytest.mark.parametrize(("is_grouped", "written"), [(False, [1, 2, 6]), (True, [3, 6])])
def test_raw_statistics_are_of_all_rows_whatever_is_dropped_or_grouped(
    materialize, is_grouped, written
):
    def preprocessing_fn(inputs):
        fp.filter(inputs["x"] > 0)
        ids = fp.compute_and_apply_vocabulary(inputs["k"])
        return {"y": fp.group_by(ids).sum(inputs["x"]) if is_grouped else inputs["x"] + 0 * ids}

    table = pa.table({"k": ["a", "c", "a", "b"], "x": [1, -5, 2, 6]})
    fp.run(preprocessing_fn, analyze=table, output="out", stats=True, materialize=materialize)
    (raw_rows, raw), (rows, outputs) = (read(side)["All Examples"] for side in ["pre", "post"])
    assert (raw_rows, raw["x"].num_stats.mean) == (4, 1)
    assert (rows, outputs["y"].num_stats.mean) == (len(written), np.mean(written))
