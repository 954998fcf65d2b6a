"""Uses an exported model as docs/exports.md says to, with no help from the package."""

import json
import tempfile
from datetime import datetime, timedelta, timezone
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pytest

import fullpass as fp

MISSING = -(2**63)
EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)
MARKERS = {"f": np.nan, "O": "", "i": MISSING}


class Model:
    def __init__(self, folder):
        path = Path(folder) / "transform_fn/model.onnx"
        self.proto = onnx.load(path)
        onnx.checker.check_model(self.proto, full_check=True)
        nodes = json.loads((Path(folder) / "fullpass.json").read_text())["nodes"]
        self.primitives = {node["apply"]["operator"]["name"] for node in nodes if "apply" in node}
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 4
        self.session = onnxruntime.InferenceSession(path, options)
        self.inputs = {port.name: port for port in self.proto.graph.input}
        self.outputs = {port.doc_string: port for port in self.proto.graph.output}

    @classmethod
    def of(cls, fitted):
        with tempfile.TemporaryDirectory() as folder:
            fitted.export(Path(folder) / "graph", to="onnx")
            return cls(Path(folder) / "graph")

    def run(self, rows):
        """An array for each feature."""
        feeds = {
            name: padded(port, [row.get(name) for row in rows])
            for name, port in self.inputs.items()
        }
        return dict(zip(self.outputs, self.session.run(None, feeds), strict=True))

    def assert_gives(self, rows, expected, tolerance=0):
        for name, found in self.run(rows).items():
            wanted = padded(self.outputs[name], [row[name] for row in expected], found.shape)
            assert found.shape == wanted.shape
            if found.dtype.kind == "f" and tolerance:
                tiny = np.finfo(found.dtype).tiny
                np.testing.assert_allclose(found, wanted, tolerance, tiny, err_msg=name)
            else:
                # As text, which tells -0 from 0.
                for row, got, want in zip(rows, found.tolist(), wanted.tolist(), strict=True):
                    assert repr(got) == repr(want), f"{name} of {row}"


def dtype_of(port):
    return onnx.helper.tensor_dtype_to_np_dtype(port.type.tensor_type.elem_type)


def shape_of(port):
    dims = port.type.tensor_type.shape.dim
    return [getattr(dim, kind) if (kind := dim.WhichOneof("value")) else None for dim in dims]


def padded(port, values, at_least=None):
    """Plain values as one array, with markers for what is missing."""
    items, shape = list(values), [len(values)]
    for axis, size in enumerate(shape_of(port)[1:], 1):
        if size is None:
            size = max([at_least[axis] if at_least else 0, *(len(x or []) for x in items)])
        items = [item for x in items for item in [*(x or []), *[None] * (size - len(x or []))]]
        shape.append(size)
    dtype = dtype_of(port)
    return np.array([plain(item, dtype) for item in items], dtype).reshape(shape)


def plain(item, dtype):
    if isinstance(item, datetime):
        return (item.replace(tzinfo=timezone.utc) - EPOCH) // timedelta(microseconds=1)
    if item is None:
        return MARKERS[dtype.kind]
    return item.decode() if isinstance(item, bytes) else item


def assert_exports(function, rows, schema=None, *, train=None, tolerance=0):
    """The model gives the engine's values, and fails where it does: alone, and in any batch."""
    fitted = fp.analyze(function, train or rows, schema=schema)
    model, accepted, expected = Model.of(fitted), [], []
    for row in rows:
        try:
            expected.append(fitted.transform_row(row))
        except fp.DataError:
            with pytest.raises(Exception, match="Non-zero status code"):
                model.run([row])
                pytest.fail(f"the model accepts {row}")
        else:
            accepted.append(row)
            model.assert_gives([row], expected[-1:], tolerance)
    assert accepted
    model.assert_gives(accepted, expected, tolerance)
    model.assert_gives([], [])
    return model
