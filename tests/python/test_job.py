"""`fp.run`, and what a job does around the transform: splits, shards, passthrough and warnings."""

import datetime
import gzip
import os
import random
import re
import subprocess
import sys
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from records import decode_example, read_records

import fullpass as fp

pytestmark = pytest.mark.filterwarnings("error::fullpass.DataWarning")

TF_STYLE = """\
import tensorflow_transform as tft

def preprocessing_fn(inputs):
    return {"y": tft.scale_to_0_1(inputs["x"])}
"""


def scale(inputs):
    return {"y": fp.scale_to_0_1(inputs["x"])}


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.csv").write_text("id,x,price\n007,0,0.1\n008,4,\n")
    Path("b.csv").write_text("id,x,price\nz,8,0.3\n")
    Path("module.py").write_text(TF_STYLE)


def fullpass(*arguments):
    command = [sys.executable, "-m", "fullpass", *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=True)


def shards(split="train", output="out"):
    return sorted(Path(output, "transformed_examples", f"Split-{split}").iterdir())


def written(split="train", output="out"):
    return pa.concat_tables(map(pq.read_table, shards(split, output)))


def contents(output):
    return [(shard.name, shard.read_bytes()) for shard in shards(output=output)]


def test_analyzed_splits_are_fitted_together_and_others_only_transformed():
    others = {"eval": [{"x": 16}], "test": ["a.csv", Path("b.csv")]}
    report = fp.run(scale, analyze=["a.csv", "more=b.csv"], transform=others, output="out")
    assert report.rows == {"train": 2, "more": 1, "test": 3, "eval": 1}
    assert [written(name)["y"].to_pylist() for name in ["train", "more", "eval", "test"]] == [
        [0, 0.5],
        [1],
        [2],
        [0, 0.5, 1],
    ]
    assert (report.output, report.passes, report.warnings) == ("out", 1, [])
    assert report.transform.transform_row({"x": 2}) == {"y": 0.25}


def test_a_dict_of_lists_is_one_table():
    report = fp.run(scale, analyze={"id": ["a.csv", "b.csv"], "x": [2, 6]}, output="out")
    assert (report.rows, written()["y"].to_pylist()) == ({"train": 2}, [0, 1])


def test_the_function_and_the_command_do_the_same():
    flags = ["--analyze=day=b.csv", "--analyze=day=a.csv", "--format=tfrecord", "--output=out"]
    summary = fullpass("run", "--module-file=module.py", *flags).stderr
    first = shards("day")[0].read_bytes()
    keywords = {"analyze": {"day": ["b.csv", "a.csv"]}, "format": "tfrecord", "output": "out"}
    report = fp.run(module_file="module.py", **keywords, overwrite=True, threads=1)
    assert f"{report}\n" == summary == "wrote out (day: 3 rows)\n  fitted in 1 pass\n"
    assert shards("day")[0].read_bytes() == first


def test_every_flag_of_the_command_is_a_keyword():
    flags = set(re.findall(r"^ +--([a-z-]+)", fullpass("run", "--help").stdout, re.MULTILINE))
    own = {"module-file", "custom-config", "analyze", "transform", "output", "schema"}
    keywords = {flag.replace("-", "_"): False for flag in flags - own}
    assert len(keywords) > 5
    for number, keyword in enumerate(keywords):
        try:
            fp.run(scale, analyze="a.csv", output=f"out{number}", **{keyword: False})
        except fp.UsageError as error:
            assert str(error) == f"{keyword} takes a value, not True or False"


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"overwite": True}, "did you mean 'overwrite'"),
        ({"overwrite": "no"}, "must be True or False"),
        ({"format": "xml"}, "'xml'"),
        ({"memory_limit": "much"}, "not a size"),
        ({"module_file": "module.py"}, "either"),
        ({"analyze": []}, "no data"),
        ({"analyze": {"a/b": "a.csv"}}, "cannot name a split"),
        ({"passthrough": "prize"}, "did you mean 'price'"),
    ],
)
def test_a_bad_keyword_is_named_and_nothing_is_written(keywords, message):
    with pytest.raises(fp.UsageError, match=message):
        fp.run(scale, **{"analyze": "a.csv", "output": "out", **keywords})
    assert sorted(os.listdir()) == ["a.csv", "b.csv", "module.py"]


