"""Values as JSON that loses nothing, which crates/fullpass/tests/saved_formats.rs reads too."""

import math
from datetime import datetime, timedelta


def exact(value):
    if isinstance(value, dict):
        return {name: exact(item) for name, item in value.items()}
    if isinstance(value, list):
        return [exact(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return {"float": repr(value)}
    if isinstance(value, bytes):
        return {"bytes": list(value)}
    if isinstance(value, datetime):
        epoch = datetime(1970, 1, 1, tzinfo=value.tzinfo)
        return {"microseconds": (value - epoch) // timedelta(microseconds=1)}
    return value
