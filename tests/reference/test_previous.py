"""A migration keeps the ids that the real tf.Transform gave."""

import shutil

import pytest
import reference
from records import decode_example, encode_example, read_records, write_records

import fullpass as fp

MODULE = """
import tensorflow as tf
import tensorflow_transform as tft

def preprocessing_fn(inputs):
    numbered = tft.compute_and_apply_vocabulary
    places = tft.vocabulary(inputs["start"], vocab_filename="places")
    tft.vocabulary(inputs["end"], vocab_filename="counted only", store_frequency=True)
    records = {"file_format": "tfrecord_gzip"}
    return {
        "a": numbered(inputs["a"], num_oov_buckets=3),
        "a_upper": numbered(tf.strings.upper(inputs["a"]), default_value=-5),
        "b": numbered(inputs["b"], store_frequency=True, num_oov_buckets=2, reserved_tokens=["_"]),
        "c": numbered(inputs["c"], vocab_filename="c.v", num_oov_buckets=2, **records),
        "d": numbered(inputs["d"], store_frequency=True, **records),
        "n": numbered(inputs["n"], num_oov_buckets=4) + 1,
        "Words": numbered(inputs["Words"], num_oov_buckets=2),
        "start": tft.apply_vocabulary(inputs["start"], places, num_oov_buckets=2),
        "end": tft.apply_vocabulary(inputs["end"], places, num_oov_buckets=5),
        "rare": numbered(inputs["e"], frequency_threshold=15, num_oov_buckets=1),
    }
"""
TEXT = ["a", "b", "c", "d", "e", "start", "end"]
FEATURE = 'feature {{ name: "{}" type: {} presence {{ min_fraction: 1 }} shape {{}} }}\n'
SCHEMA = "".join(
    [
        *(FEATURE.format(name, "BYTES") for name in TEXT),
        FEATURE.format("n", "INT"),
        'feature { name: "Words" type: BYTES }\n',
    ]
)

#: The first three are known to tf.Transform, and the others to nobody.
PROBES = [0, 1, 2, *range(100, 120)]

#: The first id after each vocabulary's three tokens and its buckets.
FIRST_NEW = {"a": 6, "a_upper": 3, "b": 6, "c": 5, "d": 3, "n": 8, "start": 8, "end": 8, "rare": 2}


def row(number):
    text = dict.fromkeys(TEXT, f"{number} x")
    return text | {"n": number, "Words": [f"w{number}"]}


def write(path, numbers):
    listed = ({k: v if isinstance(v, list) else [v] for k, v in row(n).items()} for n in numbers)
    write_records(path, map(encode_example, listed))
    return path


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("migration")
    (folder / "module.py").write_text(MODULE)
    (folder / "schema.pbtxt").write_text(SCHEMA)
    splits = {"train": [0, 0, 0, 1, 1, 2], "eval": PROBES}
    files = {name: write(folder / f"{name}.tfrecord", rows) for name, rows in splits.items()}
    reference.run(folder / "module.py", folder / "schema.pbtxt", files, folder / "tft")
    return folder


def transformed(output):
    [shard] = (output / "transformed_examples/Split-eval").iterdir()
    return [decode_example(record) for record in read_records(shard)]


def test_an_unchanged_module_keeps_every_id_over_two_refits(folder):
    previous = folder / "tft"
    for step, new in enumerate([7, 8]):
        output = folder / f"refit{step}"
        report = fp.run(
            folder / "module.py",
            schema=folder / "schema.pbtxt",
            analyze=write(folder / f"day{step}.tfrecord", [new] * 20 + [2, 2, 1]),
            transform={"eval": folder / "eval.tfrecord"},
            output=output,
            previous=previous,
        )
        assert report.warnings == []
        assert transformed(output) == transformed(folder / "tft")
        ids = report.transform.transform_row(row(new))
        assert ids == {k: id + step for k, id in FIRST_NEW.items()} | {"Words": [5 + step]}
        previous = output
    counted = previous / "transform_graph/transform_fn/assets/counted-only"
    assert counted.read_text().splitlines() == ["0 0 x", "1 1 x", "2 2 x", "0 7 x", "20 8 x"]


def test_a_native_function_finds_its_vocabularies_by_their_columns(folder):
    def preprocessing_fn(inputs):
        places = fp.vocabulary(inputs["start"])
        return {
            "Words": fp.compute_and_apply_vocabulary(inputs["Words"], num_oov_buckets=2),
            "d": fp.compute_and_apply_vocabulary(inputs["d"]),
            "c": fp.compute_and_apply_vocabulary(inputs["c"], num_oov_buckets=2),
            "start": fp.apply_vocabulary(inputs["start"], places, num_oov_buckets=2),
            "end": fp.apply_vocabulary(inputs["end"], places, num_oov_buckets=5),
        }

    fitted = fp.analyze(preprocessing_fn, [row(7), row(2)], previous=folder / "tft/transform_graph")
    for number, theirs in zip(PROBES, transformed(folder / "tft"), strict=True):
        for name, ours in fitted.transform_row(row(number)).items():
            assert (ours if name == "Words" else [ours]) == theirs[name]


@pytest.mark.parametrize(
    ("column", "problem"), [("a", "ambiguous.*vocab_compute_and"), ("b", "as .2__SPACE__x.")]
)
def test_what_cannot_be_told_is_refused(folder, column, problem):
    def preprocessing_fn(inputs):
        return {"id": fp.compute_and_apply_vocabulary(inputs[column], num_oov_buckets=2)}

    with pytest.raises(fp.UsageError, match=problem):
        fp.analyze(preprocessing_fn, [row(2)], previous=folder / "tft")


@pytest.mark.parametrize("name", ["transform_fn/assets/places", "transformed_metadata/asset_map"])
def test_a_link_out_of_the_folder_is_refused(folder, tmp_path, name):
    graph = shutil.copytree(folder / "tft/transform_graph", tmp_path / "graph")
    (graph / name).symlink_to((graph / name).rename(tmp_path / "outside"))
    with pytest.raises(fp.DataError, match=f"{name}: leads outside"):
        fp.analyze(lambda inputs: inputs, [row(2)], previous=graph)


def test_a_missing_vocabulary_file_is_named(folder, tmp_path):
    graph = shutil.copytree(folder / "tft/transform_graph", tmp_path / "graph")
    (graph / "transform_fn/assets/places").unlink()
    with pytest.raises(fp.FileError, match="assets/places"):
        fp.analyze(lambda inputs: inputs, [row(2)], previous=graph)
