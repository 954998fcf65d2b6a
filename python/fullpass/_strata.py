"""The arguments that ask the core to fit a column for each key, each position, or both."""

from __future__ import annotations

from typing import Any, NamedTuple, TypeAlias

from fullpass._errors import TraceError
from fullpass._trace import call, call_many, current_trace

#: What a key that the fit did not see gives: `"global"`, `"null"`, `"error"`, or else a value,
#: which may be a column.
Unseen: TypeAlias = Any


class Strata(NamedTuple):
    """The first four arguments of each core function whose name ends in `_by`."""

    x: object
    key: object
    options: dict[str, object]
    unseen: object


def strata(
    x: object,
    key: object = None,
    *,
    elementwise: bool = False,
    example_axes: int = 0,
    unseen: object = "global",
    for_file: bool = False,
) -> Strata:
    """`x` divided by `key` and by position. Keys `for_file` are in tf.Transform's order."""
    if for_file and elementwise:
        raise TraceError("an elementwise fit cannot be written to key_vocabulary_filename")
    options: dict[str, object] = {
        "elementwise": bool(elementwise),
        "example_axes": example_axes,
        "key_order": "shuffled" if for_file else "rising",
    }
    return Strata(x, key, options, unseen)


def policy(unseen: Unseen) -> object:
    """A user's `unseen` argument, as the core reads it."""
    if not isinstance(unseen, str):
        return call("expr", unseen)
    return unseen if unseen in ("global", "null", "error") else call("unseen_text", unseen)


def required_key(key: object) -> object:
    """The key of a per-key function, which would otherwise quietly fit the whole column."""
    if key is None:
        raise TraceError("key is None; call the function without `_per_key` instead")
    return key


def write_moments(by_key: Strata, file_name: str, dtype: str) -> None:
    """Has `mean,variance key` lines written beside the transform."""
    *moments, keys = call_many("moments_by", *by_key, dtype)
    current_trace().pipeline.vocabulary(file_name, keys, call("stack", moments, 1), "text")


def write_bounds(by_key: Strata, file_name: str) -> None:
    """Has `-min,max key` lines written beside the transform."""
    low, high, keys = call_many("extrema_by", *by_key, "skip")
    negated = call("binary", 0, "difference", low, "fail")
    current_trace().pipeline.vocabulary(file_name, keys, call("stack", [negated, high], 1), "text")
