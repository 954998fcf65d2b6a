"""A CSV file as people really save it gives what a clean one does, or says why it cannot."""

import gzip
import subprocess
import sys
from datetime import datetime, timezone

import pytest

import fullpass as fp
from fullpass.compat import tf, tft

CLEAN = "city,fare,day\nZürich,1234.5,2024-03-01\nNA,,2024-03-15\nBern,2.25,\n"


def prepare(inputs):
    return {
        "city": inputs["city"],
        "id": fp.compute_and_apply_vocabulary(inputs["city"]),
        "fare": inputs["fare"] - fp.mean(inputs["fare"]),
        "day": fp.datetime_part(inputs["day"], "day_of_year"),
    }


def dated(first, second):
    return CLEAN.replace("2024-03-01", first).replace("2024-03-15", second)


@pytest.fixture
def run(tmp_path):
    def run(*contents, function=prepare, **options):
        paths = [tmp_path / f"{number}.csv" for number in range(len(contents))]
        for path, content in zip(paths, contents, strict=True):
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        data = fp.read(paths, **options)
        run.fitted = fp.analyze(function, data)
        return run.fitted.transform(data).to_arrow().to_pydict()

    return run


EXPECTED = {
    "city": ["Zürich", "NA", "Bern"],
    "id": [0, 1, 2],
    "fare": [616.125, None, -616.125],
    "day": [61, 75, None],
}
GERMAN = dated("01.03.2024", "15.03.2024").replace(",", ";").replace(".5", ",5")
GERMAN = GERMAN.replace("2.25", "2,25")
SAME = {
    "clean": CLEAN,
    "byte-order mark and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "tabs": CLEAN.replace(",", "\t"),
    "decimal commas": GERMAN,
    "declared delimiter": "sep=;\r\n" + GERMAN,
    "space after the comma": CLEAN.replace(",", ", "),
    "empty lines": CLEAN.replace("\n", "\n\n") + " \n",
    "spaces under a typed header": CLEAN.replace(",", ", ").replace(", ", ",", 2),
    "a spreadsheet's empty rows": CLEAN.replace("\n", "\r\n,,\r\n") + ",,",
    "title": "Fares in March,,\n,,\n" + CLEAN,
    "letter case": CLEAN.replace("city,fare,day", "CITY,Fare,Day"),
    "NA": CLEAN.replace(",,", ",NA,").replace(",\n", ",N/A\n"),
    "repeated header": CLEAN.replace("\nNA", "\ncity,fare,day\nNA").replace(
        "\nBern", "\n\ufeffcity,fare,day\nBern"
    ),
    "day first": dated("01/03/2024", "15/03/2024"),
    "month first": dated("3/1/2024 12:00 AM", "3/15/2024 1:30 PM"),
    "year first": dated("2024/03/01", "2024/03/15"),
    "month names": dated("1 Mar 2024", '"March 15, 2024"'),
    "offsets": dated("2024-02-29T19:00:00-05:00", "2024-03-15T00:00:00Z"),
}
#: The content, what the error must say, and the options that settle it.
SETTLED = {
    "two-digit years": (
        dated("1/3/24", "15-Mar-24"),
        "two digits.*date_order",
        {"date_order": "dmy"},
    ),
    "thousands": (CLEAN.replace("1234.5", '"1,234.5"'), "--decimal", {"decimal": "."}),
    "German thousands": (GERMAN.replace("1234", "1.234"), "--decimal", {"decimal": ","}),
    "commas between tabs": (GERMAN.replace(";", "\t"), "--decimal", {"decimal": ","}),
    "totals": (CLEAN + "Total,1236.75,\n,,\n", "totals.*--footer-lines", {"footer_lines": 1}),
    "notes": (CLEAN + "\nSource: us\nPage 1\n", "3 fields but this has 1", {"footer_lines": 2}),
    "windows-1252": (CLEAN.encode("cp1252"), "record 1.*--encoding", {"encoding": "latin-1"}),
    "UTF-16": (CLEAN.encode("utf-16"), "UTF-16.*--encoding", {"encoding": "utf-16"}),
    "gzipped UTF-16": (
        gzip.compress(CLEAN.encode("utf-16-be")),
        "UTF-16",
        {"encoding": "utf-16-be"},
    ),
    "colons": (CLEAN.replace(",", ":"), "no column named 'city'", {"delimiter": ":"}),
    "table above": ("a,b,c\n1,2,3\n" + CLEAN, "no column named 'city'", {"header_line": 3}),
}


