"""Norms, and lists scaled to have a given one."""

from __future__ import annotations

import math
from typing import Any

from fullpass._errors import TraceError
from fullpass._trace import call
from fullpass.compat._registry import export
from fullpass.compat._tensors import AnyTensor, convert, known, row_axis, wrap
from fullpass.compat._tensors.arguments import known_list, not_sparse
from fullpass.compat._tf.arithmetic import maximum
from fullpass.compat._tf.reductions import Reduction, reduce_max, reduce_sum
from fullpass.compat._tf.reshaping import squeeze


@export("tf.norm", "tf.linalg.norm")
def norm(
    tensor: Any,
    ord: Any = "euclidean",
    axis: Any = None,
    keepdims: Any = None,
    name: str | None = None,
) -> AnyTensor:
    axes = None if axis is None else known_list(axis, "the axis")
    if axes is not None and len(axes) == 2 and ord not in ("euclidean", "fro"):
        if ord not in (1, math.inf):
            raise TraceError(f"the matrix norm of order {ord!r} is not supported")
        summed, largest = axes if ord == 1 else axes[::-1]
        result = reduce_max(reduce_sum(abs(convert(tensor)), summed, True), largest, True)
        return result if keepdims else squeeze(result, axes)
    order = 2 if ord in ("euclidean", "fro") else None if ord == math.inf else ord
    measure = Reduction(lambda x, options: call("norm", x, order, options), None, (0,))
    return measure(tensor, axes, keepdims)


@export(v1=["tf.norm", "tf.linalg.norm"])
def norm_v1(
    tensor: Any,
    ord: Any = "euclidean",
    axis: Any = None,
    keepdims: Any = None,
    name: str | None = None,
    keep_dims: Any = None,
) -> AnyTensor:
    return norm(tensor, ord, axis, keepdims or keep_dims)


@export("tf.linalg.normalize")
def normalize(
    tensor: Any, ord: Any = "euclidean", axis: Any = None, name: str | None = None
) -> tuple[AnyTensor, AnyTensor]:
    size = norm(tensor, ord, axis, keepdims=True)
    return convert(tensor) / size, size


@export("tf.clip_by_norm")
def clip_by_norm(t: Any, clip_norm: Any, axes: Any = None, name: str | None = None) -> Any:
    x = convert(t)
    size = Reduction(lambda x, options: call("norm", x, 2, options))(x, axes, True)
    return x * clip_norm / maximum(size, clip_norm)


@export("tf.math.l2_normalize", "tf.nn.l2_normalize", "tf.linalg.l2_normalize")
def l2_normalize(
    x: Any, axis: Any = None, epsilon: Any = 1e-12, name: str | None = None, dim: Any = None
) -> AnyTensor:
    tensor, axis = not_sparse(x), dim if axis is None else axis
    axes = range(tensor.ndim) if axis is None else known_list(axis, "the axis")
    within = [row_axis(tensor, each, "tft.scale_to_z_score") for each in axes]
    return wrap(call("l2_normalize", tensor.expr, within, known(epsilon, "epsilon")), tensor.lead)


def _define_softmax(function: str) -> None:
    names = f"tf.nn.{function}", f"tf.math.{function}"

    @export(*names)
    def softmax(logits: Any, axis: Any = None, name: str | None = None) -> AnyTensor:
        x = not_sparse(logits)
        within = row_axis(x, -1 if axis is None else axis)
        return wrap(call(function, x.expr, within), x.lead)

    @export(v1=names)
    def softmax_v1(
        logits: Any, axis: Any = None, name: str | None = None, dim: Any = None
    ) -> AnyTensor:
        return softmax(logits, dim if axis is None else axis)


_define_softmax("softmax")
_define_softmax("log_softmax")
