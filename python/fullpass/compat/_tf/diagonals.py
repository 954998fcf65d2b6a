"""The main diagonal of a matrix, or of one in each row."""

from __future__ import annotations

from typing import Any

from fullpass._errors import TraceError
from fullpass._trace import call
from fullpass.compat._registry import export, resolve
from fullpass.compat._tensors import AnyTensor, known, row_axis, wrap
from fullpass.compat._tensors.arguments import not_sparse

_tf = resolve("tf")


@export("tf.linalg.diag_part", v1=["tf.matrix_diag_part"])
def diag_part(
    input: Any,
    name: str = "diag_part",
    k: Any = 0,
    padding_value: Any = 0,
    align: str = "RIGHT_LEFT",
) -> AnyTensor:
    x = not_sparse(input)
    if known(k, "k") != 0:
        raise TraceError("only the main diagonal, k=0, is supported")
    axes = [row_axis(x, axis) for axis in (-2, -1)]
    if any(x.expr.dims[axis] == "ragged" for axis in axes):
        raise TraceError("expected a dense matrix, found a ragged one")
    height, width = (call("size_of_axis", x.expr, axis) for axis in axes)
    count = call("binary", height, "minimum", width, "fail")
    step = call("binary", width, "add", 1, "fail")
    positions = call("binary", call("range", 0, count, 1), "multiply", step, "fail")
    flat = wrap(call("flatten", x.expr, *axes), x.lead)
    diagonal: AnyTensor = _tf.gather(flat, positions, axis=-1)
    return diagonal


@export("tf.linalg.trace", v1=["tf.trace"])
def trace(x: Any, name: str | None = None) -> Any:
    return _tf.reduce_sum(diag_part(x), -1)
