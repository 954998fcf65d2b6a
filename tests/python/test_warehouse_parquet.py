"""Parquet as Spark and warehouses write it."""

import datetime
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import fullpass as fp


def utc(*parts):
    return datetime.datetime(*parts, tzinfo=datetime.timezone.utc)


def rows_of(source, **options):
    return fp.read(source, **options).to_arrow().to_pylist()


@pytest.fixture
def write(tmp_path):
    def write(name, columns, **options):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        pq.write_table(pa.table(columns), path, store_schema=False, **options)
        return path

    return write


def test_folder_names_are_typed_columns(tmp_path, write):
    null = "__HIVE_DEFAULT_PARTITION__"
    write("lr=1/t/day=2024-01-31/h=07/zip=02134/city=S%C3%A3o%2FP%3D/part-0.parquet", {"x": [1]})
    write(f"lr=1/t/day={null}/h={null}/zip=10001/city=7/part-0.parquet", {"x": [2]})
    for marker in ["_SUCCESS", "._SUCCESS.crc", "_temporary/0/part-1.parquet"]:
        write(f"lr=1/t/{marker}", {"x": [3]})
    expected = [
        {"x": 1, "day": utc(2024, 1, 31), "h": 7, "zip": "02134", "city": "São/P="},
        {"x": 2, "day": None, "h": None, "zip": "10001", "city": "7"},
    ]
    assert rows_of(tmp_path / "lr=1/t") == expected
    assert rows_of(tmp_path / "lr=1/t/day=2024-01-31") == expected[:1]
    assert rows_of(tmp_path / "lr=1/t/*/*/*/*/*", schema={"h": "string?"}) == [
        {"h": "07"},
        {"h": None},
    ]
    with pytest.raises(fp.DataError, match=r"part-0\.parquet, column 'city': expected int64"):
        rows_of(tmp_path / "lr=1/t", schema={"city": "int64"})


def test_text_files_have_partitions_and_a_files_own_column_wins(tmp_path):
    (tmp_path / "k=1/own=a").mkdir(parents=True)
    (tmp_path / "k=1/own=a/0.csv").write_text("own\nb\n")
    (tmp_path / "k=1/own=a/1.csv").write_text("own\nc\n")
    assert rows_of(tmp_path) == [{"own": "b", "k": 1}, {"own": "c", "k": 1}]


NESTED = {
    "user": [{"id": 1, "geo": {"city": "a"}}, {"id": 2, "geo": None}, None],
    "items": [[{"sku": "p", "n": 1}, None], [], None],
    "attrs": pa.array(
        [[("k", {"v": 1.5}), ("j", None)], [], None],
        pa.map_(pa.string(), pa.struct([("v", pa.float64())])),
    ),
    "last": [7, 8, 9],
}
FLAT = {
    "user.id": [1, 2, None],
    "user.geo.city": ["a", None, None],
    "items.sku": [["p", None], [], None],
    "items.n": [[1, None], [], None],
    "attrs.key": [["k", "j"], [], None],
    "attrs.value.v": [[1.5, None], [], None],
    "last": [7, 8, 9],
}


def test_structs_and_maps_are_dotted_columns_in_files_tables_and_rows(write):
    path, table = write("a.parquet", NESTED, row_group_size=2), pa.table(NESTED)
    fitted = fp.analyze(dict, path)
    assert fitted.transform(path).to_arrow().to_pydict() == FLAT
    assert fitted.transform(table).to_pydict() == FLAT
    assert fitted.transform(table.slice(1)).to_pydict() == {k: v[1:] for k, v in FLAT.items()}
    for rows in [table.to_pylist(), table.to_pylist(maps_as_pydicts="strict")]:
        assert fitted.transform(rows) == pa.table(FLAT).to_pylist()
    for name, values in FLAT.items():
        assert fp.read(path, columns=[name]).to_arrow().to_pydict() == {name: values}


@pytest.mark.parametrize("as_integers", [False, True])
def test_decimals_are_exact_integers_or_the_nearest_floats(write, as_integers):
    long = Decimal("12345678901234567.890123456789012345")
    columns = {
        "price": pa.array([Decimal("-19.99"), None], pa.decimal128(9, 2)),
        "id": pa.array([2**63 - 1, None], pa.decimal128(38, 0)),
        "long": pa.array([[long], None], pa.list_(pa.decimal256(50, 18))),
    }
    assert rows_of(write("a.parquet", columns, store_decimal_as_integer=as_integers)) == [
        {"price": -19.99, "id": 2**63 - 1, "long": [float(long)]},
        dict.fromkeys(columns),
    ]
    huge = write("b.parquet", {"id": pa.array([1, 2**63], pa.decimal128(38, 0))})
    assert rows_of(huge, schema={"id": "float64"})[1] == {"id": 2.0**63}
    with pytest.raises(fp.DataError, match=r"record 2, column 'id': .* past the range of int64"):
        rows_of(huge)


@pytest.mark.parametrize("int96", [False, True])
def test_dates_and_timestamps_keep_their_range(write, int96):
    times = [utc(9999, 12, 31, 23, 59, 59, 999999), utc(1, 1, 2)]
    columns = {
        "t": times,
        "s": [{"t": [time]} for time in times],
        "day": [time.date() for time in times],
    }
    found = rows_of(write("a.parquet", columns, use_deprecated_int96_timestamps=int96))
    assert found == [{"t": t, "s.t": [t], "day": utc(t.year, t.month, t.day)} for t in times]


def test_columns_are_added_and_widened_over_time(tmp_path, write):
    write("1.parquet", {"n": pa.array([1], pa.int32()), "x": [1], "s": [{"a": 1}], "u": [None]})
    write(
        "2.parquet",
        {"x": [0.5], "n": [2**40], "s": [{"a": 2, "b": "b"}], "u": [{"v": 1}], "new": [[1]]},
    )
    assert rows_of(tmp_path) == [
        {"n": 1, "x": 1.0, "s.a": 1, "s.b": None, "u.v": None, "new": None},
        {"n": 2**40, "x": 0.5, "s.a": 2, "s.b": "b", "u.v": 1, "new": [1]},
    ]
    with pytest.raises(fp.SchemaError, match=r"1\.parquet, column 's.b': the schema requires"):
        rows_of(tmp_path, schema={"s.b": "string"})
    with pytest.raises(fp.SchemaError, match="no column named 'nowhere'"):
        rows_of(tmp_path, schema={"nowhere": "string?"})


@pytest.mark.parametrize("other", [{"id": [2], "Fare": [2]}, {"unrelated": [2]}])
def test_a_renamed_column_or_another_table_is_not_read_as_nulls(tmp_path, write, other):
    write("1.parquet", {"id": [1], "fare": [1]})
    write("2.parquet", other)
    with pytest.raises(fp.SchemaError, match=r"2\.parquet.*no column named 'fare'"):
        rows_of(tmp_path, columns=["fare"])


def test_a_json_note_beside_the_data_is_not_a_row(tmp_path, write):
    write("part-0.parquet", {"x": [1]})
    (tmp_path / "info.json").write_text('{"written_by": "a job"}')
    with pytest.raises(fp.DataError, match=r"info\.json: .*no column in common"):
        rows_of(tmp_path)
