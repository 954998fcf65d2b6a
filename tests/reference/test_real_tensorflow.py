"""Module files in a process that has the real TensorFlow."""

import sys

import pytest
import tensorflow as tf

import fullpass as fp

MODULE = """
import tensorflow as tf
from tensorflow import keras

VOCABULARY = keras.layers.StringLookup()
VOCABULARY.set_vocabulary(["dark", "light"])

def brightness(png):
    mean = tf.reduce_mean(tf.cast(tf.io.decode_png(png), tf.float32))
    return mean, VOCABULARY("light" if mean > 100 else "dark")

def preprocessing_fn(inputs):
    types = [tf.float32, tf.int64]
    mean, kind = tf.map_fn(
        lambda png: tf.py_function(brightness, [png], types), inputs["png"], types
    )
    return {"mean": tf.reshape(mean, [-1]) / 2, "kind": tf.ensure_shape(kind, [None])}
"""


def test_py_function_uses_the_real_tensorflow(tmp_path):
    (tmp_path / "module.py").write_text(MODULE)
    images = (tf.fill([2, 2, 1], tf.constant(level, tf.uint8)) for level in (10, 200))
    rows = [{"png": tf.io.encode_png(image).numpy()} for image in images]
    fitted = fp.analyze(tmp_path / "module.py", rows, schema={"png": "bytes"})
    assert fitted.transform(rows) == [{"mean": 5, "kind": 1}, {"mean": 100, "kind": 2}]
    assert sys.modules["tensorflow"] is tf


def test_a_function_written_for_the_real_tensorflow_is_refused():
    with pytest.raises(fp.UsageError, match=r"fullpass\.compat"):
        fp.analyze(lambda inputs: {"y": tf.abs(inputs["x"])}, [{"x": 1}])
