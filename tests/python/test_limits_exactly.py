"""The limits on parameters, keys and values lie exactly where docs/limits.md says."""

import json
import struct

import pyarrow as pa
import pytest

import fullpass as fp

SCHEMA = {"s": "string", "x": "float64"}
ROWS = [{"s": "a", "x": 1.0}]


def matching(pattern):
    return lambda inputs: fp.regex_full_match(inputs["s"], pattern)


PARAMETERS = {
    "tokens in an n-gram": (1024, lambda n: lambda c: fp.ngrams(fp.split(c["s"]), (1, n))),
    "width of as_string": (4096, lambda n: lambda c: fp.as_string(c["x"], width=n)),
    "precision of as_string": (4096, lambda n: lambda c: fp.as_string(c["x"], precision=n)),
    "groups in a pattern": (100, lambda n: matching("(" * n + "a" + ")" * n)),
    "repeats in a pattern": (1000, lambda n: matching(f"a{{{n}}}")),
}


@pytest.mark.parametrize("case", PARAMETERS)
def test_a_parameter_may_reach_its_limit_but_not_pass_it(case):
    limit, make = PARAMETERS[case]
    fitted = fp.analyze(lambda inputs: {"y": make(limit)(inputs)}, ROWS, schema=SCHEMA)
    assert fitted.transform_row(ROWS[0])["y"] is not None
    with pytest.raises(fp.Error, match=str(limit)):
        fp.analyze(lambda inputs: {"y": make(limit + 1)(inputs)}, ROWS, schema=SCHEMA)


@pytest.mark.parametrize(
    ("limit", "dtype", "function"),
    [
        (2**14, f"float64[{2**14 + 1}]", fp.covariance),
        (2**14, f"float64[{2**14 + 1}]", fp.pca),
        (2**20, "float64", lambda x: fp.scale_to_quantile(x, num_quantiles=2**20 + 1)),
        (2**31, "float64", lambda x: fp.quantiles(x, 2**40)),
    ],
)
def test_an_analyzer_past_its_limit_is_refused_before_any_row_is_read(limit, dtype, function):
    with pytest.raises(fp.Error, match=str(limit)):
        fp.analyze(lambda inputs: {"y": function(inputs["x"])}, [], schema={"x": dtype})


def test_the_positions_that_have_statistics_of_their_own():
    def function(inputs):
        column = fp.sparse(inputs["x"], [inputs["at"]], [2**26 + 1])
        return {"y": fp.mean(column, reduce_instance_dims=False)}

    with pytest.raises(fp.TraceError, match=f"the limit is {2**26}"):
        fp.analyze(function, [], schema={"x": "float64[*]", "at": "int64[*]"})


@pytest.mark.slow
def test_the_compiled_size_of_a_pattern():
    with pytest.raises(fp.TraceError, match="it is too large"):
        fp.analyze(lambda inputs: {"y": matching(r"\pL{1000}" * 8)(inputs)}, ROWS, schema=SCHEMA)


def test_a_json_key_with_those_around_it(tmp_path):
    def read(length):
        (tmp_path / "a.jsonl").write_text(json.dumps({"a": {"k" * (length - 2): 1}}))
        return fp.read(tmp_path / "a.jsonl").to_arrow()

    assert [len(name) for name in read(4096).column_names] == [4096]
    with pytest.raises(fp.DataError, match="longer than 4096 bytes"):
        read(4097)


@pytest.mark.parametrize("wrap", [lambda value: [value], lambda value: {"k": value}])
def test_the_nesting_of_a_python_value(wrap):
    def read(depth):
        value = 1
        for _ in range(depth):
            value = wrap(value)
        return fp.read([{"x": value}]).to_arrow()

    assert read(31).num_rows == 1
    with pytest.raises(fp.Error, match="32 deep"):
        read(33)


def test_the_rows_of_an_arrow_batch(tmp_path):
    sink, table = pa.BufferOutputStream(), pa.table({"x": pa.nulls(12345)})
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write_table(table)
    content = sink.getvalue().to_pybytes().replace(*(struct.pack("<q", n) for n in (12345, 2**31)))
    (tmp_path / "a.arrows").write_bytes(content)
    with pytest.raises(fp.DataError, match="impossible length"):
        fp.read(tmp_path / "a.arrows").to_arrow()
