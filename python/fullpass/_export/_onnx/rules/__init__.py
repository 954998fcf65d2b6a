"""Each primitive's lowering or refusal, by family. Importing a family registers it."""

from fullpass._export._onnx.rules import (  # noqa: F401
    arithmetic,
    dates,
    elementwise,
    error_functions,
    float_functions,
    gathering,
    lists,
    reductions,
    refusals,
    searching,
    shapes,
    splitting,
    text,
    time_zones,
)
from fullpass._export._onnx.step import RULES

__all__ = ["RULES"]
