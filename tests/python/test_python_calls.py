"""Python functions that are called on the data."""

import subprocess
import sys

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import fullpass as fp
from fullpass.compat import tf, tft

SCHEMA = {"x": "float32", "word": "string", "pair": "int64[2]", "list": "int64[*]"}
ROWS = [
    {"x": 1.0, "word": "a", "pair": [1, 2], "list": [1, 2]},
    {"x": 3.0, "word": "bc", "pair": [3, 4], "list": []},
]


def run(compute, rows=ROWS, schema=SCHEMA):
    """The one output, which must be the same in a batch and row by row."""
    fitted = fp.analyze(lambda inputs: {"y": compute(inputs)}, rows, schema=schema)
    batch = pa.table(fitted.transform(pa.Table.from_pylist(rows)))["y"].to_pylist()
    assert batch == [fitted.transform_row(row)["y"] for row in rows]
    return batch


def test_native_functions_get_arrays_and_never_nulls():
    def compute(inputs):
        return fp.apply_python(np.add, inputs["n"], fp.max(inputs["n"]), dtype="int64")

    assert run(compute, [{"n": 1}, {"n": None}, {"n": 5}], None) == [6, None, 10]


def test_native_lists_may_vary_in_length():
    def compute(inputs):
        def repeat(lists):
            return [np.repeat(values, 2) for values in lists]

        return fp.apply_python(repeat, inputs["list"], dtype="int64", shape=[None])

    assert run(compute) == [[1, 1, 2, 2], []]


def test_a_function_of_fitted_constants_is_called_once_and_not_needed_again(tmp_path):
    calls = []

    def halve(x):
        calls.append(x)
        return x / 2

    def preprocessing_fn(inputs):
        return {"y": inputs["x"] * fp.apply_python(halve, fp.max(inputs["x"]), dtype="float32")}

    fp.analyze(preprocessing_fn, ROWS, schema=SCHEMA).save(tmp_path / "graph")
    assert fp.load(tmp_path / "graph").transform_row({"x": 2.0}) == {"y": 3.0}
    assert calls == [3.0]


def test_closures_of_one_function_stay_apart():
    def compute(inputs):
        a, b = (
            fp.apply_python(lambda x, k=factor: x * k[0], inputs["x"], dtype="float32")
            for factor in ([2], [10])
        )
        return a + b

    assert run(compute) == [12, 36]


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda x: x[:1], "must return 2 rows, not 1"),
        (lambda x: x / 2, r"record 1.*expected int64, found 0\.5"),
        (lambda x: np.stack([x, x], 1), "expected int64"),
        (lambda x: 1 / 0, r"(?s)ZeroDivisionError.*test_python_calls\.py"),
    ],
)
def test_a_bad_result_or_an_exception_is_reported(function, message):
    with pytest.raises(fp.DataError, match=message):
        run(lambda inputs: fp.apply_python(function, inputs["x"], dtype="int64"))


def test_the_shape_comes_from_set_shape_ensure_shape_or_reshape():
    def summed(inputs):
        return tf.numpy_function(lambda pair: pair.sum(1), [inputs["pair"]], tf.int64)

    def with_set_shape(inputs):
        result = summed(inputs)
        result.set_shape([None])
        return result

    assert run(with_set_shape) == run(lambda i: tf.ensure_shape(summed(i), [None])) == [3, 7]
    assert run(lambda inputs: tf.reshape(summed(inputs), [-1, 1])) == [[3], [7]]
    with pytest.raises(fp.DataError, match=r"shape \[2\], not \[2, 2\].*set_shape"):
        run(summed)
    with pytest.raises(fp.DataError, match=r"shape \[2\], not \[2, 1\]"):
        run(lambda inputs: tf.ensure_shape(summed(inputs), [None, 1]))


def test_strings_are_bytes_in_arrays_of_objects():
    def shout(words):
        assert words.dtype == object
        return words + b"!"

    assert run(lambda i: tft.apply_pyfunc(shout, tf.string, False, "", i["word"])) == [
        b"a!",
        b"bc!",
    ]


def test_several_results_share_one_call():
    random = np.random.default_rng(0)

    def compute(inputs):
        def twice(x):
            noise = random.random(len(x), np.float32)
            return noise, noise

        a, b = tf.compat.v1.py_func(twice, [inputs["x"]], [tf.float32, tf.float32])
        return a - b

    assert run(compute) == [0, 0]


def test_flat_values_return_to_their_rows():
    def compute(inputs):
        lists = inputs["list"]
        return lists.with_values(tf.numpy_function(np.negative, [lists.values], tf.int64))

    assert run(compute) == [[-1, -2], []]


def test_py_function_sees_one_row_inside_map_fn():
    @tf.py_function(Tout=tf.int64)
    def measure(word, pair):
        return tf.constant(len(word.numpy()) + np.sum(pair), tf.int64)

    def compute(inputs):
        rows = (inputs["word"], inputs["pair"])
        sizes = tf.map_fn(lambda row: measure(*row), rows, fn_output_signature=tf.int64)
        return tf.reshape(sizes, [-1, 1])

    assert run(compute) == [[4], [9]]


def test_a_library_that_is_not_installed_is_named():
    def compute(inputs):
        return tf.py_function(lambda x: tf.image.resize(x), [inputs["x"]], tf.float32)

    with pytest.raises(fp.DataError, match=r"tf\.image\.resize needs TensorFlow installed"):
        run(compute)


MODULE = """
import fullpass as fp

def preprocessing_fn(inputs, custom_config):
    return {
        f"times_{k}": fp.apply_python(lambda x, k=k: x * k, inputs["x"], dtype="int64")
        for k in custom_config
    }
"""


def test_a_saved_transform_needs_its_module_file(tmp_path):
    module, graph = tmp_path / "module.py", tmp_path / "graph"
    module.write_text(MODULE)
    fp.analyze(module, [{"x": 1}], custom_config=[2, 3]).save(graph)

    with pytest.raises(fp.UsageError, match="needs its module file"):
        fp.load(graph)
    with pytest.raises(fp.UsageError, match="does not call <lambda> as it did"):
        fp.load(graph, module_file=module, custom_config=[2, 4])
    loaded = fp.load(graph, module_file=module, custom_config=[3, 2])
    assert loaded.transform_row({"x": 5}) == {"times_2": 10, "times_3": 15}

    (tmp_path / "more.csv").write_text("x\n7\n")
    command = [sys.executable, "-m", "fullpass", "transform", graph, "--output", tmp_path / "out"]
    command += ["--input", tmp_path / "more.csv"]
    assert "--module-file" in subprocess.run(command, capture_output=True, text=True).stderr
    subprocess.run([*command, "--module-file", module, "--custom-config", "[2, 3]"], check=True)
    (shard,) = (tmp_path / "out").rglob("*.parquet")
    assert pq.read_table(shard).to_pylist() == [{"times_2": 14, "times_3": 21}]
