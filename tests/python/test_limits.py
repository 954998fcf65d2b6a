"""Input past a limit is refused within a cap on memory, and honest input is not refused."""

import gzip
import io
import json
import os
import struct
import subprocess
import sys
from pathlib import Path

import forged_parquet as forge
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from forged_parquet import data_page, deltas, dictionary_page, forged, run_of, sized
from records import _masked_crc, write_records
from test_server import serving

import fullpass as fp

pytestmark = pytest.mark.filterwarnings("ignore::fullpass.DataWarning")

MIB = 1 << 20
CAPPED = """
import re, resource, sys
resource.setrlimit(resource.RLIMIT_AS, (4 << 30, 4 << 30))
import fullpass as fp
try:
    {}
except fp.Error as error:
    print(error)
print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
"""


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def refusal(statement):
    """The error of `statement`, in a process that must stay under 400 MiB."""
    if sys.platform != "linux":
        pytest.skip("only Linux enforces the cap")
    environment = {**os.environ, "OPENBLAS_NUM_THREADS": "1"}
    command = [sys.executable, "-Wignore", "-c", CAPPED.format(statement)]
    done = subprocess.run(command, capture_output=True, text=True, env=environment, timeout=200)
    assert (done.returncode, done.stderr) == (0, "")
    *message, peak = done.stdout.splitlines()
    assert int(peak) << 10 < 400 * MIB
    return "\n".join(message)


def refusal_of(name, content, schema=None):
    Path(name).write_bytes(content)
    data = f"fp.read({name!r}, schema={schema!r})"
    message = refusal(f"fp.run(dict, analyze={data}, output='out', threads=2)")
    assert name in message
    return message


def zstd(content):
    return pa.compress(content, "zstd", asbytes=True)


