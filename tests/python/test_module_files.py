"""Loading module files: their imports, their trainer code, and the process around them."""

import functools
import subprocess
import sys
import textwrap
from types import ModuleType

import pytest

import fullpass as fp
from fullpass._loading import tracer_for_function, tracer_for_module
from fullpass.compat import tf

ROWS = [{"x": 1.0}, {"x": 3.0}]
DOUBLE = """
import tensorflow as tf

def double(x):
    return tf.multiply(x, 2.0)
"""


@pytest.fixture
def write(tmp_path):
    def write(name, source=""):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(source))
        return path

    return write


def module(prelude, expression):
    body = f"def preprocessing_fn(inputs):\n    x = inputs['x']\n    return {{'y': {expression}}}\n"
    return f"{textwrap.dedent(prelude)}\n{body}"


def run(path):
    fitted = fp.analyze(path, ROWS, schema={"x": "float32"})
    return [row["y"] for row in fitted.transform(ROWS)]


@pytest.mark.parametrize(
    "prelude",
    [
        "import tensorflow; m = tensorflow.math",
        "import tensorflow.math as m",
        "import tensorflow.compat.v1 as m",
        "from tensorflow.compat import v2 as m",
        "from tensorflow import *; m = math",
        "import importlib; m = importlib.import_module('tensorflow.math')",
        "m = __import__('tensorflow')",
    ],
)
def test_every_spelling_of_the_import_gives_compat(write, prelude):
    assert run(write("m.py", module(prelude, "m.multiply(x, 2.0)"))) == [2, 6]


@pytest.mark.parametrize(
    "prelude",
    [
        "from helper import double",
        "from .helper import double",
        "from . import helper; double = helper.double",
        "from package.inner import double",
        "import package.inner; double = package.inner.double",
        "from project import helper; double = helper.double",
        "import importlib, helper; double = importlib.reload(helper).double",
        "import importlib; double = importlib.import_module('helper').double",
        "import sys, os; sys.path.append(os.path.dirname(__file__) + '/../lib'); from far import *",
        "def double(x):\n    import helper\n    return helper.double(x)",
        "def double(x):\n    import tensorflow as tf\n    return tf.multiply(x, 2.0)",
    ],
)
def test_the_users_other_files_get_compat_and_leave_no_trace(write, tmp_path, prelude):
    write("project/helper.py", DOUBLE)
    write("project/package/__init__.py")
    write("project/package/inner.py", "from .deeper import double")
    write("project/package/deeper.py", DOUBLE)
    write("lib/far.py", DOUBLE)
    path, search_path = write("project/m.py", module(prelude, "double(x)")), list(sys.path)

    assert tracer_for_module(path).tf_style
    assert run(path) == [2, 6]
    assert sys.path == search_path
    files = (str(vars(loaded).get("__file__")) for loaded in sys.modules.values())
    assert not [file for file in files if file.startswith(str(tmp_path))]
    assert "tensorflow" not in sys.modules
    assert not list(tmp_path.rglob("__pycache__"))


def test_the_process_keeps_its_own_tensorflow(write, monkeypatch):
    theirs = ModuleType("tensorflow")
    monkeypatch.setitem(sys.modules, "tensorflow", theirs)
    assert run(write("m.py", module(DOUBLE, "double(x)"))) == [2, 6]
    assert sys.modules["tensorflow"] is theirs


def test_siblings_of_the_same_name_do_not_collide(write):
    for factor in (2, 3):
        write(f"{factor}/settings.py", f"FACTOR = {factor}")
        path = write(f"{factor}/m.py", module("from settings import FACTOR", "x * FACTOR"))
        assert run(path) == [factor, 3 * factor]


def test_an_installed_helper_gets_compat_and_a_library_is_shared(write, tmp_path, monkeypatch):
    write("site-packages/team_features/__init__.py", "from team_ops import double")
    write("site-packages/team_ops.py", DOUBLE)
    write("site-packages/some_library.py", "calls = []")
    monkeypatch.syspath_prepend(tmp_path / "site-packages")
    prelude = "import team_features, some_library; some_library.calls.append(1)"
    assert run(write("project/m.py", module(prelude, "team_features.double(x)"))) == [2, 6]
    assert sys.modules.pop("some_library").calls == [1]
    assert "team_features" not in sys.modules


def test_helpers_in_an_unpacked_tfx_tree_resolve_without_its_library(write):
    write("tfx/__init__.py", "raise RuntimeError")
    write("tfx/v1/__init__.py", "raise RuntimeError")
    write("tfx/examples/birds/base.py", DOUBLE)
    prelude = """
        from tfx import v1 as tfx
        from tfx.examples.birds import base
        def run_fn(arguments: tfx.components.FnArgs): ...
    """
    assert run(write("tfx/examples/birds/m.py", module(prelude, "base.double(x)"))) == [2, 6]


def test_dataclasses_find_their_module(write):
    prelude = """
        from __future__ import annotations
        import dataclasses

        @dataclasses.dataclass
        class Settings:
            factor: float = 2.0
    """
    assert run(write("m.py", module(prelude, "x * Settings().factor"))) == [2, 6]


