"""Fitting again, and comparing two fits."""

from __future__ import annotations

import os
from typing import NamedTuple, TypeAlias

from fullpass import _native
from fullpass._fitted import FittedTransform
from fullpass._sources import PathLike

#: The cache, the earlier cache and the previous fit, in the form that the extension takes.
Refit: TypeAlias = tuple[str | None, str | None, "_native.Fitted | str | None"]


class Change(NamedTuple):
    """One way in which two fits differ.

    Attributes:
        subject: What changed, such as `output 'fare'`.
        description: How, with long lists cut short.
        is_breaking: Whether a model trained on the old fit, or a client of it, cannot use the new.
    """

    subject: str
    description: str
    is_breaking: bool


class Difference:
    """What `fullpass diff` prints, which is also what `str()` gives. It is false if it is empty.

    Attributes:
        changes: Those of inputs, then of outputs, named values and vocabularies.
        is_breaking: Whether any of them is.
    """

    def __init__(self, text: str, changes: list[tuple[str, str, bool]]) -> None:
        self._text = text
        self.changes = [Change(*change) for change in changes]
        self.is_breaking = any(change.is_breaking for change in self.changes)

    def __bool__(self) -> bool:
        return bool(self.changes)

    def __repr__(self) -> str:
        return self._text


def diff(old: FittedTransform | PathLike, new: FittedTransform | PathLike) -> Difference:
    """Compares the inputs, outputs, fitted values and vocabularies of two fits, or their folders.

    A `!` marks a *breaking* change, which a model that was trained on the old fit, or a client of
    it, cannot use. A fitted number is listed by the step that uses it: a z-score's mean is its
    `subtract`, and the fill of `impute` its `choose`.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"car": fp.compute_and_apply_vocabulary(inputs["car"])}
        >>> old = fp.analyze(preprocessing_fn, [{"car": "cab"}])
        >>> fp.diff(old, fp.analyze(preprocessing_fn, [{"car": "van"}], previous=old))
        output 'car'
            ids -1 to 0 -> -1 to 1
        the vocabulary of 'car'
            1 added: "van" (1)
        2 changes, 0 breaking
    """
    return Difference(*_native.diff(_fit(old), _fit(new)))


def refit(
    cache: PathLike | None, cache_from: PathLike | None, previous: FittedTransform | PathLike | None
) -> Refit:
    """What a fit takes from earlier ones."""
    own, earlier = (None if at is None else os.path.expanduser(at) for at in (cache, cache_from))
    return own, earlier, None if previous is None else _fit(previous)


def _fit(given: FittedTransform | PathLike) -> _native.Fitted | str:
    return given._native if isinstance(given, FittedTransform) else os.path.expanduser(given)
