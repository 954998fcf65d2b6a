"""`fullpass verify`: tf.Transform's fit and fullpass's, applied to the same rows."""

from __future__ import annotations

import importlib.util
from collections.abc import Sequence

from fullpass._errors import UsageError


def verify(
    reference: str, folder: str, sample: Sequence[str], rows: int, tolerance: float
) -> tuple[str, bool]:
    """The report, and whether every feature agrees."""
    if importlib.util.find_spec("tensorflow_transform") is None:
        raise UsageError("verify runs tf.Transform itself; install tensorflow-transform")
    from fullpass._verify.comparison import compare

    count, features = compare(reference, folder, sample, rows, tolerance)
    width = max(len(feature.name) for feature in features)
    lines = [line for feature in features for line in feature.lines(width)]
    agreeing = sum(feature.agrees for feature in features)
    lines.append(f"{agreeing} of {len(features)} features agree on {count} rows")
    return "\n".join(lines), agreeing == len(features)
