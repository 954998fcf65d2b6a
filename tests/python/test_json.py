"""JSON Lines, as people really save it."""

import datetime
import gzip
import json
import math

import pandas as pd
import pyarrow as pa
import pytest

import fullpass as fp

ROWS = [
    {"id": 2**62 + 1, "x": 1, "word": 'é "q"\n\\', "tags": ["a", "b"], "ok": True},
    {"id": 2, "x": 2.5, "word": "", "tags": [], "ok": None},
    {"id": 3, "x": None, "word": None, "tags": None, "ok": False},
]
LINES = [json.dumps(row) for row in ROWS]
CLEAN = "\n".join(LINES) + "\n"
SAVED = {
    "clean": CLEAN,
    "no last line end": CLEAN.strip(),
    "byte-order mark and CRLF": "\ufeff" + CLEAN.replace("}\n", "}\r\n"),
    "blank lines": "\n\n" + CLEAN.replace("}\n", "}\n \n"),
    "joined files": "".join(f"\ufeff{line}\n" for line in LINES),
    "no line ends": "".join(LINES),
    "indented": "\n".join(json.dumps(row, indent=2, ensure_ascii=False) for row in ROWS),
    "array": json.dumps(ROWS),
    "indented array": "\ufeff" + json.dumps(ROWS, indent=2),
    "nulls left out": "\n".join(
        json.dumps({key: row[key] for key in sorted(row) if row[key] is not None}) for row in ROWS
    ),
}


@pytest.fixture
def read(tmp_path):
    def read(content, name="data.jsonl", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return fp.read(tmp_path / name, **options).to_arrow().to_pylist()

    return read


@pytest.mark.parametrize("how", SAVED)
def test_every_layout_gives_the_same_rows(read, how):
    assert read(SAVED[how], "data") == ROWS


@pytest.mark.parametrize("codec", ["gzip", "zstd"])
def test_compressed_json_and_csv(read, codec):
    def compressed(*parts):
        return b"".join(pa.compress(part.encode(), codec, asbytes=True) for part in parts)

    assert read(compressed(CLEAN[:50], CLEAN[50:])) == ROWS
    assert read(compressed("a,b\n1,", "x\n"), "data.csv.z") == [{"a": 1, "b": "x"}]
    with pytest.raises(fp.DataError, match=f"{codec} stream is damaged or cut short"):
        read(compressed(CLEAN)[:-6])


def test_another_encoding_is_an_option(read):
    assert read('{"a": "é"}'.encode("utf-16"), encoding="utf-16") == [{"a": "é"}]
    with pytest.raises(fp.DataError, match=r"column 'a': line 1: .* not UTF-8"):
        read('{"a": "é"}'.encode("latin-1"))


def test_a_late_float_and_a_late_key_are_found(read):
    early = json.dumps({"x": 1, "user": None, "pad": "." * 1000}) + "\n"
    rows = read(gzip.compress((early * 5000 + '{"x": 0.5, "user": {"age": 3}}').encode(), 1))
    assert len(rows) == 5001
    assert rows[-1] == {"x": 0.5, "user.age": 3, "pad": None}


def test_objects_are_dotted_columns_that_line_up(read):
    text = '{"u": {"geo": {"n": 1}}, "items": [{"a": 1}, null, {"b": ["x"]}]}\n{"items": []}\n{}'
    assert read(text) == [
        {"u.geo.n": 1, "items.a": [1, None, None], "items.b": [[], [], ["x"]]},
        {"u.geo.n": None, "items.a": [], "items.b": []},
        {"u.geo.n": None, "items.a": None, "items.b": None},
    ]


def test_values_keep_their_meaning(read):
    first, second = read(
        '{"f": NaN, "q": "-Infinity", "big": 18446744073709551616, "zip": "02134", "mixed": 1.50,'
        ' "day": "2024-02-01", "raw": {"b64": "/w=="}}\n{"f": Infinity, "q": 1, "mixed": "n/a"}'
    )
    assert math.isnan(first.pop("f")) and second["f"] == math.inf
    assert first == {
        "q": -math.inf,
        "big": "18446744073709551616",
        "zip": "02134",
        "mixed": "1.50",
        "day": datetime.datetime(2024, 2, 1, tzinfo=datetime.timezone.utc),
        "raw": b"\xff",
    }


def test_a_schema_reads_numbers_in_quotes(read):
    schema = {"n": "int64?", "x": "float32?"}
    rows = read('{"n": "9007199254740993", "x": "0.5"}\n{"n": 2.0, "x": ""}', schema=schema)
    assert rows == [{"n": 2**53 + 1, "x": 0.5}, {"n": 2, "x": None}]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"n": 1.5}', "column 'n': line 3: expected int64, found 1.5"),
        ('{"n": 9007199254740993.0}', "column 'n': line 3: expected int64"),
        ('{"n": 9223372036854775808}', "column 'n': line 3: expected int64"),
        ('{"n": {"a": 1}}', "column 'n': line 3: expected int64, found an object"),
        ('{"n": 1, "n": 2}', "column 'n': line 3: the record has this key twice"),
        ("{}", "column 'n': line 3: a value is required"),
        ("{'n': 1}", "line 3: not JSON: expected a key in double quotes"),
        ('{"n": 1, "x": None}', "column 'x': line 3: not JSON: expected a value"),
        ('{"n": 1, "x": "cut', "column 'x': line 3: not JSON: expected a string that is closed"),
        ('{"n": 1', "line 3: the JSON is cut short"),
        ("[1]", "line 3: not JSON: expected a record"),
        ('{"x": ' + "[" * 10_000, "column 'x': line 3: values are nested over 32 deep"),
    ],
)
def test_an_error_names_the_file_line_and_key(read, line, message):
    with pytest.raises(fp.DataError) as raised:
        read('{"n": 1}\n\n' + line, schema={"n": "int64"})
    assert "data.jsonl, record 2" in str(raised.value) and message in str(raised.value)


def test_a_stray_word_among_numbers_is_pointed_out(tmp_path):
    (tmp_path / "data.jsonl").write_text('{"x": 1}\n{"x": "n/a"}\n')
    with pytest.raises(fp.DataError, match=r"column 'x': line 2: .*n/a"):
        fp.analyze(lambda inputs: {"x": fp.scale_to_0_1(inputs["x"])}, tmp_path)


def test_a_key_in_another_case_is_not_a_column_of_nulls(read):
    with pytest.raises(fp.SchemaError, match="no key is named 'fare', but one is 'Fare'"):
        read('{"Fare": 1}', schema={"fare": "float32?"})


def test_the_default_layout_of_pandas_is_refused(read):
    with pytest.raises(fp.DataError, match='orient="records"'):
        read(pd.DataFrame({"a": [1, 2]}).to_json())


def test_objects_keyed_by_data_fail_alone(read):
    text = "\n".join(json.dumps({"x": 1, "by_id": {f"k{n}": 1}}) for n in range(5000))
    assert read(text, columns=["x"]) == [{"x": 1}] * 5000
    with pytest.raises(fp.SchemaError, match="over 4096 different keys"):
        read(text, columns=["by_id"])