def test_trainer_code_loads(write):
    prelude = """
        from typing import List, Optional
        import absl, keras_tuner, tensorflow as tf
        import google.cloud.storage
        from absl import flags, logging
        from tensorflow.keras.layers import *
        from tfx_bsl.public import tfxio

        flags.DEFINE_float("factor", 2, "")
        logging.set_verbosity(logging.INFO)
        absl.logging.info("TensorFlow %s", tf.__version__)
        tf.compat.v1.logging.set_verbosity(tf.compat.v1.logging.ERROR)
        for gpu in tf.config.list_physical_devices("GPU"):
            tf.config.experimental.set_memory_growth(gpu, True)
        with tf.distribute.MirroredStrategy().scope():
            LOSS = tf.keras.losses.MeanSquaredError(name="loss")

        @tf.keras.utils.register_keras_serializable()
        class Model(tf.keras.Model, keras_tuner.HyperModel):
            @tf.function(input_signature=[tf.TensorSpec([None])])
            def call(self, x): ...

        def fit(a: tf.data.Dataset | None, b: List[tfxio.Options], c: Optional[tf.keras.Model]): ...
    """
    assert run(write("m.py", module(prelude, "x * flags.FLAGS.factor"))) == [2, 6]


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        ("tf.keras.layers.Dense(1)(x)", "tf.keras.layers.Dense is not supported"),
        ("LAYER(x)", "tf.keras.layers.Dense is not supported"),
        ("x * SIZE", "tf.data.AUTOTUNE is not supported"),
        ("x if SIZE else -x", "tf.data.AUTOTUNE is not supported"),
        ("x if SIZE == 2 else -x", "tf.data.AUTOTUNE is not supported"),
        ("[x for _ in LAYER]", "tf.keras.layers.Dense is not supported"),
        ("inputs[f'{SIZE}']", "tf.data.AUTOTUNE is not supported"),
        ("tf.image.resize(x)", "tf.image.resize is not supported.*tf.py_function"),
        ("hub.load('model')", "tensorflow_hub.load is not supported.*tf.py_function"),
        ("tf.math.multipy(x, x)", "did you mean tf.math.multiply"),
        ("tf.is_nan(x)", "did you mean tf.math.is_nan"),
    ],
)
def test_a_stand_in_that_preprocessing_needs_names_itself(write, expression, message):
    prelude = """
        import tensorflow as tf, tensorflow_hub as hub
        LAYER, SIZE = tf.keras.layers.Dense(1), 2 * tf.data.AUTOTUNE
    """
    with pytest.raises(fp.TraceError, match=message):
        run(write("m.py", module(prelude, expression)))


@pytest.mark.parametrize(
    ("source", "error", "message"),
    [
        ("x = (", fp.TraceError, r"m\.py:1 is not valid Python"),
        ("def preprocess_fn(inputs): ...", fp.UsageError, "preprocess_fn"),
        ("preprocessing_fn = 1", fp.UsageError, "must be a function"),
        ("import featuers", ModuleNotFoundError, "featuers"),
    ],
)
def test_a_bad_module_file_says_what_is_wrong(write, source, error, message):
    with pytest.raises(error, match=message):
        tracer_for_module(write("m.py", source))


def test_a_missing_module_file_is_named(tmp_path):
    with pytest.raises(fp.FileError, match=r"absent\.py"):
        tracer_for_module(tmp_path / "absent.py")


def test_a_native_module_does_not_import_compat(write):
    path = write("m.py", module("import fullpass as fp, numpy", "fp.abs(x)"))
    script = f"""
        import sys, fullpass as fp
        fp.analyze({str(path)!r}, {ROWS})
        assert "fullpass.compat" not in sys.modules
    """
    subprocess.run([sys.executable, "-c", textwrap.dedent(script)], check=True)


def test_a_module_reads_its_constants_through_gfile(write):
    write("factor.txt", "2\n")
    prelude = """
        import os, tensorflow as tf
        path = tf.io.gfile.join(os.path.dirname(__file__), "factor.txt")
        with tf.io.gfile.GFile(path, "rb") as f:
            SPEC = tf.io.FixedLenFeature([], tf.float32, float(tf.compat.as_text(f.read())))
    """
    assert run(write("m.py", module(prelude, "x * SPEC.default_value"))) == [2, 6]


def negate(inputs):
    return {"y": tf.negative(inputs["x"])}


class Indirect:
    def __call__(self, inputs):
        return self.work(inputs)

    def work(self, inputs):
        return negate(inputs)


def test_a_function_is_tf_style_if_it_reaches_compat():
    for function in (negate, lambda inputs: negate(inputs), functools.partial(negate), Indirect()):
        assert tracer_for_function(function).tf_style
    assert not tracer_for_function(lambda inputs: {"y": fp.abs(inputs["x"])}).tf_style


def test_a_function_that_reaches_tensorflow_itself_is_refused():
    tensorflow = ModuleType("tensorflow")
    with pytest.raises(fp.UsageError, match=r"from fullpass\.compat import tf, tft"):
        tracer_for_function(lambda inputs: {"y": tensorflow.abs(inputs["x"])})
