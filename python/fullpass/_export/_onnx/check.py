"""Runs a model in ONNX Runtime on the probe rows, and compares it with the engine."""

from __future__ import annotations

import os
from collections.abc import Sequence
from datetime import datetime
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fullpass._errors import ExportError
from fullpass._export._graph import Graph, Node, Type, elements, microseconds
from fullpass._export._onnx.features import carried_as, marker
from fullpass._export._probes import Probes
from fullpass._fitted import FittedTransform

_FATAL_ONLY = 4


def check(model: bytes, fitted: FittedTransform, graph: Graph) -> None:
    # It reads this as it is imported. Exporting should contact no one.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    probes = Probes.of(fitted, graph, _as_the_model_reads)
    feeds = {x.name: _array(x.type, [row[x.name] for row in probes.rows]) for x in graph.inputs}
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, _FATAL_ONLY
    try:
        session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
        if not probes.rows:
            return
        results = session.run(None, feeds)
    except Exception as cause:  # Its errors have no base of their own.
        raise ExportError(f"the export was not written: ONNX Runtime says {cause}") from cause
    found = {
        output.name: [_unpadded(output.node.type, row) for row in result[:, None]]
        for output, result in zip(graph.outputs, results, strict=True)
    }
    probes.check(found, lambda node, value: _unpadded(node.type, _array(node.type, [value])))


def _as_the_model_reads(node: Node, value: Any) -> Any:
    ty = node.type

    def is_marker(item: Any) -> bool:
        return item in (None, "", marker(ty)) or item != item

    def read(item: Any) -> Any:
        if isinstance(item, list):
            return [read(inner) for inner in item]
        item = item.decode(errors="ignore").encode() if isinstance(item, bytes) else item
        return None if ty.nullable and is_marker(item) else item

    value = read(value)
    if ty.is_ragged:
        value = value or []
        while value and all(map(is_marker, elements(value[-1]))):
            value.pop()
    return value


def _array(ty: Type, rows: Sequence[Any]) -> NDArray[Any]:
    """Plain values as the model carries them."""
    lists = list(rows)
    sizes = [len(rows)]
    for dim in ty.dims:
        size = max((len(items or []) for items in lists), default=0) if dim is None else dim
        lists = [item for items in lists for item in [*(items or []), *[None] * size][:size]]
        sizes.append(size)
    return np.array([_spelt(ty, item) for item in lists], carried_as(ty)).reshape(sizes)


def _spelt(ty: Type, item: Any) -> Any:
    item = marker(ty) if item is None else item
    if isinstance(item, datetime):
        return microseconds(item)
    return item.decode(errors="replace") if isinstance(item, bytes) else item


def _unpadded(ty: Type, batch_of_one: NDArray[Any]) -> Any:
    """The row as a plain value, less the markers that end its lists."""
    if ty.is_ragged:
        axis = ty.dims.index(None) + 1
        marked = np.isnan(batch_of_one) if ty.is_float else batch_of_one == _spelt(ty, None)
        length = 1 + max(np.nonzero(~marked)[axis], default=-1)
        batch_of_one = batch_of_one.take(range(length), axis)
    return batch_of_one.tolist()[0]
