"""A fitted transform's graph, node by node, as an ONNX model."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import onnx

from fullpass._errors import ExportError
from fullpass._export._graph import Graph, Node
from fullpass._export._onnx import features
from fullpass._export._onnx.model import model_of
from fullpass._export._onnx.rules import RULES
from fullpass._export._onnx.rules.edges import chain_before
from fullpass._export._onnx.step import NESTED_LISTS, Step
from fullpass._export._onnx.tensor import either, tensor
from fullpass._export._onnx.value import Value, held_as
from fullpass._export._thresholds import thresholds_after


def lower(graph: Graph) -> onnx.ModelProto:
    inputs = {node.name: features.input_port(node) for node in graph.inputs}
    if not inputs:
        raise ExportError("cannot export a transform that reads no input: ONNX would have no batch")
    names = features.output_names([output.name for output in graph.outputs], inputs)
    if "" in (*inputs, *names):
        raise ExportError("cannot export a feature whose name is empty, which ONNX forbids")
    batch = inputs[graph.inputs[0].name].tensor.size(0)
    thresholds = thresholds_after(graph, chain_before)

    values: dict[Node, Value] = {}
    for node in graph.nodes:
        if node.kind == "input":
            values[node] = features.read(node.type, inputs[node.name])
        elif node.kind == "apply":
            rule = RULES.find(node)
            if node.type.dims.count(None) > 1:
                node.refuse(NESTED_LISTS)
            for operand in node.inputs:
                if operand.kind == "constant":
                    _check_constant(operand, node)
                    values[operand] = values.get(operand) or _constant(operand)
            step = Step(node, values, batch, thresholds.get(node))
            values[node] = _settled(step, rule(step, *step.inputs))

    named = zip(graph.outputs, names, strict=True)
    outputs = [features.output_port(output, values[output.node], name) for output, name in named]
    return model_of(list(inputs.values()), outputs)


def _check_constant(constant: Node, user: Node) -> None:
    if None in constant.type.dims[1:]:
        user.refuse(NESTED_LISTS)
    # Such a key of a lookup does no harm: nothing equals it.
    if constant.type.dtype == "bytes" and user.name != "lookup":
        try:
            b" ".join(constant.array().flat).decode()
        except UnicodeDecodeError:
            user.refuse("one of its constants is not UTF-8, as ONNX strings must be; use ids")


def _constant(node: Node) -> Value:
    ty = node.type
    is_absent = ty.is_ragged and node.value is None
    length = len(node.value or []) if ty.is_ragged else 0
    shape = (1, *(length if size is None else size for size in ty.dims))
    count = int(np.prod(shape))
    data = tensor(np.resize(node.array(), count).reshape(shape), held_as(ty))
    nulls = tensor(np.resize(node.nulls(), count).reshape(shape), bool) if ty.nullable else None
    value = Value(data, ty.dims, nulls, absent=tensor(np.ones(1), bool) if is_absent else None)
    return value.with_lengths(0, tensor([length], np.int64)) if ty.is_ragged else value


def _settled(step: Step, value: Value) -> Value:
    """Drops what the node's type rules out, and marks the lists that are missing."""
    ty = step.node.type
    lengths = value.lengths if ty.is_ragged else None
    absent = None
    # As in the engine, an empty list that was computed from a missing value is missing.
    if ty.nullable and lengths is not None and step.node.name != "fill_missing":
        operands = zip(step.node.inputs, step.inputs, strict=True)
        missing = either(*(x.null_rows for node, x in operands if node.kind != "constant"))
        absent = None if missing is None else missing & lengths.equals(0)
    nulls = value.nulls if ty.nullable else None
    return replace(value, dims=ty.dims, nulls=nulls, lengths=lengths, absent=absent)
