"""Exported transforms in trainers and servers: through tf.Transform, and through Keras 3 alone."""

import os
import shutil
import subprocess
import sys
import warnings

import keras
import manual
import numpy as np
import pytest
import tensorflow as tf
import tensorflow_transform as tft
import tf_keras
from records import encode_example

import fullpass as fp
from fullpass.tensorflow import TFTransformOutput, TransformFeaturesLayer

SCHEMA = {"fare": "float32?", "company": "bytes", "tags": "bytes[*]", "tip": "bytes", "id": "int64"}
TRIPS = [
    {"fare": 5.0, "company": "A", "tags": ["x", "a\nb"], "tip": "1", "id": 1},
    {"company": "B", "tags": [], "tip": "0", "id": 2},
    {"fare": 9.0, "company": "B", "tags": ["x"], "tip": "3", "id": 3},
]
UNLABELLED = {"fare": [-1, 0, 1], "company": [1, 0, 0], "tags": [1, 0, 0], "one": [1, 1, 1]}


def preprocessing_fn(inputs):
    company = fp.vocabulary(inputs["company"], vocab_filename="company")
    tags = fp.compute_and_apply_vocabulary(inputs["tags"], vocab_filename="tags")
    return {
        "fare": (fp.impute(inputs["fare"], "mean") - 7) / 2,
        "company": fp.apply_vocabulary(inputs["company"], company, num_oov_buckets=2),
        "tags": fp.reduce_sum(tags),
        "one": fp.constant(1),
        # It fails on the empty string that tf.Transform puts in place of a missing label.
        "tipped": fp.to_number(inputs["tip"], "int64") > 0,
    }


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    root = tmp_path_factory.mktemp("export")
    fp.analyze(preprocessing_fn, TRIPS, schema=SCHEMA).export(root / "written", to="saved-model")
    return (root / "written").rename(root / "moved é")


def examples(rows):
    lists = ({k: v if isinstance(v, list) else [v] for k, v in row.items()} for row in rows)
    return [encode_example(row) for row in lists]


def parsed(output, without=()):
    spec = {name: each for name, each in output.raw_feature_spec().items() if name not in without}
    return tf.io.parse_example(examples(TRIPS), spec)


def plain(features):
    return {name: np.asarray(tensor).tolist() for name, tensor in features.items()}


def served(model, records):
    """Runs a signature as TensorFlow Serving does: in a session, with no Python objects."""
    with tf.compat.v1.Session(graph=tf.Graph()) as session:
        graph = tf.compat.v1.saved_model.load(session, ["serve"], str(model))
        signature = graph.signature_def["serving_default"]
        fetches = {name: tensor.name for name, tensor in signature.outputs.items()}
        return plain(session.run(fetches, {signature.inputs["examples"].name: records}))


def test_both_classes_describe_the_transform_alike(folder):
    theirs, ours = tft.TFTransformOutput(str(folder)), TFTransformOutput(folder)
    for output in (theirs, ours):
        assert output.vocabulary_by_name("company") == [b"B", b"A"]
        assert output.vocabulary_size_by_name("tags") == 2
        assert output.vocabulary_file_by_name("tags") == f"{folder}/transform_fn/assets/tags"
        assert output.vocabulary_file_by_name("other") is None
        assert output.num_buckets_for_transformed_feature("company") == 4
        labelled = output.transform_raw_features(parsed(output))
        assert plain(labelled) == {**UNLABELLED, "tipped": [1, 0, 1]}
        with pytest.raises(ValueError, match="fare"):
            output.num_buckets_for_transformed_feature("fare")


def test_our_class_answers_only_from_what_is_verified(folder, tmp_path):
    copy = shutil.copytree(folder, tmp_path / "graph")
    (copy / "transformed_metadata/asset_map").write_text('{"company": "../../../outside"}')
    for schema in copy.glob("*/schema.pbtxt"):
        schema.write_text("")
    output, intact = TFTransformOutput(copy), TFTransformOutput(folder)
    assert output.vocabulary_by_name("company") == [b"B", b"A"]
    assert output.raw_feature_spec() == intact.raw_feature_spec() != {}
    assert output.num_buckets_for_transformed_feature("company") == 4

    (copy / "transform_fn/assets/company").write_text("A\nB\n")
    with pytest.raises(fp.DataError, match="company: changed or damaged"):
        TFTransformOutput(copy)


