"""A rule for each primitive: from a `Step` to the `Column` that its kernel would give."""

from fullpass._export._saved_model.rules import (  # noqa: F401
    arithmetic,
    characters,
    choosing,
    comparing,
    date_formats,
    date_parsing,
    dates,
    examples,
    floats,
    hashing,
    joining,
    matrices,
    ordering,
    picking,
    reductions,
    reshaping,
    splitting,
    strings,
)
from fullpass._export._saved_model.step import RULES

__all__ = ["RULES"]

RULES.refuse(
    "external",
    "a SavedModel cannot call Python; write this step with fullpass's own functions, or serve the "
    "transform with transform_row",
)
