"""A fitted graph, node by node, as TensorFlow ops."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

import numpy as np
import tensorflow as tf

from fullpass._export._graph import Graph, Node
from fullpass._export._saved_model import inputs, outputs
from fullpass._export._saved_model.column import Axis, Column, Shape, Tensor, conform
from fullpass._export._saved_model.dtypes import storage
from fullpass._export._saved_model.items import repeat_row
from fullpass._export._saved_model.rules import RULES
from fullpass._export._saved_model.sources import Sources
from fullpass._export._saved_model.step import Step
from fullpass._export._saved_model.tables import Tables
from fullpass._export._saved_model.vectors import either


def lower(
    graph: Graph, sources: Sources, tables: Tables, features: Mapping[str, Any]
) -> dict[str, Any]:
    """The transformed features, from the raw `features` of a function that is being traced."""
    lowering = _Lowering(sources, tables, features)
    for node in graph.nodes:
        if node.kind == "apply":
            lowering.column(node)
    columns = [lowering.in_every_row(output.node) for output in graph.outputs]
    steps = [lowering.step(output.node) for output in graph.outputs]
    return outputs.features(graph.outputs, steps, columns)


class _Lowering:
    def __init__(self, sources: Sources, tables: Tables, features: Mapping[str, Any]) -> None:
        self._sources, self._tables, self._features = sources, tables, features
        self._columns: dict[Node, Column] = {}

    def column(self, node: Node) -> Column:
        if node not in self._columns:
            # TensorFlow's own errors name the op, and so the user's line.
            label = f"{node.name}_at_{node.origin}" if node.origin else node.name
            with tf.name_scope(re.sub(r"^[^A-Za-z]|[^A-Za-z0-9_.]", ".", label) or "."):
                self._columns[node] = self._build(node)
        return self._columns[node]

    def in_every_row(self, node: Node) -> Column:
        column = self.column(node)
        if not column.is_shared:
            return column
        return repeat_row(column, inputs.rows(self._features[self._sources.row_counter().name]))

    def step(self, node: Node) -> Step:
        def operand(at: int) -> Column:
            column = self.column(node.inputs[at])
            if node.inputs[at].kind != "constant" and column.is_shared:
                # Counting rows from a sibling keeps this from depending on any other input.
                for sibling in (self.column(x) for x in node.inputs if x.kind != "constant"):
                    if not sibling.is_shared:
                        return repeat_row(column, sibling.shape.rows)
            return column

        return Step(node, operand, self.column, self._tables)

    def _build(self, node: Node) -> Column:
        if node.kind == "constant":
            return _constant(node)
        step = self.step(node)
        if source := self._sources.of(node):
            spec, name = source
            return inputs.column(step, spec, name, self._features[spec.name])
        built: Column = RULES.find(node)(step)
        shape = conform(built.shape, node.type.dims)
        if not node.type.nullable:
            return Column(built.values, shape)
        inherits = node.type.is_ragged and node.name not in ("fill_missing", "parse_feature")
        return Column(built.values, shape, built.nulls, _absent(step, shape) if inherits else None)


def _absent(step: Step, shape: Shape) -> Tensor:
    """The empty rows that were computed from a missing value."""
    columns = (step.input(at) for at, x in enumerate(step.node.inputs) if x.kind != "constant")
    missing = either(*(column.null_rows() for column in columns))
    if missing is None:
        return None
    return missing & tf.equal(shape.merged(0, step.node.type.dims.index(None) + 1).lengths, 0)


def _constant(node: Node) -> Column:
    shape, items = Shape(1), [node.value]
    for size in node.type.dims:
        lengths = np.array([len(item or ()) for item in items], np.int64)
        splits = tf.constant(np.cumsum([0, *lengths]), tf.int64) if size is None else None
        shape = shape.then(Axis(len(items), size, splits))
        items = [child for item in items for child in item or [None] * (size or 0)]
    dtype = storage(node.type.dtype)
    values = np.resize(node.array().astype(dtype.as_numpy_dtype), len(items))
    nulls = tf.constant([item is None for item in items]) if None in items else None
    absent = tf.constant([True]) if node.value is None and node.type.is_ragged else None
    return Column(tf.constant(values, dtype), shape, nulls, absent)