def test_tf_transforms_layer_serves_without_the_label(folder, tmp_path):
    copy = shutil.copytree(folder, tmp_path / "graph")
    output = tft.TFTransformOutput(str(copy))
    model, spec = (
        tf_keras.Sequential([tf_keras.layers.Dense(1, input_shape=[1])]),
        output.raw_feature_spec(),
    )
    model.tft_layer = output.transform_features_layer()
    del spec["tip"]

    @tf.function(input_signature=[tf.TensorSpec([None], tf.string, "examples")])
    def serve(records):
        return model.tft_layer(tf.io.parse_example(records, spec))

    model.save(tmp_path / "model", save_format="tf", signatures={"serving_default": serve})
    shutil.rmtree(copy)
    assert plain(serve(examples(TRIPS))) == UNLABELLED
    assert served(tmp_path / "model", examples(TRIPS)) == UNLABELLED


def test_our_layer_computes_nothing_for_a_missing_feature(folder):
    output = TFTransformOutput(folder)
    layer = output.transform_features_layer()
    assert plain(layer(parsed(output, without=["tip", "id"]))) == UNLABELLED
    assert plain(layer({"tip": ["0", "2"]})) == {"tipped": [0, 1]}
    assert layer({"id": [1]}) == {}
    batches = tf.data.Dataset.from_tensors(parsed(output, without=["tip"])).map(layer)
    assert plain(next(iter(batches))) == UNLABELLED
    assert batches.element_spec["fare"].shape.rank == 1


def test_our_layer_in_a_functional_model_that_is_saved(folder, tmp_path):
    inputs = {"fare": keras.Input([]), "company": keras.Input([], dtype="string")}
    features = TransformFeaturesLayer(folder)(inputs)
    model = keras.Model(
        inputs, keras.layers.Embedding(4, 1)(features["company"])[:, 0] + features["fare"]
    )
    model.save(tmp_path / "model.keras")
    batch = {"fare": tf.constant([5.0, 11.0]), "company": tf.constant(["A", "B"])}
    wanted = model.get_weights()[0][[1, 0], 0] + [-1, 2]
    found = keras.saving.load_model(tmp_path / "model.keras").predict(batch, verbose=0)
    np.testing.assert_allclose(found, wanted, rtol=1e-6)


def test_the_guide_trains_and_serves_a_model_without_tf_transform(tmp_path):
    (snippet,) = manual.snippets("docs/exports.md", "SavedModel with Keras 3")
    script = f"import sys\nsys.modules['tensorflow_transform'] = None\n{snippet.code}"
    paths = os.pathsep.join(sys.path)
    environment = {**os.environ, "PYTHONPATH": paths}
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=environment, check=True)
    shutil.rmtree(tmp_path / "out")
    requests = examples([{"fare": 12, "company": "A"}, {"company": "B"}, {}])
    ((never,), (always,), (unknown,)), *_ = served(tmp_path / "served/1", requests).values()
    assert never < 0.1 and always > 0.9 and 0 < unknown < 1


def test_vocabularies_are_assets_and_their_files_do_not_change(folder):
    saved = (folder / "transform_fn/saved_model.pb").read_bytes()
    assert b"PyFunc" not in saved and b"a\nb" not in saved
    # The file of tags cannot spell one of them, so the table has a file of its own.
    names = sorted(path.name[:13] for path in (folder / "transform_fn/assets").iterdir())
    assert names == ["company", "fullpass_keys", "tags"]
    assert fp.load(folder).vocabulary("company") == [b"B", b"A"]


def test_the_command_exports_a_saved_transform_and_again(tmp_path):
    fp.analyze(preprocessing_fn, TRIPS, schema=SCHEMA).save(tmp_path / "graph")
    output = TFTransformOutput(tmp_path / "graph")
    with pytest.raises(fp.FileError, match="--to saved-model"):
        output.transform_features_layer()
    for _ in range(2):
        assert fp._native.main(["export", str(tmp_path / "graph"), "--to=saved-model"]) == 0
    assert plain(output.transform_raw_features(parsed(output, ["tip"]))) == UNLABELLED


