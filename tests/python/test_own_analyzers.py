"""`fp.combine`."""

import importlib.util
import traceback
from collections import Counter
from datetime import date

import numpy as np
import pyarrow as pa
import pytest

import fullpass as fp
from fullpass.compat import tf, tft

ROWS = [{"x": 1, "y": 10}, {"x": 2, "y": 20}, {"x": 3, "y": None}]


class Collect:
    """Keeps every batch, and gives what `extract` makes of each input's rows."""

    def __init__(self, extract):
        self.extract = extract

    def create_accumulator(self):
        return []

    def add_input(self, accumulator, batches):
        return [*accumulator, batches]

    def merge_accumulators(self, accumulators):
        return [batches for accumulator in accumulators for batches in accumulator]

    def extract_output(self, accumulator):
        return self.extract(*map(np.concatenate, zip(*accumulator, strict=True)))


def fit(combiner, dtypes, shapes, data=ROWS, **options):
    def function(inputs):
        results = fp.combine(list(inputs.values()), combiner, dtypes, shapes)
        return {str(number): result for number, result in enumerate(results)}

    return fp.analyze(function, data, **options)


def values(*arguments, **options):
    return list(fit(*arguments, **options).transform_row({}).values())


@pytest.mark.parametrize(
    "sums",
    [
        lambda x, y: [np.array([x.sum()], np.int32), np.array([y.sum()], np.float64)],
        lambda x, y: [[int(x.sum())], [int(y.sum())]],
    ],
    ids=["arrays", "lists of ints"],
)
def test_a_sum_of_two_outputs_has_the_declared_type(sums):
    fitted = fit(Collect(sums), ["int64", np.int64], [[1], [1]])
    table = fitted.transform(pa.table({"x": [0]}))
    assert [column.type.value_type for column in table.columns] == [pa.int64()] * 2
    assert table.to_pylist() == [{"0": [3], "1": [30]}]


@pytest.mark.parametrize("rows", [[[1, 2]], [[1], [2]], [[1, 2], [3, 4]]])
@pytest.mark.parametrize("form", [list, np.array, lambda rows: [rows], lambda r: [np.array(r)]])
def test_a_single_output_keeps_its_shape_in_a_list_or_bare(rows, form):
    assert values(Collect(lambda *_: form(rows)), ["int64"], [[None, None]]) == [rows]


def test_an_exact_total_past_int64_can_be_a_float():
    combiner = Collect(lambda *_: [2**70, [2**64, 1]])
    assert values(combiner, ["float64", "float32"], [[], [2]]) == [2.0**70, [2.0**64, 1]]


def test_batches_have_their_columns_types_and_no_nulls():
    table = pa.table(
        {
            "flag": [True, False, True],
            "small": pa.array([1, 2, None], pa.int8()),
            "pair": pa.array([[1, 2], [3, 4], [5, 6]], pa.list_(pa.float32(), 2)),
            "word": ["a", None, "c"],
            "tags": [[1], [2, 3], []],
            "day": [date(2024, 1, 1)] * 3,
        }
    )

    def describe(*arrays):
        return [[f"{array.dtype}{list(array.shape)}" for array in arrays]]

    assert values(Collect(describe), ["string"], [[None]], table) == [
        ["bool[1]", "int8[1]", "float32[1, 2]", "object[1]", "object[1]", "datetime64[us][1]"]
    ]


def test_it_may_come_before_and_after_other_analyzers_and_is_not_saved(tmp_path):
    class Commonest:
        def create_accumulator(self):
            return Counter()

        def add_input(self, counts, batches):
            x, mean = batches
            counts.update(x[x >= mean].tolist())
            return counts

        def merge_accumulators(self, all_counts):
            return sum(all_counts, Counter())

        def extract_output(self, counts):
            return [sorted(counts)]

    def function(inputs):
        x = inputs["x"]
        [high] = fp.combine([x, fp.mean(x)], Commonest(), ["int64"], [[None]])
        return {"y": fp.scale_to_0_1(fp.apply_buckets(x, high)), "high": high}

    fp.analyze(function, ROWS).save(tmp_path / "graph")
    assert fp.load(tmp_path / "graph").transform_row({"x": 2}) == {"y": 0.5, "high": [2, 3]}
    assert "Commonest" not in (tmp_path / "graph/fullpass.json").read_text()


