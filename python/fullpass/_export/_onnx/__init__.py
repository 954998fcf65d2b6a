"""A fitted transform as one model of standard ONNX operators."""

from __future__ import annotations

from pathlib import Path

import onnx
from google.protobuf.message import EncodeError

from fullpass._errors import ExportError
from fullpass._export._graph import Graph
from fullpass._export._onnx.check import check
from fullpass._export._onnx.lowering import lower
from fullpass._fitted import FittedTransform


def write(fitted: FittedTransform, folder: Path) -> None:
    """Adds transform_fn/model.onnx to a saved transform, once ONNX Runtime has agreed with it."""
    graph = Graph.of(fitted)
    model = _serialized(lower(graph))
    check(model, fitted, graph)
    (folder / "transform_fn").mkdir(exist_ok=True)
    (folder / "transform_fn/model.onnx").write_bytes(model)


def _serialized(model: onnx.ModelProto) -> bytes:
    too_large = ExportError("cannot export past ONNX's limit of 2 GB; give vocabularies a top_k")
    try:
        serialized: bytes = model.SerializeToString()
    except EncodeError:
        raise too_large from None
    if len(serialized) > onnx.checker.MAXIMUM_PROTOBUF:
        raise too_large
    return serialized