@pytest.mark.parametrize("keyword", [{"materialize": False}, {"no_materialize": True}])
def test_without_materializing_only_the_transform_is_written(keyword):
    assert fp.run(scale, analyze="a.csv", output="out", **keyword).rows == {}
    assert os.listdir("out") == ["transform_graph"]
    assert fp.load("out").transform_row({"x": 1}) == {"y": 0.25}


def test_columns_of_any_type_pass_through_with_their_nulls():
    columns = {
        "big": [2**62 + 1, None],
        "fine": [None, 0.1],
        "flag": [True, None],
        "text": ["", None],
        "raw": [b"\xff", None],
        "when": [datetime.datetime(2024, 2, 29, 1, 2, 3, 4, datetime.timezone.utc), None],
        "list": [None, [1, None]],
        "nested": [[["a"], []], []],
        "x": [1, 3],
    }
    pq.write_table(pa.table(columns), "t.parquet")
    report = fp.run(scale, analyze="t.parquet", output="out", passthrough=[*columns, "x"])
    assert written().to_pydict() == {"y": [0, 1], **columns}
    for fitted in [report.transform, fp.load("out")]:
        assert (list(fitted.inputs), list(fitted.outputs)) == (["x"], ["y"])
    fullpass("transform", "out", "--input=t.parquet", "--output=again", "--passthrough", *columns)
    assert contents("again") == contents("out")


@pytest.mark.parametrize("schema", [None, {"x": "int64"}])
def test_a_column_passes_through_unchanged_whatever_the_function_is_given(schema):
    flags = {"analyze": "a.csv", "passthrough": ["id", "price"], "schema": schema}
    fp.run("module.py", output="out", **flags)
    assert written().drop("y").to_pydict() == {"id": ["007", "008"], "price": [0.1, None]}


def test_a_column_that_passes_through_is_in_the_records_and_read_back():
    fp.run(scale, analyze="a.csv", output="out", passthrough="id", format="tfrecord")
    assert decode_example(next(iter(read_records(shards()[0])))) == {"id": ["007"], "y": [0]}
    assert fp.read(shards()).to_arrow()["id"].to_pylist() == ["007", "008"]


def test_a_late_value_widens_a_column_that_only_passes_through():
    lines = "".join(f"{n},{n},{'.' * 200}\n" for n in range(6000))
    Path("late.csv").write_text(f"id,x,padding\n{lines}last,1,\n")
    fp.run(scale, analyze="late.csv", output="out", passthrough="id")
    assert written()["id"].to_pylist()[-2:] == ["5999", "last"]


def test_a_name_cannot_be_both_an_output_and_passed_through():
    clash = "'x' is both an output and a --passthrough column"
    with pytest.raises(fp.UsageError, match=clash):
        fp.run(lambda inputs: {"x": inputs["x"] + 1}, analyze="a.csv", output="o", passthrough="x")
    fp.analyze(lambda inputs: {"x": inputs["x"] + 1}, "a.csv").save("graph")
    with pytest.raises(subprocess.CalledProcessError) as caught:
        fullpass("transform", "graph", "--input=a.csv", "--output=o", "--passthrough=x")
    assert clash in caught.value.stderr


def test_a_huge_file_is_cut_at_the_same_rows_on_any_threads():
    rows = 13_000
    Path("huge.csv").write_text("x,padding\n" + "".join(f"{n},{'.' * 999}\n" for n in range(rows)))
    for output, threads in [("out", 1), ("again", 4)]:
        flags = {"threads": threads, "shard_size": "6MB", "passthrough": "x"}
        fp.run(scale, analyze=["huge.csv", "a.csv"], output=output, **flags)
    assert [shard.stem[-14:] for shard in shards()] == [f"0000{n}-of-00003" for n in range(3)]
    assert all(pq.read_metadata(shard).num_rows > 0 for shard in shards())
    assert written()["x"].to_pylist() == [*range(rows), 0, 4]
    assert contents("out") == contents("again")