def endless(compress, start, filler):
    """16 GiB, as members that each hold 4 MiB."""
    return compress(start) + compress(filler * (4 * MIB // len(filler))) * 4096


@pytest.mark.parametrize(
    ("name", "start", "filler", "problem"),
    [
        ("header.csv.zst", b"x", b"x", "longer than 1 MiB"),
        ("columns.csv.zst", b"x", b",x", "longer than 1 MiB"),
        ("line.csv.gz", b"x\n1\n", b"1", "limit of 64 MiB"),
        pytest.param(
            "quote.csv.zst", b'x\n"', b"a" * 1023 + b"\n", "limit of 64 MiB", marks=pytest.mark.slow
        ),
        pytest.param("line.jsonl.zst", b'{"x": "', b"a", "limit of 64 MiB", marks=pytest.mark.slow),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_record_without_end_is_refused(name, start, filler, problem):
    compress = gzip.compress if name.endswith(".gz") else zstd
    assert problem in refusal_of(name, endless(compress, start, filler))


def test_a_tfrecord_that_inflates_to_one_huge_record_is_refused():
    length = struct.pack("<Q", 8 << 30)
    content = endless(gzip.compress, length + _masked_crc(length), b"\0")
    assert f"limit of {1 << 30} bytes" in refusal_of("a.tfrecord.gz", content)


def test_json_nested_too_deeply_is_refused():
    assert "32" in refusal_of("a.jsonl", b'{"x": ' + b"[" * MIB)


def test_json_with_too_many_keys_is_refused():
    record = json.dumps({f"{key:x}": 0 for key in range(100_001)}, separators=",:")
    assert "over 100000 different keys" in refusal_of("a.jsonl", record.encode())


def test_a_zstd_window_past_the_limit_is_refused():
    frame = b"\x28\xb5\x2f\xfd\0" + bytes([(31 - 10) << 3]) + b"\x21\0\0x\n1\n"
    assert "window is past the limit of 128 MiB" in refusal_of("a.csv.zst", frame)


def zeros(codec, mebibytes):
    sink = pa.BufferOutputStream()
    with pa.CompressedOutputStream(sink, codec) as stream:
        for _ in range(mebibytes):
            stream.write(bytes(MIB))
    return sink.getvalue().to_pybytes()


MOST = 2**31 - 1
TEXT = {"kind": forge.BYTE_ARRAY}
LONG_ENTRY = dictionary_page(sized(b"x" * MIB), 1)
ONE_LONG_LIST = sized(run_of(0, 1) + run_of(1, MOST - 1)) + sized(run_of(1, MOST))
INFLATES, LIES = "past the limit of 1 GiB", "does not hold what its header says"
PARQUET = {
    "a declared size": (
        lambda: forged(data_page(b"\0", 1, size=MOST), codec=forge.SNAPPY),
        INFLATES,
    ),
    "more gzip than is declared": (
        lambda: forged(data_page(endless(gzip.compress, b"", b"\0"), 1, size=8), codec=forge.GZIP),
        LIES,
    ),
    "more Brotli than is declared": (
        lambda: forged(data_page(zeros("brotli", 400), 1, size=8), codec=forge.BROTLI),
        LIES,
    ),
    "more LZ4 than is declared": (
        lambda: forged(data_page(zeros("lz4", 400), 1, size=8), codec=forge.LZ4),
        LIES,
    ),
    "more zstd than is declared": (
        lambda: forged(data_page(endless(zstd, b"", b"\0"), 1, size=8), codec=forge.ZSTD),
        "may be damaged",
    ),
    "a dictionary's count": (lambda: forged(dictionary_page(bytes(8), MOST)), LIES),
    "one long list": (
        lambda: forged(
            dictionary_page(bytes(8), 1)
            + data_page(ONE_LONG_LIST + b"\1" + run_of(0, MOST), MOST, forge.CODES),
            repetition=forge.REPEATED,
        ),
        INFLATES,
    ),
    "one long string in every row": (
        lambda: forged(
            LONG_ENTRY + data_page(b"\1" + run_of(0, 50_000), 50_000, forge.CODES), 50_000, **TEXT
        ),
        INFLATES,
    ),
    "shared prefixes": (
        lambda: forged(
            data_page(
                deltas(200_000, 0, 1) + deltas(200_000, 1) + bytes(200_000),
                200_000,
                forge.DELTA_PREFIXES,
            ),
            200_000,
            **TEXT,
        ),
        INFLATES,
    ),
    "a count of lengths": (
        lambda: forged(data_page(deltas(2**40, 0), 1, forge.DELTA_LENGTHS), **TEXT),
        LIES,
    ),
    "a null of fixed length": (
        lambda: forged(
            data_page(sized(run_of(0, 1)), 1),
            kind=forge.FIXED,
            length=MOST,
            repetition=forge.OPTIONAL,
        ),
        INFLATES,
    ),
    "nested groups": (lambda: forged(data_page(bytes(8), 1), groups=100_000), "limit of 64 groups"),
}


@pytest.mark.parametrize("case", PARQUET)
def test_a_small_parquet_file_cannot_ask_for_gigabytes(case):
    make, problem = PARQUET[case]
    assert problem in refusal_of("a.parquet", make())


def hadoop_blocks(content):
    blocks = [pa.compress(half, "lz4_raw", asbytes=True) for half in (content[:8], content[8:])]
    return b"".join(struct.pack(">2I", 8, len(block)) + block for block in blocks)


@pytest.mark.parametrize("framing", ["lz4", "lz4_raw", hadoop_blocks])
def test_each_framing_of_the_deprecated_lz4_is_read(framing):
    plain = struct.pack("<2q", 7, 8)
    page = framing(plain) if callable(framing) else pa.compress(plain, framing, asbytes=True)
    Path("a.parquet").write_bytes(forged(data_page(page, 2, size=16), 2, codec=forge.LZ4))
    assert fp.read("a.parquet").to_arrow()["x"].to_pylist() == [7, 8]
    Path("a.parquet").write_bytes(forged(data_page(page, 2, size=24), 2, codec=forge.LZ4))
    with pytest.raises(fp.DataError, match=LIES):
        fp.read("a.parquet").to_arrow()


def test_a_parquet_schema_may_be_nested_up_to_the_limit():
    Path("a.parquet").write_bytes(forged(data_page(struct.pack("<q", 7), 1), groups=64))
    assert fp.read("a.parquet").to_arrow().to_pylist() == [{"g." * 64 + "x": 7}]


@pytest.mark.parametrize("version", ["1.0", "2.0"])
@pytest.mark.parametrize("encoding", [None, "DELTA_BYTE_ARRAY", "DELTA_LENGTH_BYTE_ARRAY"])
def test_one_long_string_among_many_short_ones_is_read(version, encoding):
    words = [None if n % 7 == 0 else f"word {n % 300}" for n in range(20_000)]
    words[5] = "x" * (MIB // 2)
    table = pa.table({"s": words, "l": [[word] for word in words]})
    encodings = encoding and {"s": encoding, "l.list.element": encoding}
    options = {"use_dictionary": not encoding, "column_encoding": encodings, "compression": "gzip"}
    pq.write_table(table, "a.parquet", data_page_version=version, **options)
    assert fp.read("a.parquet").to_arrow().to_pydict() == table.to_pydict()


def test_gigabytes_of_repeated_text_are_read_in_pieces_if_the_footer_declares_them():
    column = pa.DictionaryArray.from_arrays(np.zeros(20_000, "int32"), ["x" * 100_000])
    pq.write_table(pa.table({"s": column}), "a.parquet")
    fitted = fp.analyze(lambda x: {"n": fp.sum(fp.string_length(x["s"]), name="n")}, "a.parquet")
    assert fitted.values["n"] == 20_000 * 100_000


def test_they_are_also_read_in_pieces_if_it_does_not():
    """DuckDB's does not."""
    entries = dictionary_page(sized(b"x" * 20_000) + sized(b"y" * 30_000), 2)
    codes = data_page(b"\1" + run_of(0, 30_000) + run_of(1, 30_000), 60_000, forge.CODES)
    Path("a.parquet").write_bytes(forged(entries + codes, 60_000, encoding=forge.CODES, **TEXT))
    fitted = fp.analyze(lambda x: {"n": fp.sum(fp.string_length(x["x"]), name="n")}, "a.parquet")
    assert fitted.values["n"] == 60_000 * 25_000


def first_batch(name):
    return pa.RecordBatchReader.from_stream(fp.read(name)).read_next_batch()


def test_a_page_of_sparse_lists_is_charged_only_for_the_rows_that_are_read_at_once():
    """DuckDB gives all of a row group one page."""
    rows, width = 300_000, 500
    starts = (run_of(0, 1) + run_of(1, width - 1)) * rows
    codes = b"\1" + run_of(0, rows * width)
    page = data_page(
        sized(starts) + sized(run_of(1, rows * width)) + codes, rows * width, forge.CODES
    )
    pages = dictionary_page(bytes(8), 1) + page
    Path("a.parquet").write_bytes(
        forged(pages, rows, repetition=forge.REPEATED, values=rows * width)
    )
    assert first_batch("a.parquet")["x"][0].as_py() == [0] * width


@pytest.mark.slow
def test_a_wide_table_of_zeros_may_hold_a_page_of_each_column():
    table = pa.table(dict.fromkeys(map(str, range(1100)), pa.array(np.zeros(1 << 17))))
    options = {"use_dictionary": False, "write_statistics": False, "max_rows_per_page": 1 << 17}
    pq.write_table(table, "a.parquet", compression="zstd", **options)
    assert first_batch("a.parquet").slice(0, 1).to_pylist() == table.slice(0, 1).to_pylist()


def arrow_stream(column, compression=None):
    sink, table = io.BytesIO(), pa.table({"x": column})
    options = pa.ipc.IpcWriteOptions(compression=compression, allow_64bit=True)
    with pa.ipc.new_stream(sink, table.schema, options=options) as writer:
        writer.write_table(table)
    return sink.getvalue()


def declaring_terabytes(column):
    honest = arrow_stream(column, "zstd")
    return honest.replace(struct.pack("<q", 8000) + b"\x28", struct.pack("<q", 2**42) + b"\x28")


def shared_items():
    starts, sizes = np.zeros(50_000, "int32"), np.full(50_000, 50_000, "int32")
    return pa.ListViewArray.from_arrays(starts, sizes, np.arange(50_000))


def shared_text():
    one = pa.array(["x" * MIB], pa.string_view())
    views = pa.py_buffer(one.buffers()[1].to_pybytes() * 50_000)
    return pa.Array.from_buffers(one.type, 50_000, [None, views, one.buffers()[2]])


ZEROS = np.zeros(1000, "int64")
ARROW = {
    "a buffer": lambda: declaring_terabytes(ZEROS),
    "a dictionary": lambda: declaring_terabytes(pa.DictionaryArray.from_arrays([0], ZEROS)),
    "a message": lambda: endless(zstd, b"\xff" * 8, b"\0"),
    "a list of nulls": lambda: arrow_stream(
        pa.LargeListArray.from_arrays([0, 2**40], pa.Array.from_buffers(pa.null(), 2**40, [None]))
    ),
    "shared items": lambda: arrow_stream(shared_items()),
    "shared text": lambda: arrow_stream(shared_text()),
    "coded text": lambda: arrow_stream(pa.DictionaryArray.from_arrays([0] * 50_000, ["x" * MIB])),
}


@pytest.mark.parametrize("case", ARROW)
def test_a_small_arrow_stream_cannot_ask_for_gigabytes(case):
    assert INFLATES in refusal_of("a.arrows", ARROW[case]())


def test_an_arrow_schema_may_be_nested_up_to_the_limit():
    def nested(depth):
        column = pa.array([7])
        for _ in range(depth):
            column = pa.StructArray.from_arrays([column], ["g"])
        return arrow_stream(column)

    Path("a.arrows").write_bytes(nested(60))
    assert fp.read("a.arrows").to_arrow().to_pylist() == [{"x" + ".g" * 60: 7}]
    assert "depth" in refusal_of("a.arrows", nested(61)).lower()


@pytest.mark.parametrize("name", ["a.csv", "a.jsonl", "a.tfrecord", "a.arrows"])
def test_missing_values_of_a_wide_shape_are_refused(name):
    write_records(Path("records"), [b""] * 1000)
    content = {
        "a.csv": b"x,y\n" + b",1\n" * 1000,
        "a.jsonl": b"{}\n" * 1000,
        "a.tfrecord": Path("records").read_bytes(),
        "a.arrows": arrow_stream(pa.nulls(1000, pa.list_(pa.int64()))),
    }
    # JSON's records are counted only as they are read, so here the first must be too large.
    schema = dict.fromkeys("xyz" if name == "a.jsonl" else "x", "int64[60000000]?")
    assert INFLATES in refusal_of(name, content[name], schema)


@pytest.mark.parametrize(
    "shape", ["4000000000", "100000, 100000", "*, 100000000", "1, " * 64 + "1"]
)
def test_a_schema_with_a_huge_shape_is_refused(shape):
    with pytest.raises(fp.Error, match="past the limit"):
        fp.read([{}], schema={"x": f"float32[{shape}]?"}).to_arrow()


@pytest.mark.parametrize(
    "expression",
    [
        "fp.one_hot(n, 10**9)",
        "fp.one_hot(n, 10**7)",
        "fp.multi_hot(fp.range(n % 3), 10**7)",
        "fp.to_dense(fp.sparse(fp.range(n % 3), [fp.range(n % 3)], [10**12]))",
        "fp.pad_or_truncate(fp.range(n % 3), 10**7)",
        "fp.range(n)",
        "fp.range(n * n)",
        "fp.tile(fp.expand_dims(n, 0), n)",
        "fp.pad(fp.expand_dims(n, 0), after=n)",
        "fp.cross_hashed([fp.range(n // 3000), fp.range(n // 3000)], 10)",
        "fp.cross([fp.range(n // 3000)] * 3)",
        "n + fp.reduce_sum(fp.range(10**9))",
    ],
)
def test_a_tensor_that_an_operator_would_make_is_refused(expression):
    function = f"lambda inputs: {{'y': (lambda n: {expression})(inputs['n'])}}"
    Path("a.csv").write_text("n\n" + f"{10**7}\n" * 1000)
    job = f"fp.run({function}, analyze='a.csv', output='out', threads=2)"
    assert "past the limit" in refusal(job)


def test_a_single_row_is_refused_and_the_next_is_served():
    fitted = fp.analyze(
        lambda x: {"y": fp.tile(x["l"], x["n"])},
        [{"l": [1], "n": 1}],
        schema={"l": "int64[*]", "n": "int64"},
    )
    with pytest.raises(fp.DataError, match="past the limit of 1024 MiB"):
        fitted.transform_row({"l": [1] * 1000, "n": 10**7})
    assert list(fitted.transform_row({"l": [1], "n": 2})["y"]) == [1, 1]


def test_a_wide_step_runs_on_fewer_rows_at_a_time():
    def function(inputs):
        return {"y": fp.argmax(fp.one_hot(inputs["n"], 10_000))}

    Path("a.csv").write_text("n\n" + "".join(f"{n}\n" for n in range(2000)))
    fp.run(function, analyze="a.csv", output="out", memory_limit="64MB")
    [shard] = Path("out").rglob("*.parquet")
    assert pq.read_table(shard)["y"].to_pylist() == list(range(2000))


def test_a_wide_output_says_what_it_needs():
    def function(inputs):
        return {"y": fp.one_hot(inputs["n"], 10_000)}

    Path("a.csv").write_text("n\n" + "1\n" * 2000)
    with pytest.raises(fp.DataError, match=r"take 77 MiB .*limit of 64 MiB.*--memory-limit"):
        fp.run(function, analyze="a.csv", output="out", memory_limit="64MB")


def test_a_requests_missing_values_keep_to_its_room():
    schema = {"x": "int64[40000000]?"}
    fp.analyze(lambda x: {"y": fp.reduce_sum(x["x"])}, [], schema=schema).save("graph")
    with serving("graph") as server:
        stream = arrow_stream(pa.nulls(1, pa.list_(pa.int64())))
        for body in [json.dumps({"instances": [{"x": None}]}), stream]:
            status, answer = server.post(body)
            assert status == 413 and f"limit of {256 * MIB} bytes" in answer["error"]


def test_a_request_cannot_make_the_server_allocate_without_bound():
    fp.analyze(lambda inputs: {"y": fp.range(inputs["n"])}, [{"n": 1}]).save("graph")
    with serving("graph") as server:
        status, answer = server.post(json.dumps({"instances": [{"n": 10**7}] * 1000}))
        assert status == 400 and "past the limit of 256 MiB" in answer["error"]
        assert server.transform([{"n": 2}]) == [{"y": [0, 1]}]
