"""Batches as a tf.data.Dataset, beside the real TFXIO."""

import inspect
import shutil

import numpy as np
import pytest
import tensorflow as tf
import tensorflow_transform
from tfx_bsl.tfxio import dataset_options, tf_example_record

import fullpass as fp

ROWS = [{"id": n, "note": " ".join("abcde"[: n % 5]), "fare": n / 4} for n in range(11)]
TYPES = {"id": "int64", "note": "bytes", "fare": "float32"}


def preprocessing_fn(inputs):
    words = fp.split(inputs["note"])
    ids = fp.compute_and_apply_vocabulary(words, num_oov_buckets=1)
    return inputs | {
        "ids": ids,
        "first": fp.pad_or_truncate(ids, 2),
        "letters": fp.cast(fp.unicode_decode(words), "int64"),
        "pairs": fp.stack([ids, ids], axis=-1),
        "sparse": fp.sparse(fp.cast(ids, "float32"), [fp.positions(ids)], [6]),
    }


@pytest.fixture(scope="module")
def output(tmp_path_factory):
    folder = tmp_path_factory.mktemp("job") / "out"
    fp.run(preprocessing_fn, analyze=ROWS, schema=TYPES, output=folder, format="tfrecord-gzip")
    return folder


def plain(tensor):
    if isinstance(tensor, tf.SparseTensor):
        parts = (tensor.indices, tensor.values, tensor.dense_shape)
        return "sparse", tensor.dtype, [part.numpy().tolist() for part in parts]
    if isinstance(tensor, tf.RaggedTensor):
        return "ragged", tensor.dtype, tensor.to_list()
    return "dense", tensor.dtype, tensor.numpy().tolist()


def contents(dataset):
    return [tf.nest.map_structure(plain, batch) for batch in dataset]


def from_tfxio(output, **options):
    schema = tensorflow_transform.TFTransformOutput(
        str(output / "transform_graph")
    ).transformed_metadata.schema
    pattern = f"{output}/transformed_examples/Split-train/*.gz"
    tfxio = tf_example_record.TFExampleRecord(pattern, schema=schema, telemetry_descriptors=["t"])
    return tfxio.TensorFlowDataset(dataset_options.TensorFlowDatasetOptions(**options))


def test_the_options_have_the_names_and_defaults_of_tfxio():
    ours = inspect.signature(fp.Dataset.batches).parameters
    for name, default in dataset_options.TensorFlowDatasetOptions(1)._asdict().items():
        if name != "batch_size":
            assert ours[name].default == (None if default == tf.data.AUTOTUNE else default)


@pytest.mark.parametrize(
    "options",
    [
        {"batch_size": 4, "num_epochs": 2, "label_key": "fare"},
        {"batch_size": 4, "num_epochs": 1, "drop_final_batch": True},
        {"batch_size": 1, "num_epochs": None, "label_key": "sparse"},
    ],
)
def test_the_tensors_are_those_of_tfxio(output, options):
    options = options | {"shuffle": False}
    ours = fp.read(output / "transformed_examples/Split-train").batches(**options).to_tensorflow()
    theirs = from_tfxio(output, **options)
    assert contents(ours.take(15)) == contents(theirs.take(15))
    dense = [tf.nest.flatten(dataset.element_spec) for dataset in (ours, theirs)]
    dense = [[spec for spec in specs if isinstance(spec, tf.TensorSpec)] for specs in dense]
    assert dense[0] == dense[1]


def test_a_split_that_tfx_wrote_has_its_schema_found(output, tmp_path):
    split = tmp_path / "transformed_examples/7/Split-train"
    metadata = "transformed_metadata"
    shutil.copytree(output / "transformed_examples/Split-train", split)
    shutil.copytree(
        output / "transform_graph" / metadata, tmp_path / "transform_graph/7" / metadata
    )
    options = {"batch_size": 5, "num_epochs": 1, "shuffle": False}
    ours = fp.read(split).batches(**options).to_tensorflow()
    assert contents(ours) == contents(from_tfxio(output, **options))


def test_keras_trains_on_it_and_each_epoch_is_reshuffled(output):
    data = fp.read(output / "transformed_examples/Split-train", columns=["id", "fare"])
    dataset = data.batches(11, num_epochs=1, shuffle_seed=0, label_key="fare").to_tensorflow()
    first, second = ([features["id"].numpy().tolist() for features, _ in dataset] for _ in range(2))
    assert first != second and sorted(*first) == sorted(*second)

    inputs = {"id": tf.keras.Input((), name="id")}
    line = tf.keras.layers.Dense(1, use_bias=False)
    model = tf.keras.Model(inputs, line(tf.keras.layers.Reshape([1])(inputs["id"])))
    model.compile(tf.keras.optimizers.SGD(0.01), "mse")
    model.fit(data.batches(4, label_key="fare").to_tensorflow(), steps_per_epoch=100, verbose=0)
    np.testing.assert_allclose(line.get_weights()[0], [[0.25]], atol=1e-3)


def test_a_null_that_no_tensor_holds_is_named():
    dataset = fp.read([{"word": "a"}, {"word": None}]).batches(2).to_tensorflow()
    with pytest.raises(tf.errors.OpError, match=r"record 2, column 'word'.*impute"):
        next(iter(dataset))