def test_shards_that_are_written_side_by_side_hold_every_row_in_order():
    rows = 40_000
    noise = random.Random(0)
    padding = [noise.randbytes(999) for _ in range(rows)]
    table = pa.table({"x": range(rows), "padding": padding})
    pq.write_table(table, "huge.parquet", row_group_size=9_000)
    for output, threads in [("out", 1), ("again", 8)]:
        flags = {"threads": threads, "shard_size": "2MB", "passthrough": "x", "stats": True}
        report = fp.run(scale, analyze="huge.parquet", output=output, **flags)
        assert report.rows == {"train": rows}
    counts = [pq.read_metadata(shard).num_rows for shard in shards()]
    # A piece is never cut, so the shards that fall within one are empty.
    assert len(counts) == 19 and [count for count in counts if count] == [9_000] * 3 + [13_000]
    assert written()["x"].to_pylist() == [*range(rows)]
    assert contents("out") == contents("again")


def write_small_files(count):
    Path("parts").mkdir()
    for n in range(count):
        text = "x,word\n" + ("" if n == 7 else f"{2 * n},1\n{2 * n + 1},2\n")
        Path(f"parts/{n:04}").write_bytes(gzip.compress(text.encode()) if n % 2 else text.encode())


def test_many_small_files_become_one_shard_of_few_row_groups():
    write_small_files(300)

    def function(inputs):
        return {"x": inputs["x"], "y": inputs["x"] - fp.mean(inputs["word"])}

    assert fp.run(function, analyze="parts", output="out", threads=4).rows == {"train": 598}
    fp.run(function, analyze="parts", output="again", threads=1, memory_limit="64KB")
    (shard,) = shards()
    assert pq.read_metadata(shard).num_row_groups == 5
    assert written()["x"].to_pylist() == [*range(14), *range(16, 600)]
    assert contents("out") == contents("again")


@pytest.mark.parametrize("line", ["1,one", "1,2,3"])
def test_an_error_among_small_files_names_its_own_file_and_record(line):
    write_small_files(100)
    Path("parts/0090").write_text(f"x,word\n0,1\n1,2\n{line}\n")
    flags = {"analyze": "parts", "output": "out", "schema": {"word": "string"}}
    with pytest.raises(fp.DataError, match="parts/0090, record 3"):
        fp.run(lambda inputs: {"y": fp.to_number(inputs["word"])}, **flags)


def test_empty_and_constant_columns_are_each_named_once():
    rows = [{"x": n, "one": 1, "same": "a", "rare": n or None, "unused": 0} for n in range(2)]
    schema = dict.fromkeys(["x", "one", "rare", "unused", "gone", "fitted"], "int64?")

    def function(inputs):
        plain = {name: inputs[name] for name in ["x", "one", "same", "rare", "gone"]}
        return {**plain, "fitted": fp.scale_to_z_score(inputs["fitted"])}

    others = {"eval": [{"one": 1, "same": "", "rare": 1, "gone": 1, "fitted": 1}]}
    flags = {"transform": others, "schema": schema | {"same": "string?"}}
    with pytest.warns(fp.DataWarning) as caught:
        report = fp.run(function, analyze=rows, output="out", **flags)
    assert [str(warning.message) for warning in caught] == report.warnings
    assert "'fitted' has no values" in report.warnings[0] and "4 warnings" in str(report)
    assert report.warnings[1:] == [
        "column 'gone' is missing in every analyzed row",
        "columns 'one', 'same' are constant over the analyzed rows",
        "column 'x' is missing in every row of split 'eval'",
    ]
