"""Running the SavedModel on probe rows, which reach it as tf.Examples do."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from typing import Any

import numpy as np
import tensorflow as tf

from fullpass._errors import ExportError
from fullpass._export._graph import Graph, Node, Output, elements, microseconds
from fullpass._export._probes import Probes, Row
from fullpass._export._saved_model.features import Feature
from fullpass._export._saved_model.outputs import sparse_part
from fullpass._export._saved_model.sources import Sources
from fullpass._fitted import FittedTransform

Features = Mapping[str, Any]


def check(
    fitted: FittedTransform, graph: Graph, sources: Sources, run: Callable[[Features], Features]
) -> None:
    def as_given(node: Node, value: Any) -> Any:
        source = sources.of(node)
        if value is None and node.type.is_ragged:
            return []
        if value is None and source and source[0].kind == "dense" and source[0].default is None:
            return _blank(source[0])
        return _rounded(value)

    drawn = Probes.of(fitted, graph, as_given)
    kept = [at for at, row in enumerate(drawn.expected) if _can_be_stored(graph, row)]
    probes = Probes(graph, [drawn.rows[at] for at in kept], [drawn.expected[at] for at in kept])
    used = {source[0].name for node in graph.nodes if (source := sources.of(node))}
    given = {
        feature.name: tensor_of(feature, probes.rows if feature.name in used else [{}] * len(kept))
        for feature in sources.features
    }
    try:
        found = run(given)
    except tf.errors.OpError as error:
        problem = f"it fails on a row that the transform accepts: {error.message}"
        raise ExportError(f"the export was not written: {problem}") from error
    probes.check({output.name: plain(output, found) for output in graph.outputs}, as_stored)


def _can_be_stored(graph: Graph, row: Row) -> bool:
    """Only a list of floats can hold a null, so the export fails on a row with any other."""
    lists = (out for out in graph.outputs if out.node.type.dims and not out.node.type.is_float)
    return not any(None in elements(as_stored(out.node, row[out.name])) for out in lists)


def _blank(dense: Feature) -> list[Any]:
    return [b"" if dense.dtype == tf.string else 0] * math.prod(size or 0 for size in dense.sizes)


def _rounded(value: Any) -> Any:
    if isinstance(value, list):
        return [_rounded(item) for item in value]
    with np.errstate(over="ignore"):
        return float(np.float32(value)) if isinstance(value, float) else value


def as_stored(node: Node, value: Any) -> Any:
    """The engine's value of an output, as a tf.Example holds it."""

    def stored(value: Any, dims: Sequence[int | None]) -> Any:
        if dims:
            return [stored(item, dims[1:]) for item in value or [None] * (dims[0] or 0)]
        if value is None and node.type.dims and node.type.is_float:
            return math.nan
        return microseconds(value) if isinstance(value, datetime) else _rounded(value)

    return stored(value, node.type.dims)


def tensor_of(feature: Feature, rows: Sequence[Row]) -> Any:
    """What TensorFlow's parser makes of the rows' values of a feature."""
    name, spec = feature.columns[0], feature.parser_spec()
    if spec is None:
        spec = feature.type_spec()
        lists = [_encoded(row.get(name) or []) for row in rows]
        inner = tuple(spec.shape[spec.ragged_rank + 1 :])
        return tf.ragged.constant(lists, spec.dtype, spec.ragged_rank, inner or None)
    records = [_record(feature, row).SerializeToString() for row in rows]
    serialized = tf.constant(records, tf.string)
    if feature.kind == "sequence":
        return tf.io.parse_sequence_example(serialized, None, {name: spec})[1][name]
    return tf.io.parse_example(serialized, {name: spec})[name]


def _record(feature: Feature, row: Row) -> tf.train.SequenceExample:
    """It also reads as a tf.Example, which is a context alone."""
    record, first = tf.train.SequenceExample(), row.get(feature.columns[0])
    for name in feature.columns:
        dtype, value = feature.dtype if name == feature.columns[0] else tf.int64, row.get(name)
        # TensorFlow needs these even if the transform does not read them.
        if name not in row and feature.kind == "dense":
            value = _blank(feature)
        elif name not in row and feature.kind == "sparse":
            value = [0] * len(_values(first))
        if feature.kind == "sequence":
            for step in value or ():
                _put(record.feature_lists.feature_list[name].feature.add(), dtype, step)
        elif _values(value):
            _put(record.context.feature[name], dtype, value)
    return record


def _put(message: tf.train.Feature, dtype: tf.DType, value: Any) -> None:
    kind = {tf.string: "bytes_list", tf.float32: "float_list", tf.int64: "int64_list"}[dtype]
    getattr(message, kind).value.extend(_values(value))


def _values(value: Any) -> list[Any]:
    return [item for item in elements(_encoded(value)) if item is not None]


def _encoded(value: Any) -> Any:
    if isinstance(value, list):
        return [_encoded(item) for item in value]
    if isinstance(value, datetime):
        return microseconds(value)
    if isinstance(value, bool):
        return int(value)
    return value.encode() if isinstance(value, str) else value


def plain(output: Output, features: Features) -> list[Any]:
    """Each row's value of one of the engine's outputs."""
    part = sparse_part(output, "sparse_values") or sparse_part(output, "sparse_indices") or {}
    tensor = features[part.get("feature", output.name)]
    if isinstance(tensor, tf.Tensor):
        return list(tensor.numpy().tolist())
    if isinstance(tensor, tf.RaggedTensor):
        lists = tensor.to_list()
    else:
        indices, lists = tensor.indices.numpy(), [[] for _ in range(int(tensor.dense_shape[0]))]
        values = indices[:, part["axis"] + 1] if "axis" in part else tensor.values.numpy()
        for row, value in zip(indices[:, 0], values.tolist(), strict=True):
            lists[row].append(value)
    return [items if output.node.type.dims else next(iter(items), None) for items in lists]
