"""Integers that overflow as the engine's do. ONNX Runtime's always wrap at 64 bits."""

from __future__ import annotations

import numpy as np

from fullpass._export._graph import integer_range
from fullpass._export._onnx.step import outside
from fullpass._export._onnx.tensor import Tensor


def wrapped(dtype: str, x: Tensor) -> Tensor:
    """The low bits that an integer of this width keeps."""
    lowest, highest = integer_range(dtype)
    return x if dtype == "int64" else ((x - lowest) & (highest - lowest)) + lowest


def overflows(dtype: str, result: Tensor, estimate: Tensor) -> Tensor:
    """Whether a `result` is not the true one in `dtype`, given the same computed in float64.

    Wrapping moves a result by at least 2⁶⁴, which no rounding comes near.
    """
    has_wrapped = abs(estimate - result.cast(np.float64)) > 2.0**62
    return has_wrapped if dtype == "int64" else has_wrapped | outside(dtype, result)
