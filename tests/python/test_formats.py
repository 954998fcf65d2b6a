"""Arrow IPC in, every format out, raw records, and TFX's folder of examples."""

import csv
import datetime
import json
import subprocess
import sys
from pathlib import Path

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from records import encode_example, write_records

import fullpass as fp

NOON = datetime.datetime(2024, 2, 1, 12, 0, 0, 5, tzinfo=datetime.timezone.utc)
SCALARS = {"n": "int64?", "f": "float32?", "d": "float64?", "b": "bool?", "t": "timestamp?"}
LISTS = {"pair": "float64[2]?", "ids": "int64[*]?", "words": "string[*]?", "one": "int64[1]?"}
TYPES = {**SCALARS, **LISTS, 'a "b", c': "string?", "raw": "bytes?"}
TEXTS = ["", "NA", "007", " a;b\t", 'say "x",\r\ny', "-5", "@me", "é", "[1]", "'x"]
ROWS = [
    {"n": 2**63 - 1, "f": 0.1, "d": 1e-300, "b": True, "t": NOON, "raw": b"\xff\n", "one": [1]},
    {"f": float("-inf"), "d": 3.0, "b": False, "pair": [0.5, None], "ids": [], "words": []},
    {},
    *({'a "b", c': text, "ids": [1, None], "words": [text, None]} for text in TEXTS),
]


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def rows_of(source, **options):
    return fp.read(source, **options).to_arrow().to_pylist()


def written(rows, types, format):
    fp.read(rows, schema=types).write(format, format=format)
    (shard,) = Path(format).glob(f"transformed_examples/Split-train/*.{format}")
    return shard


@pytest.mark.parametrize("format", ["csv", "jsonl", "arrow"])
def test_output_reads_back_to_the_same_values(format):
    assert rows_of(written(ROWS, TYPES, format), schema=TYPES) == rows_of(ROWS, schema=TYPES)


@pytest.mark.parametrize("format", ["csv", "jsonl", "arrow"])
def test_a_single_column_keeps_its_nulls_and_empty_strings(format):
    rows = [{"s": None}, {"s": ""}, {"s": "a"}, {"s": None}]
    assert rows_of(written(rows, {"s": "string?"}, format)) == rows


def test_a_csv_keeps_a_row_of_nulls_among_full_ones():
    rows = [dict.fromkeys("abc", text) for text in ["x", None, "NA", "y", None]]
    assert rows_of(written(rows, dict.fromkeys("abc", "string?"), "csv")) == rows


def test_other_programs_read_the_output():
    expected = rows_of(ROWS, schema=TYPES)
    assert pa.ipc.open_file(written(ROWS, TYPES, "arrow")).read_all().to_pylist() == expected
    lines = written(ROWS, TYPES, "jsonl").read_text(encoding="utf-8").splitlines()
    assert [json.loads(line) for line in lines[1:]] == expected[1:]
    with written(ROWS, TYPES, "csv").open(newline="", encoding="utf-8", errors="replace") as file:
        records = list(csv.DictReader(file))[3:]
    assert [record['a "b", c'] for record in records] == TEXTS
    assert [json.loads(record["words"]) for record in records] == [[text, None] for text in TEXTS]


def test_a_formula_in_a_csv_stays_text_and_reads_back():
    rows = [{"=A1": text} for text in ["=1+1", "@SUM(A1)", "-2+3", "'=1+1", " =cmd|x!A0"]]
    with pytest.warns(fp.DataWarning, match="a spreadsheet would run"):
        shard = written(rows, {"=A1": "string"}, "csv")
    assert all(line.startswith("\"'") for line in shard.read_text().splitlines())
    assert rows_of(shard) == rows


def write_ipc(table, kind, compression=None, rows=None):
    options = pa.ipc.IpcWriteOptions(compression=compression)
    with getattr(pa.ipc, f"new_{kind}")("data", table.schema, options=options) as writer:
        writer.write_table(table, rows)
    return Path("data")


@pytest.mark.parametrize("kind", ["file", "stream"])
@pytest.mark.parametrize("compression", [None, "lz4", "zstd"])
def test_arrow_files_and_streams(kind, compression):
    words = pa.array(["a", None, "b"]).dictionary_encode()
    table = pa.table({"s": [{"x": 1}, None, {"x": 3}], "skipped": [0] * 3, "w": words})
    expected = [{"s.x": 1, "w": "a"}, {"s.x": None, "w": None}, {"s.x": 3, "w": "b"}]
    assert rows_of(write_ipc(table, kind, compression, 2), columns=["w", "s.x"]) == expected


def test_arrow_from_polars():
    frame = pl.DataFrame({"s": ["a" * 20, None], "c": pl.Series(["u", "v"], dtype=pl.Categorical)})
    frame.write_ipc("file", compression="zstd")
    frame.write_ipc_stream("stream")
    assert rows_of(["file", "stream"]) == frame.to_dicts() * 2


@pytest.mark.parametrize("rows", [1000, None])
def test_small_arrow_batches_are_joined_and_a_large_one_is_cut(rows):
    table = pa.table({"n": range(400_000)})
    found = fp.read(write_ipc(table, "stream", rows=rows)).to_arrow()
    assert found["n"].equals(table["n"]) and 5 < found["n"].num_chunks < 10