def test_two_objects_of_one_class_are_two_analyzers():
    def function(inputs):
        ends = {"low": Collect(np.min), "high": Collect(np.max)}
        return {
            name: fp.combine([inputs["x"]], end, ["int64"], [[]], cache_key="1")[0]
            for name, end in ends.items()
        }

    assert fp.analyze(function, ROWS).transform_row({}) == {"low": 1, "high": 3}


@pytest.mark.parametrize("threads", [1, 4])
def test_accumulators_merge_in_the_order_of_the_rows(threads):
    table = pa.table({"x": np.arange(600_000)})
    in_order = Collect(lambda x: [np.array_equal(x, table["x"])])
    assert values(in_order, ["bool"], [[]], table, threads=threads) == [True]


@pytest.mark.parametrize(
    ("result", "dtype", "shape", "message"),
    [
        ([2.5], "int64", [], "output 1 of Collect is not int64: expected int64, found 2.5"),
        ([300], "uint8", [], "output 1 of Collect is not uint8"),
        ([2**70], "int64", [], "does not fit"),
        (["a"], "float32", [], "output 1 of Collect is not float32"),
        ([None], "float32", [], "missing"),
        ([[1, 2, 3]], "int64", [2], r"output 1 of Collect is not int64\[2\]"),
        ([[[1], [2, 3]]], "int64", [None, None], "output 1 of Collect"),
        ([{}], "int64", [], "output 1 of Collect"),
    ],
)
def test_a_result_that_cannot_be_converted_names_the_analyzer(result, dtype, shape, message):
    with pytest.raises(fp.DataError, match=message):
        fit(Collect(lambda *_: result), [dtype], [shape])


def test_mistakes_in_the_combiner_are_named():
    class Forgetful(Collect):
        def add_input(self, accumulator, batches):
            accumulator.append(batches)

    with pytest.raises(fp.DataError, match="Collect gave 1 outputs, not 2"):
        fit(Collect(lambda *_: [1]), ["int64"] * 2, [[]] * 2)
    with pytest.raises(fp.DataError, match="add_input must return the accumulator"):
        fit(Forgetful(None), ["int64"], [[]])
    with pytest.raises(fp.TraceError, match="lacks the method create_accumulator"):
        fit(object(), ["int64"], [[]])
    with pytest.raises(fp.TraceError, match="a dtype and a shape for each"):
        fit(Collect(None), ["int64"], [])


@pytest.mark.parametrize(
    "method", ["create_accumulator", "add_input", "merge_accumulators", "extract_output"]
)
def test_an_exception_keeps_its_traceback(method):
    def broken(*_):
        return 1 / 0

    combiner = Collect(len)
    setattr(combiner, method, broken)
    with pytest.raises(fp.DataError, match=r"(?s)ZeroDivisionError.*1 / 0.*Collect") as raised:
        fit(combiner, ["int64"], [[]], pa.table({"x": np.arange(600_000)}))
    assert traceback.extract_tb(raised.value.__cause__.__traceback__)[-1].name == "broken"


@pytest.mark.skipif(importlib.util.find_spec("apache_beam") is not None, reason="has Beam")
def test_a_ptransform_needs_beam():
    class Total(tft.beam.experimental.PTransformAnalyzer):
        pass

    def function(inputs):
        return {"y": tft.experimental.ptransform_analyzer([inputs["x"]], Total(), [tf.int64], [[]])}

    with pytest.raises(fp.TraceError, match="install apache-beam"):
        fp.analyze(function, ROWS)
