"""What a module asks about types, structures, files and TensorFlow itself, as outputs."""

import os

import tensorflow as tf
import tensorflow_transform as tft

v1 = tf.compat.v1
HERE = os.path.dirname(os.path.abspath(__file__))

FEATURES = {
    "list": tf.io.VarLenFeature(tf.string),
    "steps": tf.io.FixedLenSequenceFeature([2], tf.float32, allow_missing=True),
    "sparse": tf.io.SparseFeature("index", "value", tf.float32, size=9),
    "ragged": tf.io.RaggedFeature(tf.int64, partitions=[tf.io.RaggedFeature.UniformRowLength(2)]),
}


def about_files():
    path = tf.io.gfile.join(HERE, "schema.pbtxt")
    with tf.io.gfile.GFile(path) as file:
        lines = file.readlines()
    try:
        with tf.io.gfile.GFile(path + ".absent") as file:
            absent = file.read()
    except tf.errors.NotFoundError:
        absent = "not found"
    return [
        len(lines),
        absent,
        tf.convert_to_tensor(tf.saved_model.Asset(path).asset_path).dtype.name,
        tf.io.gfile.exists(path),
        tf.io.gfile.isdir(path),
        "module.py" in tf.io.gfile.listdir(HERE),
        [os.path.basename(match) for match in tf.io.gfile.glob(HERE + "/*.pbtxt")],
    ]


def about_types(v):
    spec = tf.type_spec_from_value(tf.sparse.from_dense(v))
    wide = (tf.uint64, tf.float16, tf.bfloat16, tf.complex64, tf.complex128)
    return [
        isinstance(v.dtype, tf.DType),
        tf.as_dtype("int64").name,
        [(t.name, t.size, t.is_floating, t.is_complex, t == v.dtype) for t in wide],
        isinstance(spec, tf.SparseTensorSpec),
        isinstance(spec, tf.TypeSpec),
        tf.type_spec_from_value(v).shape.as_list(),
        tf.debugging.is_numeric_tensor(v),
        tf.get_static_value(v),
        tf.get_static_value(tf.constant([1, 2])).tolist(),
        tf.compat.dimension_value(v.shape[1]),
        v1.Dimension(3).value,
        [spec.dtype.name for spec in FEATURES.values()],
        [FEATURES["steps"].shape, FEATURES["sparse"].size, FEATURES["ragged"].partitions[0].length],
    ]


def about_structures():
    structure = {"b": (1, 2), "a": [3]}
    packed = tf.nest.pack_sequence_as(structure, ["x", "y", "z"])
    tf.nest.assert_same_structure(structure, packed)
    return [
        packed,
        tf.nest.is_nested(structure),
        tf.nest.is_nested("text"),
        tf.compat.as_bytes("é"),
        tf.compat.as_text(b"\xc3\xa9"),
        tf.compat.as_str_any(3),
        isinstance(b"", tf.compat.bytes_or_text_types),
    ]


def about_tensorflow():
    with tf.name_scope("outer"), tf.name_scope("inner"):
        scope = tf.get_current_name_scope()
    return [scope, tf.executing_eagerly(), tf.inside_function(), tft.__version__.split(".")[:2]]


def about_logging():
    log = v1.logging
    before = log.get_verbosity()
    log.set_verbosity(log.FATAL + 1)
    for write in (log.debug, log.info, log.warn, log.warning, log.error, log.fatal):
        write("%d features", len(FEATURES))
    log.log(log.INFO, "%s", "once")
    log.vlog(1, "%s", "in detail")
    log.log_if(log.WARN, "%s", True, "if so")
    log.log_first_n(log.INFO, "%s", 2, "at first")
    silenced = log.get_verbosity()
    log.set_verbosity(before)
    return [silenced, log.DEBUG, log.INFO, log.WARN, log.ERROR, log.FATAL]


def preprocessing_fn(inputs):
    v = inputs["v"]
    answers = {
        "files": about_files(),
        "logging": about_logging(),
        "types": about_types(v),
        "structures": about_structures(),
        "tensorflow": about_tensorflow(),
    }
    return {name: tf.fill(tf.shape(v)[:1], str(answer)) for name, answer in answers.items()}