@pytest.mark.parametrize("name", SAME)
def test_gives_what_a_clean_file_does(run, name):
    assert run(SAME[name]) == EXPECTED
    assert run.fitted.inputs.keys() == {"city", "fare", "day"}


@pytest.mark.parametrize("name", SETTLED)
def test_an_option_settles_what_the_file_cannot(run, name):
    content, message, options = SETTLED[name]
    with pytest.raises(fp.Error, match=message):
        run(content)
    assert run(content, **options) == EXPECTED


def test_shards_may_differ_in_order_case_and_spelling(run):
    second = "DAY;Fare;City\n15/03/2024;;NA\n;2,25;Bern\n"
    assert run("".join(CLEAN.splitlines(keepends=True)[:2]), second) == EXPECTED
    assert run(second, function=dict).keys() == run(second, CLEAN, function=dict).keys()


def test_day_and_month_are_never_guessed(run):
    content = dated("01/03/2024", "02/03/2024")
    with pytest.raises(fp.DataError, match=r"record 1, column 'day'.*ambiguous.*--date-order"):
        run(content)
    assert run(content, date_order="dmy")["day"] == [61, 62, None]
    assert run(content, date_order="mdy")["day"] == [3, 34, None]
    assert run(content, function=lambda x: {"y": x["fare"]}) == {"y": [1234.5, None, 2.25]}
    with pytest.raises(fp.DataError, match=r"record 2.*not a date in the order day, month"):
        run(dated("13/03/2024", "03/13/2024"))


def test_a_mark_before_three_digits_is_never_guessed(run):
    content = "a;b\n1.234;1\n5;2\n"
    with pytest.raises(fp.DataError, match=r"ambiguous.*--decimal"):
        run(content, function=dict)
    assert run(content, function=dict, decimal=",")["a"] == [1234, 5]
    assert run(content, function=dict, decimal=".")["a"] == [1.234, 5]
    assert run(content, function=lambda x: {"b": x["b"]}) == {"b": [1, 2]}


def test_units_are_refused_and_lookalikes_are_kept(run):
    content = "name,mass,height\n,kg,m\na,1,2\nb,3,4\n"
    with pytest.raises(fp.DataError, match=r'",kg,m".*units'):
        run(content, function=dict)
    assert run(content, function=dict, header_line=1)["mass"] == ["kg", "1", "3"]
    with pytest.raises(fp.DataError, match=r"the true header.*--header-line"):
        run("Sales, March\nx,y\n1,2\n3,4\n", function=dict)
    assert run("kind,n\nTotal,1\nPart,2\nTotal,3\n", function=dict)["n"] == [1, 2, 3]
    assert run("firm,n\nShell,1\nTotal,2\n", function=dict, footer_lines=0)["n"] == [1, 2]


def test_a_line_of_delimiters_is_a_record_where_it_may_well_be_one(run):
    records = "1,x,2\n,,\n3,y,4\n5,z,6\n"
    assert run("a,b,c\n" + records, function=dict)["a"] == [1, 3, 5]
    assert run("a,b,c\n" + records, function=dict, header_line=1)["a"] == [1, None, 3, 5]
    assert run('"a","b","c"\n' + records, function=dict)["a"] == [1, None, 3, 5]
    assert run("a,b,c\n1,x,\n,,\n3,,4\n,z,6\n", function=dict)["a"] == [1, None, 3, None]
    assert run("a,b\n1,x\n,\n3,y\n5,z\n", function=dict)["a"] == [1, None, 3, 5]


def test_a_bare_na_is_missing_where_all_text_is_quoted(run):
    from_r = '"n","country"\n1,"NA"\n2,NA\n3,"CH"\n'
    assert run(from_r, function=dict)["country"] == ["NA", None, "CH"]
    assert run(from_r.replace('"CH"', "CH"), function=dict)["country"] == ["NA", "NA", "CH"]


