"""No name of a split, a vocabulary or a feature steers a write outside the output."""

from pathlib import Path

import pytest

import fullpass as fp
from fullpass.compat import tft

pytestmark = pytest.mark.filterwarnings("ignore::fullpass.DataWarning")

ROWS = [{"s": "a"}, {"s": "b"}]
PATHS = ["..", "../../../../x", "a/../../x", "..\\..\\x", "C:x", "C:\\x", "a\0b", "a\nb"]
TOO_LONG = "x" * 256


@pytest.fixture(autouse=True)
def nothing_is_written_outside_the_output(tmp_path, monkeypatch):
    folder = tmp_path / "a/b/c/d"
    folder.mkdir(parents=True)
    monkeypatch.chdir(folder)
    yield
    files = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert [
        path for path in files if path.relative_to(tmp_path).parts[:5] != (*"abcd", "out")
    ] == []


def with_vocabularies(*names, module=fp, **options):
    def function(inputs):
        for name in names:
            module.vocabulary(inputs["s"], vocab_filename=name, **options)
        return {"s": inputs["s"]}

    return function


def assets():
    return sorted(path.name for path in Path("out/transform_fn/assets").iterdir())


@pytest.mark.parametrize("name", [*PATHS, "", ".", TOO_LONG], ids=lambda name: repr(name[:20]))
def test_a_split_name_that_is_no_plain_folder_is_refused(name):
    with pytest.raises(fp.UsageError, match="split"):
        fp.run(dict, analyze={name: ROWS}, output="out")
    with pytest.raises(fp.UsageError, match="split"):
        fp.read(ROWS).write("out", split=name)


def test_splits_that_differ_only_in_case_are_refused():
    with pytest.raises(fp.UsageError, match="two splits"):
        fp.run(dict, analyze={"train": ROWS}, transform={"Train": ROWS}, output="out")


@pytest.mark.parametrize("name", ["con", "Größe-2_a", "x" * 249], ids=lambda name: name[:20])
def test_any_other_split_name_is_a_folder_of_the_output(name):
    fp.run(dict, analyze={name: ROWS}, output="out")
    assert fp.read(f"out/transformed_examples/Split-{name}").to_arrow().to_pylist() == ROWS


@pytest.mark.parametrize("name", [*PATHS, "", "/tmp/x", TOO_LONG], ids=lambda name: repr(name[:20]))
def test_a_vocabulary_name_that_is_no_plain_file_is_refused(name):
    with pytest.raises(fp.TraceError, match="cannot name a vocabulary"):
        fp.analyze(with_vocabularies(name), ROWS)


def test_the_extension_counts_toward_the_length_of_a_vocabulary_name():
    with pytest.raises(fp.TraceError, match="255 bytes"):
        fp.analyze(with_vocabularies("x" * 250, file_format="tfrecord_gzip"), ROWS)
    fp.analyze(with_vocabularies("x" * 255), ROWS).save("out")
    assert assets() == ["x" * 255]


def test_compat_makes_any_vocabulary_name_plain_as_tf_transform_does():
    names = ["../../x", "a b/c", "C:\\x", "a\0b", "Größe", "v.txt"]
    fp.analyze(with_vocabularies(*names, module=tft), ROWS).save("out")
    assert assets() == sorted(["______x", "a-b_c", "C__x", "a_b", "Größe", "v_txt"])


def test_two_vocabularies_never_share_a_file():
    def function(inputs):
        fp.vocabulary(inputs["s"], vocab_filename="v", file_format="tfrecord_gzip")
        return with_vocabularies("v.tfrecord.gz")(inputs)

    with pytest.raises(fp.Error, match="would replace another's file"):
        fp.analyze(function, ROWS).save("out")


@pytest.mark.parametrize("format", ["parquet", "tfrecord", "jsonl"])
def test_a_feature_may_have_any_name_and_is_never_part_of_a_path(format):
    names = [*PATHS, "con", "x", "X", TOO_LONG]
    data = Path("out/data.jsonl")
    data.parent.mkdir()
    data.write_text('{"n": 1}\n{"n": 3}\n')

    def function(inputs):
        return {name: inputs["n"] - fp.min(inputs["n"], name=name) for name in names}

    options = {"format": format, "stats": True, "cache": "out/cache"}
    fp.run(function, analyze=data, output="out/job", **options)
    assert fp.load("out/job").transform_row({"n": 3}) == dict.fromkeys(names, 2)
    assert not [path for path in Path("out").rglob("*") if path.stem in ["con", "x", "X"]]
