"""The reader for training: its options, its order and what its batches hold."""

import datetime
import itertools
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import fullpass as fp

FORMATS = ["parquet", "tfrecord", "tfrecord-gzip", "csv", "jsonl", "arrow"]


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def numbered(files, rows, group=None):
    for file in range(files):
        table = pa.table({"id": range(file * rows, (file + 1) * rows)})
        pq.write_table(table, f"part-{file:02}.parquet", row_group_size=group)
    return fp.read("part-*")


def ids(batches):
    return [batch["id"].tolist() for batch in batches]


def order(batches):
    return [n for batch in ids(batches) for n in batch]


def plain(column):
    """The rows of any column of a batch, as lists."""
    if isinstance(column, fp.SparseArray):
        pairs = list(zip(column.indices.tolist(), column.values.tolist(), strict=True))
    elif isinstance(column, fp.RaggedArray):
        pairs = plain(column.values)
    else:
        return column.tolist()
    return [pairs[start:end] for start, end in itertools.pairwise(column.offsets)]


def test_batches_span_epochs_and_only_the_last_is_short():
    data = numbered(2, 5, group=2)
    expected = [[0, 1, 2, 3], [4, 5, 6, 7], [8, 9, 0, 1], [2, 3, 4, 5], [6, 7, 8, 9], [0, 1, 2, 3]]
    assert ids(data.batches(4, num_epochs=3, shuffle=False)) == [*expected, [4, 5, 6, 7], [8, 9]]
    assert ids(data.batches(4, num_epochs=1, shuffle=False, drop_final_batch=True)) == expected[:2]
    assert ids(data.batches(4, num_epochs=0)) == []


def test_by_default_it_shuffles_without_end():
    rows = order(itertools.islice(numbered(1, 30).batches(7), 30))
    epochs = [rows[start : start + 30] for start in range(0, 210, 30)]
    assert all(sorted(epoch) == list(range(30)) for epoch in epochs)
    assert len({tuple(epoch) for epoch in epochs}) == 7


def test_the_seed_and_the_epoch_decide_the_order_and_threads_do_not():
    data = numbered(5, 300, group=70)

    def batches(seed, **options):
        return data.batches(64, num_epochs=1, shuffle_buffer_size=90, shuffle_seed=seed, **options)

    looped = batches(1)
    first, second = order(looped), order(looped)
    assert first != second and sorted(first) == sorted(second) == list(range(1500))
    assert order(batches(2)) != first and order(batches(None)) != order(batches(None))
    looped.set_epoch(1)
    assert order(looped) == second
    for readers, parsers, prefetch in [(1, 1, 0), (7, 3, 1), (-1, -1, -1)]:
        tuning = {"reader_num_threads": readers, "parser_num_threads": parsers}
        assert order(batches(1, prefetch_buffer_size=prefetch, **tuning)) == first


def test_sloppy_ordering_gives_every_row_once():
    batches = numbered(9, 200, group=30).batches(
        50, num_epochs=2, shuffle=False, sloppy_ordering=True, reader_num_threads=4
    )
    rows = order(batches)
    assert sorted(rows[:1800]) == sorted(rows[1800:]) == list(range(1800))


