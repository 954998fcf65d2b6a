"""`tft.experimental.ptransform_analyzer` on the real Beam."""

import pytest

import fullpass as fp

IMPORTS = """
import os
import apache_beam as beam
import numpy as np
import tensorflow as tf
import tensorflow_transform as tft
import tensorflow_transform.beam as tft_beam
"""
ROWS = [{"x": 1, "y": 10, "s": "a"}, {"x": 2, "y": 20, "s": "b"}, {"x": 6, "y": 30, "s": "a"}]
SCHEMA = {"x": "int64", "y": "int64", "s": "string"}


@pytest.fixture
def fit(tmp_path):
    def fit(module, data=ROWS, schema=SCHEMA, **options):
        (tmp_path / "module.py").write_text(IMPORTS + module)
        return fp.analyze(tmp_path / "module.py", data, schema=schema, **options)

    return fit


SUMS = """
class Sums(tft_beam.experimental.PTransformAnalyzer):
    def __init__(self):
        super().__init__()

    def expand(self, batches):
        assert os.path.isdir(self.base_temp_dir)
        totals = (
            batches
            | beam.Map(lambda batch: np.sum(batch, axis=1))
            | beam.CombineGlobally(lambda parts: np.sum(list(parts), axis=0))
            | beam.FlatMap(self.tagged).with_outputs("x", "y")
        )
        return totals.x, totals.y

    @staticmethod
    def tagged(totals):
        return [beam.pvalue.TaggedOutput(tag, RESULT) for tag, total in zip("xy", totals)]

def preprocessing_fn(inputs):
    x, y = tft.experimental.ptransform_analyzer(
        [inputs["x"], inputs["y"]], Sums(), [tf.int64, tf.int64], [[1], [1]]
    )
    return {"x": inputs["x"][:, None] + x, "y": inputs["y"][:, None] + y}
"""


@pytest.mark.parametrize("result", ["np.array([total])", "[int(total)]"])
def test_a_sum_of_two_outputs_is_int64(fit, result):
    fitted = fit(SUMS.replace("RESULT", result))
    assert fitted.outputs == {"x": "int64[1]", "y": "int64[1]"}
    assert fitted.transform_row({"x": 0, "y": 0}) == {"x": [9], "y": [60]}


def test_errors_name_the_analyzer_or_the_users_line(fit):
    with pytest.raises(fp.DataError, match="output 1 of Sums is not int64"):
        fit(SUMS.replace("RESULT", "[0.5]"))
    with pytest.raises(fp.DataError, match=r"(?s)ZeroDivisionError.*module\.py.*Sums"):
        fit(SUMS.replace("RESULT", "1 // 0"))


def test_an_output_may_be_a_vocabulary_file_of_flat_values(fit):
    module = """
class Tokens(tft_beam.experimental.PTransformAnalyzer):
    def expand(self, batches):
        tokens = batches | beam.FlatMap(lambda batch: batch[0]) | beam.Distinct()
        return tokens | beam.combiners.ToList() | beam.Map(self.write)

    def write(self, tokens):
        path = os.path.join(self.base_temp_dir, "tokens")
        with open(path, "wb") as file:
            file.write(b"".join(token + b"\\n" for token in sorted(tokens)))
        return path

def preprocessing_fn(inputs):
    [path] = tft.experimental.ptransform_analyzer(
        [inputs["s"].values], Tokens(), [tf.string], [[]], output_asset_default_values=[b"x"]
    )
    return {"ids": tft.apply_vocabulary(inputs["s"], path)}
"""
    fitted = fit(module, [{"s": ["c", "a"]}, {"s": []}, {"s": ["b"]}], {"s": "string[*]"})
    assert fitted.transform_row({"s": ["c", "z", "a"]}) == {"ids": [2, -1, 0]}


def test_a_missing_list_takes_no_value_from_another_input(fit):
    module = """
def preprocessing_fn(inputs):
    sums = beam.Map(lambda batch: [values.sum() for values in batch])
    values = [inputs["a"].values, inputs["b"].values]
    [both] = tft.experimental.ptransform_analyzer(values, sums, [tf.int64], [[2]])
    return {"a": both[0], "b": both[1]}
"""
    rows = [{"a": [1, 2], "b": None}, {"a": None, "b": [10]}, {"a": [4], "b": [20]}]
    fitted = fit(module, rows, {"a": "int64[*]?", "b": "int64[*]?"})
    assert fitted.transform_row({}) == {"a": 7, "b": 30}


MEAN = """
def count(batch):
    with open(os.path.join(os.path.dirname(__file__), "log"), "a") as log:
        log.write(".")
    return np.array([batch[0].sum() * 1, batch[0].size])

def preprocessing_fn(inputs):
    analyzer = tft.experimental.CacheablePTransformAnalyzer(
        make_accumulators_ptransform=beam.Map(count),
        merge_accumulators_ptransform=beam.CombineGlobally(lambda parts: sum(parts)),
        extract_output_ptransform=beam.Map(lambda pair: pair[0] / pair[1]),
        cache_coder=tft.experimental.SimpleJsonPTransformAnalyzerCacheCoder(),
    )
    [mean] = tft.experimental.ptransform_analyzer([inputs["x"]], analyzer, [tf.float32], [[]])
    return {"y": tf.cast(inputs["x"], tf.float32) - mean}
"""


def test_the_cacheable_form(fit):
    assert fit(MEAN).transform_row({"x": 0}) == {"y": -3}


def test_the_cacheable_form_reads_only_new_files_until_its_code_changes(fit, tmp_path):
    def mean_and_reads(module, *names):
        (tmp_path / "log").write_text("")
        files = [tmp_path / name for name in names]
        fitted = fit(module, files, {"x": "int64"}, cache=tmp_path / "cache")
        return -fitted.transform_row({"x": 0})["y"], len((tmp_path / "log").read_text())

    for name, text in {"a.csv": "x\n1\n3\n", "b.csv": "x\n8\n"}.items():
        (tmp_path / name).write_text(text)
    assert mean_and_reads(MEAN, "a.csv") == (2, 1)
    assert mean_and_reads(MEAN, "a.csv", "b.csv") == (4, 1)
    assert mean_and_reads(MEAN.replace("* 1", "* 2"), "a.csv", "b.csv") == (8, 2)
