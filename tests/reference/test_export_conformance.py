"""Every recorded case gives tf.Transform's values when tf.Transform runs its SavedModel."""

import json
from pathlib import Path

import check
import pytest
import tensorflow as tf
import tensorflow_transform as tft
from records import encode_example, write_records
from tfx_bsl.tfxio import tensor_representation_util as representing

import fullpass as fp
import fullpass.tensorflow

CASES = sorted((Path(check.__file__).parent / "cases").iterdir())


def parse(rows, spec, schema):
    """One feature at a time, as TensorFlow can neither rename a column nor read one in two ways."""
    records = tf.constant([encode_example(row) for row in rows], tf.string)
    representations = representing.InferTensorRepresentationsFromMixedSchema(schema)
    features = {}
    for name, each in spec.items():
        source = representing.GetSourceValueColumnFromTensorRepresentation
        *struct, column = source(representations[name]).steps()
        if struct:
            features[name] = tf.io.parse_sequence_example(records, None, {column: each})[1][column]
        else:
            features[name] = tf.io.parse_example(records, {column: each})[column]
    return features


def contents(tensor, spec):
    if isinstance(tensor, tf.SparseTensor):
        # An axis with no declared size is as long as the batch happens to need.
        declared = [1, *getattr(spec, "size", [-1])]
        shape = tensor.dense_shape[tf.greater(declared, 0)].numpy().tolist()
        return [tensor.indices.numpy().tolist(), tensor.values.numpy().tolist(), shape]
    values = tensor.to_list() if isinstance(tensor, tf.RaggedTensor) else tensor.numpy().tolist()
    return [isinstance(tensor, tf.RaggedTensor), tensor.dtype.name, values]


def as_recorded(spec):
    """Whether a sparse feature is declared sorted or not, fullpass keeps the record's order."""
    return {
        name: each._replace(already_sorted=True) if isinstance(each, tf.io.SparseFeature) else each
        for name, each in spec.items()
    }


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_a_case_through_the_export(case, tmp_path):
    data = json.loads((case / "data.json").read_text())
    expected = json.loads((case / "expected.json").read_text())
    write_records(tmp_path / "train.tfrecord", map(encode_example, data["train"]))
    fitted = fp.analyze(
        case / "module.py", tmp_path / "train.tfrecord", schema=case / "schema.pbtxt"
    )
    fitted.save(tmp_path / "plain")
    if '"external"' in (tmp_path / "plain/fullpass.json").read_text():
        with pytest.raises(fp.ExportError, match=r"(?s)cannot call Python.*module\.py:\d+"):
            fitted.export(tmp_path / "written", to="saved-model")
        return
    fitted.export(tmp_path / "written", to="saved-model")
    folder = (tmp_path / "written").rename(tmp_path / "moved")

    theirs, ours = tft.TFTransformOutput(str(folder)), fullpass.tensorflow.TFTransformOutput(folder)
    raw_spec, spec = as_recorded(theirs.raw_feature_spec()), theirs.transformed_feature_spec()
    splits = [name for name in ("train", "eval") if name in data]
    raw = parse(
        [row for name in splits for row in data[name]], raw_spec, theirs.raw_metadata.schema
    )
    wanted = parse(
        [row for name in splits for row in expected[name]], spec, theirs.transformed_metadata.schema
    )
    want, got = (
        {name: contents(tensor, spec[name]) for name, tensor in features.items()}
        for features in (wanted, theirs.transform_raw_features(raw))
    )
    assert check.difference(want, got, data.get("tolerance", check.DEFAULT_TOLERANCE)) is None
    assert comparable(ours.raw_feature_spec()) == comparable(raw_spec)
    assert comparable(ours.transformed_feature_spec()) == comparable(spec)


def comparable(spec):
    """A default may be text or bytes, and alone or in a list."""

    def default(each):
        given = getattr(each, "default_value", None)
        return each if given is None else (*each[:2], tf.reshape(given, [-1]).numpy().tolist())

    return {name: default(each) for name, each in spec.items()}
