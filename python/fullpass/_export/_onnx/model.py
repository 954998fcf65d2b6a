"""Expressions, written down as an ONNX model."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import count
from typing import Any, NamedTuple

import onnx
from numpy.typing import NDArray
from onnx import helper

from fullpass import __version__
from fullpass._export._onnx.tensor import Tensor

# The first versions to have the string operators.
_OPSET, _IR_VERSION = 20, 9
_ML_DOMAIN, _ML_OPSET, _ML_OPERATORS = "ai.onnx.ml", 3, {"LabelEncoder"}
_RESULT_COUNTS = {"StringSplit": 2, "TopK": 2}


class Port(NamedTuple):
    """An input or output of the model, and the feature that it carries."""

    name: str
    feature: str
    dims: tuple[int | None, ...]
    tensor: Tensor

    def described(self) -> onnx.ValueInfoProto:
        kind = helper.np_dtype_to_tensor_dtype(self.tensor.dtype)
        return helper.make_tensor_value_info(self.name, kind, ["batch", *self.dims], self.feature)


def model_of(inputs: Sequence[Port], outputs: Sequence[Port]) -> onnx.ModelProto:
    model = helper.make_model(
        helper.make_graph(
            [], "fullpass", [p.described() for p in inputs], [p.described() for p in outputs]
        ),
        ir_version=_IR_VERSION,
        opset_imports=[helper.make_opsetid("", _OPSET)],
        producer_name="fullpass",
        producer_version=__version__,
    )
    writer = _Writer(model.graph, inputs, {port.name for port in (*inputs, *outputs)})
    for port in outputs:
        model.graph.node.append(
            helper.make_node("Identity", [writer.name_of(port.tensor)], [port.name])
        )
    if any(node.domain == _ML_DOMAIN for node in model.graph.node):
        model.opset_import.append(helper.make_opsetid(_ML_DOMAIN, _ML_OPSET))
    return model


class _Writer:
    def __init__(self, graph: onnx.GraphProto, inputs: Sequence[Port], taken: set[str]) -> None:
        self.graph = graph
        self.results = {port.tensor: [port.name] for port in inputs}
        self.constants: dict[bytes, str] = {}
        names = (f"fullpass/{number}" for number in count())
        self.unused_names: Iterator[str] = (name for name in names if name not in taken)

    def name_of(self, wanted: Tensor) -> str:
        """Writes all that it needs, without recursion, since a graph can be deep."""
        pending = [wanted]
        while pending:
            if unwritten := [x for x in pending[-1].inputs if x not in self.results]:
                pending += reversed(unwritten)
            elif (ready := pending.pop()) not in self.results:
                self.results[ready] = self._write(ready)
        return self.results[wanted][0]

    def _write(self, x: Tensor) -> list[str]:
        if x.array is not None:
            return [self._constant(x.array)]
        if x.kind == "result":
            return [self.results[x.inputs[0]][x.attributes["position"]]]
        results = [next(self.unused_names) for _ in range(_RESULT_COUNTS.get(x.kind, 1))]
        operands = [self.results[operand][0] for operand in x.inputs]
        name = f"{x.name} ({results[0]})" if x.name else results[0]
        domain = _ML_DOMAIN if x.kind in _ML_OPERATORS else None
        self.graph.node.append(
            helper.make_node(x.kind, operands, results, name, domain=domain, **x.attributes)
        )
        return results

    def _constant(self, array: NDArray[Any]) -> str:
        if array.dtype == object:
            proto = onnx.TensorProto(
                data_type=onnx.TensorProto.STRING, dims=array.shape, string_data=array.flat
            )
        else:
            proto = onnx.numpy_helper.from_array(array)
        content = proto.SerializeToString()
        if content not in self.constants:
            proto.name = self.constants[content] = next(self.unused_names)
            self.graph.initializer.append(proto)
        return self.constants[content]