def test_spaces_that_only_text_has_are_kept(run):
    assert run("n,token\n1, a\n2, b\n", function=dict)["token"] == [" a", " b"]
    assert run("n,token,m\n1, a, 2\n", function=dict)["token"] == ["a"]


@pytest.mark.parametrize("value", ["#DIV/0!", "12.5 kg", "(12.5)"])
def test_the_value_that_makes_numbers_text_is_named(run, value):
    for content, record in [(CLEAN.replace("1234.5", value), 1), (CLEAN.replace("2.25", value), 3)]:
        with pytest.raises(fp.Error) as raised:
            run(content)
        named = f"0.csv, record {record}, column 'fare': expected float64, found \"{value}\""
        assert named in str(raised.value)


def test_a_large_file_settles_its_types_late(run):
    note = '"' + "x\r\n" * 3 + '"'
    lines = [f"{row},{note},01/02/2024" for row in range(199_999)] + [f"0.5,{note},13/02/2024"]
    content = "n,note,day\n" + "\n".join(lines) + "\n"

    def function(x):
        return {"n": x["n"], "size": fp.string_length(x["note"]), "day": x["day"]}

    result = run(content, function=function, encoding="cp1252")
    assert result["n"] == [*range(199_999), 0.5]
    assert set(result["size"]) == {9}
    assert result["day"][0] == datetime(2024, 2, 1, tzinfo=timezone.utc)


def test_dates_are_text_to_a_function_that_wants_text(run):
    content = "a,b\n01/02/2024,2024-01-05\nNA,2024-01-07\n"

    def function(x):
        return {
            "since": x["b"] - fp.min(x["b"]),
            "id": fp.compute_and_apply_vocabulary(x["a"]),
            "month": fp.datetime_part(fp.parse_datetime(x["a"], "%d/%m/%Y"), "month"),
        }

    assert run(content, function=function) == {
        "since": [0, 172_800],
        "id": [1, 0],
        "month": [2, None],
    }
    assert run.fitted.transform_row({"a": "01/03/2024", "b": "2024-01-06"})["month"] == 3
    assert run(content, function=lambda x: {"y": x["b"] == "never"}) == {"y": [False, False]}
    with pytest.raises(fp.TraceError, match="cannot multiply timestamp"):
        run(content, function=lambda x: {"y": x["b"] * 2})


def test_tensorflow_style_sees_dates_as_written(run):
    def function(x):
        return {"day": tf.strings.substr(x["day"], 0, 2), "id": tft.bucketize(x["n"], 2)}

    assert run("Day,N\n01/02/2024,1\n03/02/2024,2\n", function=function)["day"] == [
        [b"01"],
        [b"03"],
    ]


@pytest.mark.parametrize(
    "options",
    [{"encoding": "klingon"}, {"delimiter": '"'}, {"decimal": "x"}, {"date_order": "dym"}],
)
def test_a_bad_option_is_refused(run, options):
    with pytest.raises(fp.UsageError):
        run(CLEAN, **options)


def test_bytes_outside_the_named_encoding_are_refused(run):
    with pytest.raises(fp.DataError, match="is not Shift_JIS"):
        run(b"a,b\n1,\x82\x20\n", function=dict, encoding="shift_jis")


def test_the_command_line_takes_the_options(tmp_path):
    (tmp_path / "in.csv").write_bytes("Größe;Tag\n1.234;01.02.24\nSumme;1\n".encode("cp1252"))
    (tmp_path / "m.py").write_text("import fullpass\npreprocessing_fn = dict\n")
    command = "run --module-file m.py --analyze in.csv --output out --encoding cp1252 "
    command += "--decimal , --date-order dmy --footer-lines 1 --header-line 1 --delimiter ;"
    subprocess.run([sys.executable, "-m", "fullpass", *command.split()], cwd=tmp_path, check=True)
    assert fp.read(tmp_path / "out/transformed_examples/Split-train").to_arrow().to_pylist() == [
        {"Größe": 1234, "Tag": datetime(2024, 2, 1, tzinfo=timezone.utc)}
    ]