def test_bad_features_are_named(folder):
    layer = TransformFeaturesLayer(folder)
    with pytest.raises(fp.UsageError, match=r"'fares'.*'fare'"):
        layer({"fares": [1.0]})
    with pytest.raises(fp.UsageError, match=r"'company' must be .*string"):
        layer({"company": tf.constant([1])})
    with pytest.raises(tf.errors.InvalidArgumentError, match="input 'fare': expected at most one"):
        layer({"fare": [[1.0, 2.0]]})
    with pytest.raises(tf.errors.InvalidArgumentError, match=r"input 'tags': .*sparse\.reorder"):
        layer({"tags": tf.SparseTensor([[1, 0], [0, 0]], ["x", "x"], [2, 1])})
    with pytest.raises(tf.errors.InvalidArgumentError, match=r"to_number_at_test_tensorflow\.py"):
        layer({"tip": ["many"]})
    with pytest.raises(fp.FileError, match="not a fitted transform"):
        TFTransformOutput(folder / "metadata")


@pytest.mark.parametrize("within", ["", "transform_graph"])
def test_an_unfinished_output_is_refused(tmp_path, within):
    fp.run(dict, analyze=[{"x": 1}, {"x": 2}], output=tmp_path)
    (tmp_path / "_UNFINISHED").touch()
    for opened in [TFTransformOutput, TransformFeaturesLayer]:
        with pytest.raises(fp.FileError, match="this output is unfinished"):
            opened(tmp_path / within)


def export(function, folder, rows=({"x": "2024-01-02"},)):
    fitted = fp.analyze(lambda inputs: {"y": function(inputs["x"])}, list(rows))
    fitted.export(folder / "graph", to="saved-model")


@pytest.mark.parametrize(
    ("primitive", "alternative", "function"),
    [
        ("external", "transform_row", lambda x: fp.apply_python(len, x, dtype="int64")),
        ("split", "slice the tokens", lambda x: fp.split(x, None, 1001)),
        ("format_datetime", "%Z.*datetime_part", lambda x: fp.format_datetime(x, "%Z")),
        ("parse_datetime", "%s.*before", lambda x: fp.parse_datetime(x, "%s", strict=False)),
        ("parse_datetime", "twice", lambda x: fp.parse_datetime(x, "%F %b", strict=False)),
    ],
)
def test_a_refusal_names_the_line_and_writes_nothing(primitive, alternative, function, tmp_path):
    message = rf"cannot export {primitive} of 'x': .*{alternative}.*\n  at test_tensorflow.py:\d"
    with pytest.raises(fp.ExportError, match=message):
        export(function, tmp_path)
    assert not list(tmp_path.iterdir())


def test_a_last_digit_that_could_change_an_id_is_warned_of(tmp_path):
    with pytest.warns(fp.DataWarning, match=r"sin at test_tensorflow.py:\d+ .* the bucket"):
        export(lambda x: fp.apply_buckets(fp.sin(x), [0.25]), tmp_path, [{"x": 1.0}])


def test_an_input_whose_rounding_could_change_its_bucket_is_warned_of(tmp_path):
    with pytest.warns(fp.DataWarning, match="rounds 'x' to float32"):
        export(lambda x: fp.apply_buckets(fp.log(x), [0.1]), tmp_path, [{"x": 1.0}])
    with warnings.catch_warnings():
        warnings.simplefilter("error", fp.DataWarning)
        export(lambda x: fp.apply_buckets(x, [0.5]), tmp_path, [{"x": 1.0}])


def test_a_null_that_no_tensor_can_hold_is_an_error(tmp_path):
    export(lambda x: fp.stack([x, x]), tmp_path, [{"x": 1}])
    layer = TransformFeaturesLayer(tmp_path / "graph")
    assert plain(layer({"x": [4]})) == {"y": [[4, 4]]}
    with pytest.raises(tf.errors.InvalidArgumentError, match=r"'y' cannot hold a null.*impute"):
        layer({"x": tf.SparseTensor([[1, 0]], np.array([4]), [2, 1])})
