"""Files that are cut short or have a bit flipped: an error that names them, or the same rows."""

import gzip
import io
import json
import random
import struct
from pathlib import Path

import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq
import pytest
from forged_parquet import data_page, forged
from records import encode_example, write_records

import fullpass as fp

pytestmark = pytest.mark.filterwarnings("ignore::fullpass.DataWarning")

ROWS = [{"n": n * n, "s": "abc"[n % 3] * (n % 4 + 1), "l": [n] * (n % 3 + 1)} for n in range(12)]
TABLE = pa.Table.from_pylist(ROWS)
SAMPLED = 120


@pytest.fixture(autouse=True)
def in_a_new_folder_and_in_silence(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    yield
    assert capfd.readouterr().err == ""


def written(write, *arguments, **options):
    sink = io.BytesIO()
    write(*arguments, sink, **options)
    return sink.getvalue()


def records(contents):
    write_records(Path("records"), contents)
    return Path("records").read_bytes()


def ipc(new, compression=None, table=TABLE):
    sink, options = io.BytesIO(), pa.ipc.IpcWriteOptions(compression=compression)
    table = table.set_column(1, "s", table["s"].dictionary_encode())
    with new(sink, table.schema, options=options) as writer:
        writer.write_table(table, max_chunksize=6)
    return sink.getvalue()


def zstd(content):
    return pa.compress(content, "zstd", asbytes=True)


def parquet(**options):
    return written(pq.write_table, TABLE, row_group_size=6, store_schema=False, **options)


def as_example(row):
    return encode_example({**row, "n": [row["n"]], "s": [row["s"]]})


STREAMS = {
    "csv": lambda: written(pa.csv.write_csv, TABLE.select(["s", "n"])),
    "jsonl": lambda: "".join(json.dumps(row) + "\n" for row in ROWS).encode(),
    "tfrecord": lambda: records(map(as_example, ROWS)),
    "arrows": lambda: ipc(pa.ipc.new_stream),
}
DELTAS = {"n": "DELTA_BINARY_PACKED", "s": "DELTA_BYTE_ARRAY"}
FILES = {
    **STREAMS,
    **{
        f"{name}.gz": lambda make=make: gzip.compress(make(), mtime=0)
        for name, make in STREAMS.items()
    },
    **{f"{name}.zst": lambda make=make: zstd(make()) for name, make in STREAMS.items()},
    **{f"{c}.arrow": lambda c=c: ipc(pa.ipc.new_file, c) for c in [None, "lz4", "zstd"]},
    **{
        f"{codec}.parquet": lambda codec=codec: parquet(compression=codec)
        for codec in ["none", "snappy", "gzip", "brotli", "lz4", "zstd"]
    },
    "v2.parquet": lambda: parquet(
        compression="gzip", data_page_version="2.0", use_dictionary=False, column_encoding=DELTAS
    ),
}


def outcome(name, content, read=lambda name: fp.read(name).to_arrow().to_pylist()):
    """What is read from a file of this content, or None after an error that names it."""
    Path(name).write_bytes(content)
    try:
        return read(name)
    except fp.Error as error:
        assert name in str(error) or "there are no rows" in str(error)
        assert "internal error" not in str(error)
        return None


def some(positions):
    """The first and last few, and a sample of the others."""
    sample = random.Random(0).sample(positions, min(SAMPLED, len(positions)))
    return sorted({*positions[:10], *sample, *positions[-10:]})


def flips(content, positions=None):
    bits = random.Random(1)
    for at in some(positions or range(len(content))):
        yield content[:at] + bytes([content[at] ^ 1 << bits.randrange(8)]) + content[at + 1 :]


@pytest.mark.parametrize(
    "kind", [kind for kind in FILES if kind not in ["csv", "jsonl", "tfrecord"]]
)
def test_a_file_with_an_end_mark_is_refused_wherever_it_is_cut(kind):
    whole, name = FILES[kind](), f"data.{kind}"
    assert [row["n"] for row in outcome(name, whole)] == [row["n"] for row in ROWS]
    assert [at for at in some(range(len(whole))) if outcome(name, whole[:at]) is not None] == []


@pytest.mark.parametrize("kind", ["csv", "jsonl", "tfrecord"])
def test_a_file_without_one_gives_only_the_records_before_the_cut(kind):
    whole, name = FILES[kind](), f"data.{kind}"
    expected = outcome(name, whole)
    for at in some(range(len(whole))):
        rows = outcome(name, whole[:at]) or []
        # Nothing shows that the last field of a CSV file is whole.
        rows = rows[:-1] if kind == "csv" else rows
        assert [row["s"] for row in rows] == [row["s"] for row in expected[: len(rows)]]


@pytest.mark.parametrize("kind", FILES)
def test_a_flipped_bit_is_never_a_crash_nor_a_change_under_a_checksum(kind):
    whole, name = FILES[kind](), f"data.{kind}"
    expected = outcome(name, whole)
    assert len(expected) == len(ROWS)
    for flipped in flips(whole):
        if (rows := outcome(name, flipped)) is None:
            continue
        if kind.endswith(".gz") or kind == "tfrecord":
            assert rows == expected
        elif kind.endswith((".parquet", ".arrow")):
            assert len(rows) == len(expected)


def test_the_checksum_of_a_parquet_page_is_verified():
    options = {"compression": "none", "use_dictionary": False, "write_statistics": False}
    whole = parquet(write_page_checksum=True, **options)
    start = whole.index(struct.pack("<3q", 1, 4, 9))
    assert all(outcome("a.parquet", f) is None for f in flips(whole, range(start, start + 24)))


@pytest.mark.parametrize(
    ("rows", "total"), [(0, 0), (1, 1), (3, 3), (2, 5), (2**62, 2**62), (-1, 0)]
)
def test_a_parquet_footer_that_lies_about_its_rows_is_refused(rows, total):
    page = data_page(struct.pack("<2q", 7, 8), 2)
    assert outcome("a.parquet", forged(page, 2)) == [{"x": 7}, {"x": 8}]
    assert outcome("a.parquet", forged(page, rows, total=total)) is None


def test_an_arrow_stream_without_its_end_mark_is_refused():
    Path("a.arrows").write_bytes(ipc(pa.ipc.new_stream)[:-8])
    with pytest.raises(fp.DataError, match=r"a\.arrows.*no end mark.*ff ff ff ff 00 00 00 00"):
        fp.read("a.arrows").to_arrow()
    with Path("a.arrows").open("ab") as file:
        file.write(bytes.fromhex("ff ff ff ff 00 00 00 00"))
    assert fp.read("a.arrows").to_arrow().num_rows == len(ROWS)


@pytest.mark.parametrize("name", ["tfrecord.gz", "csv.gz", "jsonl.gz", "gz"])
def test_a_gzipped_shard_may_have_no_records_but_must_have_its_header(name):
    """Beam and Spark write an empty shard as a gzip member that holds nothing."""
    Path(f"a.{name}").write_bytes(FILES[name if "." in name else "tfrecord.gz"]())

    def count(empty):
        return fp.read([empty, f"a.{name}"]).to_arrow().num_rows

    assert outcome(f"b.{name}", gzip.compress(b""), count) == len(ROWS)
    assert outcome(f"b.{name}", b"", count) is None


@pytest.mark.parametrize("listed", [0, 1])
def test_an_arrow_footer_that_leaves_out_a_batch_is_refused(listed):
    whole = ipc(pa.ipc.new_file)
    starts = [at for at in range(0, len(whole), 8) if whole[at : at + 4] == b"\xff" * 4]
    # After the schema and the dictionary.
    at = whole.rindex(struct.pack("<Iq", 2, starts[2]))
    Path("a.arrow").write_bytes(whole[:at] + bytes([listed]) + whole[at + 1 :])
    with pytest.raises(fp.DataError, match="does not list each of its batches"):
        fp.read("a.arrow").to_arrow()


@pytest.mark.parametrize("compress", [gzip.compress, zstd])
def test_every_member_of_a_compressed_file_is_read_or_missed(compress):
    first, second = compress(b"x\n1\n"), compress(b"2\n")
    assert outcome("a.csv", first + second) == [{"x": 1}, {"x": 2}]
    assert all(outcome("a.csv", first + second[:at]) is None for at in range(1, len(second)))
    assert outcome("a.csv", first + b"\1" + second[1:]) is None


def test_a_zstd_file_may_start_with_a_frame_to_skip():
    assert outcome("a", struct.pack("<3I", 0x184D2A50, 4, 0) + zstd(b"x\n1\n")) == [{"x": 1}]


def test_the_record_that_is_cut_is_named():
    for kind in ["jsonl", "tfrecord"]:
        Path(f"a.{kind}").write_bytes(FILES[kind]()[:-5])
        with pytest.raises(fp.DataError, match=rf"a\.{kind}, record 12"):
            fp.read(f"a.{kind}").to_arrow()


@pytest.mark.parametrize("kind", ["vocabulary", "side table"])
def test_a_damaged_vocabulary_or_side_table_is_refused(kind):
    if kind == "vocabulary":
        name, whole = "v.tfrecord.gz", gzip.compress(records([b"a", b"b"]), mtime=0)
    else:
        name, whole = "t.csv.gz", gzip.compress(b"key,value\na,0\nb,1\n", mtime=0)

    def look_up(x):
        if kind == "vocabulary":
            return fp.apply_vocabulary(x, name)
        return fp.lookup_table(x, name, on="key")["value"]

    def read(_):
        fitted = fp.analyze(lambda inputs: {"y": look_up(inputs["x"])}, [{"x": "a"}])
        return fitted.transform_row({"x": "b"})["y"]

    assert outcome(name, whole, read) == 1
    assert all(outcome(name, whole[:at], read) is None for at in range(len(whole)))
    assert {outcome(name, flipped, read) for flipped in flips(whole)} == {None, 1}