@pytest.mark.parametrize("kind", ["file", "stream"])
def test_a_damaged_arrow_file_is_an_error_that_names_it(kind):
    path = write_ipc(pa.table({"s": ["a", None], "l": [[1], []]}), kind, "zstd")
    whole = path.read_bytes()
    path.write_bytes(whole[:-20])
    with pytest.raises(fp.DataError, match="data: cannot read this Arrow file"):
        rows_of(path)
    for at in range(8, len(whole), 7):
        path.write_bytes(whole[:at] + bytes([whole[at] ^ 0x40]) + whole[at + 1 :])
        try:
            rows_of(path)
        except fp.Error as error:
            assert "internal" not in str(error)


EXAMPLES = [{"n": [1], "x": [0.5, 1.5], "w": ["a"], "steps": [[1], [2, 3]]}, {"n": [2]}]
FEATURES = {"n": "int64", "x": "float32[2]?", "w": "string[*]", "steps": "int64[*, *]?"}


def test_parse_example_gives_what_reading_the_file_does():
    write_records(Path("data.gz"), map(encode_example, EXAMPLES))
    raw = fp.read("data.gz", raw_records="record")
    fp.analyze(lambda inputs: fp.parse_example(inputs["record"], FEATURES), raw).save("graph")
    fitted, expected = fp.load("graph"), rows_of("data.gz", schema=FEATURES)
    assert fitted.transform(raw).to_arrow().to_pylist() == expected
    assert fitted.transform([{"record": encode_example(e)} for e in EXAMPLES]) == expected
    for record, message in [(b"hello", "not a tf.Example"), (None, "feature 'n': .* requires")]:
        with pytest.raises(fp.DataError, match=f"record 2.*{message}"):
            fitted.transform([{"record": encode_example(EXAMPLES[0])}, {"record": record}])


def test_a_python_decoder_is_called_once_for_each_line():
    Path("log.txt").write_text('\ufeff{"n": 1, "u": [{"a": "x"}]}\r\n\n{"n": 3}')
    calls = []

    def decode(record):
        calls.append(record)
        return json.loads(record)

    def function(inputs):
        return fp.decode_records(inputs["line"], {"n": "int64", "u.a": "string[*]"}, decode)

    raw = fp.read("log.txt", raw_records="line")
    fitted = fp.analyze(function, raw)
    assert fitted.transform(raw).to_polars().to_dicts() == [
        {"n": 1, "u.a": ["x"]},
        {"n": 3, "u.a": []},
    ]
    assert len(calls) == 2
    with pytest.raises(fp.DataError, match=r"record 2.*JSONDecodeError"):
        fitted.transform(pa.table({"line": [b'{"n": 1}', b"oops"]}))


def test_a_csv_has_raw_records_after_its_header_and_parquet_has_none():
    Path("data.csv").write_text("a,b\n1,2\n")
    assert rows_of("data.csv", raw_records="r") == [{"r": b"1,2"}]
    pq.write_table(pa.table({"a": [1]}), "data.parquet")
    with pytest.raises(fp.UsageError, match="has no raw records"):
        rows_of("data.parquet", raw_records="r")


def command(*arguments, status=0):
    done = subprocess.run([sys.executable, "-m", "fullpass", *arguments], capture_output=True)
    assert done.returncode == status, done.stderr
    return (done.stdout + done.stderr).decode()


@pytest.fixture
def examples():
    for split, value in [("train", 1), ("eval", 9)]:
        Path(f"examples/Split-{split}").mkdir(parents=True)
        write_records(Path(f"examples/Split-{split}/data.gz"), [encode_example({"x": [value]})])
    Path("module.py").write_text(
        "import fullpass as fp\n"
        "def preprocessing_fn(inputs):\n"
        "    return {'x': inputs['x'] - fp.max(inputs['x'])}\n"
    )


@pytest.mark.parametrize(
    ("inputs", "top", "said"),
    [
        ("--analyze examples/", 1, ""),
        ("--analyze examples/*/* --transform examples", 1, ""),
        ("--analyze examples/Split-train --transform examples/Split-eval", 1, ""),
        ("--analyze train=examples/Split-train eval=examples/Split-eval", 9, ""),
        ("--analyze examples/Split-eval examples/Split-train", 9, "analyzed together"),
    ],
)
def test_a_tfx_folder_is_fitted_on_train_and_keeps_its_splits(examples, inputs, top, said):
    assert said in command("run", "--module-file=module.py", "--output=out", *inputs.split())
    assert rows_of("out/transformed_examples/Split-train") == [{"x": 1 - top}]
    assert rows_of("out/transformed_examples/Split-eval") == [{"x": 9 - top}]


def test_python_fits_a_tfx_folder_on_train_too(examples):
    with pytest.warns(fp.DataWarning, match="only Split-train"):
        fitted = fp.analyze("module.py", "examples")
    assert fitted.transform_row({"x": 1}) == {"x": 0}
    assert len(rows_of("examples")) == 2
    Path("examples/Split-train").rename("examples/Split-test")
    with pytest.raises(fp.UsageError, match="none is Split-train"):
        fp.analyze("module.py", "examples")


def test_one_name_cannot_cover_several_splits(examples):
    run = ["run", "--module-file=module.py", "--output=out"]
    assert "several splits" in command(*run, "--analyze=all=examples", status=1)


def test_only_text_files_have_their_flags_and_dates_as_text_in_tensorflow():
    Path("a.csv").write_text("both,word,day\ntrue,false,2024-01-01\n")
    pq.write_table(pa.table({"both": [False], "own": [True]}), "b.parquet")
    features = " ".join(command("schema", "a.csv", "b.parquet").split())
    for name, kind in [("both", "INT"), ("own", "INT"), ("word", "BYTES"), ("day", "BYTES")]:
        assert f'name: "{name}" type: {kind}' in features