@pytest.mark.parametrize(("files", "rows", "group"), [(40, 10, None), (1, 400, 10)])
def test_files_and_row_groups_are_shuffled_and_mixed(files, rows, group):
    data = numbered(files, rows, group)
    shuffled = order(data.batches(400, num_epochs=1, shuffle_buffer_size=1, shuffle_seed=0))
    assert sorted(shuffled) == list(range(400))
    assert max(shuffled[:100]) > 300 and min(shuffled[300:]) < 100
    assert len({n // 10 for n in shuffled[:4]}) == 4


def test_rows_move_only_within_the_buffer_and_uniformly():
    batches = numbered(1, 20).batches(10, num_epochs=500, shuffle_buffer_size=10, shuffle_seed=0)
    buffers = np.array(ids(batches))
    assert buffers[::2].max() == 9 and buffers[1::2].min() == 10
    times = np.array([np.bincount(place) for place in buffers.T % 10])
    assert ((times - 100) ** 2 / 100).sum() < 140  # chi-squared, 81 degrees of freedom


def test_every_type_keeps_its_rows_together_through_a_shuffle():
    types = {name: name for name in ["int8", "int16", "int32", "uint8", "uint16", "uint32"]}
    types |= {"id": "int64", "flag": "bool", "float": "float32?", "text": "string?"}
    types |= {"bytes": "bytes[2]", "grid": "float64[2, 1]", "list": "int64[*]?"}
    types |= {"nested": "string[*, *]", "pairs": "int64[*, 2]", "two": "int64[2, *]"}
    types |= {"time": "timestamp?"}
    rows = [
        {name: n if name[0] == "u" else -n for name in types if "int" in name}
        | {"id": n, "flag": n % 2 == 0, "float": n / 2, "text": f"é{n}" if n % 3 else None}
        | {"bytes": [bytes([255, n]), b""], "grid": [[n], [0.5]], "list": [n] * (n % 3)}
        | {"nested": [["a"] * n] * (n % 2), "pairs": [[n, 1]] * (n % 4), "two": [[], [n]]}
        | {"time": datetime.datetime(2024, 1, 1 + n) if n % 4 else None}
        for n in range(25)
    ]
    found = []
    for batch in fp.read(rows, schema=types).batches(6, num_epochs=1, shuffle_buffer_size=9):
        columns = zip(*map(plain, batch.values()), strict=True)
        found += [dict(zip(batch, row, strict=True)) for row in columns]
        assert all(batch[name].dtype == name for name in types if "int" in name)
        assert batch["float"].dtype == "float32" and batch["float"].flags.writeable
        assert batch["pairs"].values.shape[1:] == (2,)
    assert sorted(found, key=lambda row: row["id"]) == rows


def test_a_null_is_nan_or_an_error_that_names_its_record():
    table = pa.table({"x": [1.0, None] * 3, "list": [None, [1]] * 3, "n": [0, 1, 2, 3, 4, None]})
    pq.write_table(table, "nulls.parquet", row_group_size=2)
    data = fp.read("nulls.parquet")
    (batch,) = data.batches(6, num_epochs=1, shuffle=False, columns=["x", "list"])
    np.testing.assert_equal(batch["x"], [1, np.nan] * 3)
    assert plain(batch["list"]) == [[], [1]] * 3
    with pytest.raises(fp.DataError, match=r"nulls.parquet, record 6, column 'n'.*impute"):
        list(data.batches(6))


def test_record_batches_have_the_arrow_schema_and_keep_nulls():
    rows = [{"n": n or None, "words": ["a"] * n, "y": 0.5} for n in range(5)]
    data = fp.read(rows, columns=["words", "n"])
    batches = data.batches(2, num_epochs=1, shuffle=False, label_key="n")
    expected = pa.schema({"words": pa.large_list(pa.string()), "n": pa.int64()})
    assert data.arrow_schema == batches.arrow_schema == expected
    found = list(batches.record_batches())
    assert [len(batch) for batch in found] == [2, 2, 1] and batches.num_rows == 5
    assert pa.Table.from_batches(found, expected) == data.to_arrow()


def test_the_label_comes_apart_and_an_unknown_one_lists_the_features():
    data = fp.read([{"a": 1, "b": 2, "label": 3}])
    ((features, label),) = data.batches(1, num_epochs=1, label_key="label")
    assert (list(features), label.tolist()) == (["a", "b"], [3])
    with pytest.raises(fp.UsageError, match="'lable' is none of the features: a, b, label"):
        data.batches(1, label_key="lable")


def features_fn(inputs):
    words = fp.compute_and_apply_vocabulary(fp.split(inputs["note"]), num_oov_buckets=1)
    return {
        "late": inputs["delay"] > 15,
        "fare": fp.scale_to_0_1(inputs["fare"]),
        "note": inputs["note"],
        "words": words,
        "first": fp.pad_or_truncate(words, 2),
        "letters": fp.unicode_decode(fp.split(inputs["note"])),
        "sparse": fp.sparse(fp.cast(words, "float32"), [fp.positions(words)], [4]),
    }


TRIPS = [
    {"key": 7, "delay": 20, "fare": 1.0, "note": "to the sea"},
    {"key": 8, "delay": 0, "fare": 3.0, "note": "sea"},
    {"key": 9, "delay": 16, "fare": 2.0, "note": "the sea"},
]


@pytest.mark.parametrize("format", FORMATS)
def test_a_written_split_reads_as_the_transform_on_the_fly(format):
    report = fp.run(features_fn, analyze=TRIPS, output="out", format=format, passthrough=["key"])
    options = {"batch_size": 3, "num_epochs": 1, "shuffle": False}
    (direct,) = fp.read(TRIPS).batches(**options, transform=report.transform)
    (written,) = fp.read("out/transformed_examples/Split-train/*").batches(**options)
    assert written.pop("key").tolist() == [7, 8, 9]
    assert list(written) == list(direct)
    assert {name: plain(written[name]) for name in direct} == {
        name: plain(column) for name, column in direct.items()
    }
    assert written["late"].dtype == bool and written["first"].shape == (3, 2)
    assert plain(written["sparse"]) == [
        [([0], 2), ([1], 1), ([2], 0)],
        [([0], 0)],
        [([0], 1), ([1], 0)],
    ]
    assert written["sparse"].sizes == (4,)


def test_a_passthrough_feature_is_read_however_late_it_first_has_a_value():
    def padded(inputs):
        return {"text": inputs["text"]}

    rows = [{"text": "x" * 100_000, "note": None, "never": None}] * 60
    rows.append({"text": "", "note": "late", "never": None})
    fp.run(padded, analyze=rows, output="out", format="tfrecord", passthrough=["note", "never"])
    (batch,) = fp.read("out/transformed_examples").batches(99, num_epochs=1, shuffle=False)
    assert list(batch) == ["text", "note", "never"]
    assert batch["note"].tolist() == [None] * 60 + ["late"]

    Path("out/passthrough.json").write_text("[")
    with pytest.raises(fp.SchemaError, match=r"passthrough\.json: not a list of columns"):
        fp.read("out/transformed_examples").batches(99)


def test_jobs_that_passed_other_columns_through_are_read_together():
    fp.run(features_fn, analyze=TRIPS, output="a", format="tfrecord", passthrough="key")
    fp.run(features_fn, analyze=TRIPS, output="b", format="tfrecord")
    table = fp.read("?/transformed_examples/Split-train/*").to_arrow()
    assert table["late"].type == pa.bool_()
    assert table["key"].to_pylist() == [7, 8, 9, None, None, None]


def test_a_written_split_can_still_be_read_as_raw_records():
    fp.run(features_fn, analyze=TRIPS, output="out", format="tfrecord")
    data = fp.read("out/transformed_examples", raw_records="record")
    (batch,) = data.batches(3, num_epochs=1, shuffle=False)
    assert [b"to the sea" in record for record in batch["record"]] == [True, False, False]


def test_a_projection_computes_and_reads_nothing_else():
    fitted = fp.analyze(features_fn, TRIPS)
    Path("fares.csv").write_text("fare,delay\n2,not a number\n")
    (batch,) = fitted.transform("fares.csv").batches(1, num_epochs=1, columns=["fare"])
    assert {name: column.tolist() for name, column in batch.items()} == {"fare": [0.5]}
    with pytest.raises(fp.UsageError, match="no output named 'fares'; did you mean 'fare'"):
        fitted.transform("fares.csv").batches(1, columns=["fares"])


def test_what_needs_a_whole_dataset_is_refused():
    def shares(inputs):
        return {"key": inputs["key"], "share": 1 / fp.per_dataset(fp.sum(inputs["fare"]))}

    def above_average(inputs):
        fp.filter(inputs["fare"] > fp.per_dataset(fp.mean(inputs["fare"])))
        return {"key": inputs["key"]}

    data, fitted = fp.read(TRIPS), fp.analyze(shares, TRIPS)
    with pytest.raises(fp.UsageError, match=r"'share' needs a whole dataset.*batches\(\)"):
        data.batches(1, transform=fitted)
    assert list(next(iter(data.batches(1, transform=fitted, columns=["key"])))) == ["key"]
    with pytest.raises(fp.UsageError, match="a filter needs a whole dataset"):
        data.batches(1, transform=fp.analyze(above_average, TRIPS))


def test_partition_columns_follow_their_row_groups():
    for day in (1, 2):
        os.makedirs(f"t/day={day}")
        pq.write_table(pa.table({"id": [day] * 6}), f"t/day={day}/a.parquet", row_group_size=2)
    (batch,) = fp.read("t").batches(12, num_epochs=1)
    assert batch["day"].tolist() == batch["id"].tolist()


def test_a_dict_of_arrays_comes_back_as_one():
    def function(inputs):
        return {"sum": fp.reduce_sum(inputs["x"]), "words": fp.split(inputs["note"])}

    arrays = {"x": np.array([[1, 2], [3, 4]], "int32"), "note": np.array(["a b", "c"])}
    found = fp.analyze(function, arrays).transform(arrays)
    assert list(found) == ["sum", "words"]
    assert found["sum"].tolist() == [3, 7] and plain(found["words"]) == [["a", "b"], ["c"]]
    counted = fp.analyze(lambda inputs: {"n": fp.lengths(inputs["words"])}, found).transform(found)
    assert counted["n"].tolist() == [2, 1]


def test_cardinality_sizes_an_embedding_and_warns_of_negative_ids(recwarn):
    def function(inputs):
        return {
            "safe": fp.compute_and_apply_vocabulary(inputs["note"], num_oov_buckets=2),
            "unsafe": fp.compute_and_apply_vocabulary(inputs["note"]),
            "hashed": fp.hash_strings(inputs["note"], 11),
            "bucket": fp.bucketize(inputs["fare"], 2),
            "fare": inputs["fare"],
        }

    fitted = fp.analyze(function, TRIPS)
    assert [fitted.cardinality(name) for name in ("safe", "hashed", "bucket")] == [5, 11, 2]
    assert not recwarn
    with pytest.warns(fp.DataWarning, match="'unsafe' can be -1"):
        assert fitted.cardinality("unsafe") == 3
    with pytest.raises(fp.UsageError, match="'fare' has no known range of ids"):
        fitted.cardinality("fare")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"batch_size": 0}, "batch_size must be at least 1, not 0"),
        ({"batch_size": 1.5}, "batch_size must be an integer, not 1.5"),
        ({"num_epochs": -1}, "num_epochs must be at least 0"),
        ({"shuffle": "no"}, "shuffle must be True or False"),
        ({"shuffle_buffer_size": 0}, "shuffle_buffer_size must be at least 1"),
        ({"parser_num_threads": 0}, "parser_num_threads must be at least 1"),
        ({"rank": 2, "world_size": 2}, "rank must be below world_size, 2, not 2"),
        ({"world_size": 2}, "give a shuffle_seed"),
        ({"columns": "id"}, "columns must be a list"),
        ({"transform": features_fn}, "transform must be a FittedTransform"),
    ],
)
def test_a_bad_option_is_refused_at_once(options, message):
    with pytest.raises(fp.UsageError, match=message):
        fp.read([{"id": 1}]).batches(**{"batch_size": 1} | options)


