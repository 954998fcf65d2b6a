"""Holds a SavedModel to the engine's values and errors, on rows that a test chooses."""

import math
import tempfile
from functools import reduce

import numpy as np
import pytest
import tensorflow as tf

import fullpass as fp
from fullpass._export._graph import Graph
from fullpass._export._saved_model.check import as_stored, plain, tensor_of
from fullpass._export._saved_model.features import RAW_SCHEMA, read_features


def assert_exports(function, rows, schema, tolerance=0):
    """Checks one batch, single rows and no rows, and gives the primitives that were lowered."""
    function, rows, schema = _carried_by_examples(function, rows, schema)
    fitted = fp.analyze(function, rows, schema=schema)
    graph = Graph.of(fitted)
    with tempfile.TemporaryDirectory() as folder:
        fitted.export(f"{folder}/graph", to="saved-model")
        model = tf.saved_model.load(f"{folder}/graph/transform_fn")
        features = read_features(f"{folder}/graph/{RAW_SCHEMA}")

    def run(batch):
        return model.transform_fn({each.name: tensor_of(each, batch) for each in features})

    accepted = []
    for row in rows:
        try:
            accepted.append((row, fitted.transform_row(row)))
        except fp.DataError:
            with pytest.raises((tf.errors.InvalidArgumentError, tf.errors.DataLossError)):
                run([row])
                pytest.fail(f"the SavedModel accepts {row}")
    assert accepted
    for batch in [accepted, *([pair] for pair in accepted[:: 1 + len(accepted) // 8]), []]:
        found = run([row for row, _ in batch])
        for output in graph.outputs:
            for (row, expected), value in zip(batch, plain(output, found), strict=True):
                wanted = as_stored(output.node, expected[output.name])
                assert _same(value, wanted, tolerance), (
                    f"{output.name} of {row}: {value}, not {wanted}"
                )
    return {node.name for node in graph.nodes if node.kind == "apply"}


def _same(found, wanted, tolerance):
    if isinstance(found, list) and isinstance(wanted, list):
        pairs = zip(found, wanted, strict=False)
        return len(found) == len(wanted) and all(_same(*pair, tolerance) for pair in pairs)
    if isinstance(found, float) and isinstance(wanted, float):
        # TensorFlow flushes subnormal numbers to zero.
        is_close = math.isclose(found, wanted, rel_tol=tolerance, abs_tol=2.0**-126)
        return is_close or (math.isnan(found) and math.isnan(wanted))
    return found == (wanted.encode() if isinstance(wanted, str) else wanted)


def _carried_by_examples(function, rows, schema):
    """The same test with float32 values, and the nulls within lists in columns of their own."""
    lists = [name for name, kind in schema.items() if kind.endswith("]?")]
    blanks = {name: "" if schema[name].startswith(("string", "bytes")) else 0 for name in lists}

    def carried(row):
        row = {name: _mapped(value, _as_float32) for name, value in row.items()}
        for name in lists:
            row[f"{name} is absent"], given = row[name] is None, row[name] or []
            row[f"{name} is null"] = _mapped(given, lambda item: item is None)
            row[name] = _mapped(given, lambda item, name=name: item or blanks[name])
        return row

    def with_nulls(inputs):
        columns = dict(inputs)
        for name in lists:
            masked = fp.where(inputs[f"{name} is null"], None, inputs[name])
            only = fp.where(inputs[f"{name} is absent"], None, fp.constant(0, "int64"))
            columns[name] = fp.gather(fp.expand_dims(masked, 0), only)
        parts = (_without_nulls(name, result) for name, result in function(columns).items())
        return reduce(dict.__or__, parts)

    types = {
        name: kind.removesuffix("?") if name in lists else kind for name, kind in schema.items()
    }
    for name in lists:
        types[f"{name} is null"] = "bool" + types[name][types[name].index("[") :]
        types[f"{name} is absent"] = "bool"
    return with_nulls, [carried(row) for row in rows], types


def _without_nulls(name, result):
    expr = getattr(result, "_expr", None)
    if expr is None or not (expr.nullable and expr.dims) or expr.sparse:
        return {name: result}
    blank = {"string": "", "bytes": "", "bool": False}.get(expr.dtype, 0)
    parts = {name: fp.fill_missing(result, blank), f"nulls of {name}": fp.is_missing(result)}
    return {**parts, f"length of {name}": fp.lengths(result)}


def _mapped(value, function):
    return (
        [_mapped(item, function) for item in value] if isinstance(value, list) else function(value)
    )


def _as_float32(value):
    with np.errstate(over="ignore"):
        return float(np.float32(value)) if isinstance(value, float) else value