def test_extreme_sizes_and_no_rows():
    data = numbered(1, 3)
    huge = {"shuffle_buffer_size": 2**62, "prefetch_buffer_size": 2**62, "shuffle_seed": -1}
    assert sorted(order(data.batches(2**62, num_epochs=1, **huge))) == [0, 1, 2]
    Path("empty.csv").write_text("id\n")
    empty = fp.read("empty.csv", schema={"id": "int64"})
    assert ids(empty.batches(2, num_epochs=2**62)) == []
    with pytest.raises(fp.DataError, match="no rows to repeat"):
        list(empty.batches(2))


def test_a_bad_record_deep_in_a_file_is_named():
    Path("long.csv").write_text("id,pad\n" + f"1,{'x' * 1000}\n" * 9000 + "oops,\n")
    data = fp.read("long.csv", schema={"id": "int64"})
    for place in ({}, {"rank": 9, "world_size": 10}):
        with pytest.raises(fp.DataError, match=r"long\.csv, record 9001, column 'id'"):
            list(data.batches(100, num_epochs=1, shuffle=False, **place))


def test_reading_stays_a_little_ahead_and_stops_with_its_loop():
    numbered(1, 2000, group=10)
    script = """
import os, sys, time
import fullpass as fp

seen = []
def note(n):
    seen.extend(n)
    return n

fitted = fp.analyze(lambda inputs: {"id": fp.apply_python(note, inputs["id"], dtype="int64")},
                    [{"id": 0}])
threads = lambda: len(os.listdir("/proc/self/task")) if sys.platform == "linux" else 0
import numpy
before = threads()
batches = iter(fp.read("part-*").batches(
    10, shuffle_buffer_size=40, prefetch_buffer_size=2, reader_num_threads=2, transform=fitted))
assert next(batches)["id"].shape == (10,)
time.sleep(0.3)
assert 40 <= len(seen) <= 200, len(seen)
del batches
while threads() > before:
    time.sleep(0.01)
assert "pyarrow" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True, timeout=120)
