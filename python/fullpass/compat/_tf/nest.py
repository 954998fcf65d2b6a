"""`tf.nest`: dicts, lists and tuples of tensors."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from fullpass._errors import TraceError
from fullpass.compat._registry import export


@export("tf.nest.is_nested")
def is_nested(seq: object) -> bool:
    return isinstance(seq, Mapping | list | tuple)


@export("tf.nest.flatten")
def flatten(structure: Any) -> list[Any]:
    if isinstance(structure, Mapping):
        structure = [structure[key] for key in sorted(structure)]
    if not is_nested(structure):
        return [structure]
    return [leaf for item in structure for leaf in flatten(item)]


@export("tf.nest.pack_sequence_as")
def pack_sequence_as(structure: Any, flat_sequence: Sequence[Any]) -> Any:
    if len(flat_sequence) != (count := len(flatten(structure))):
        raise TraceError(f"expected {count} values, found {len(flat_sequence)}")
    return _fill(structure, iter(flat_sequence))


def _fill(structure: Any, leaves: Iterator[Any]) -> Any:
    if isinstance(structure, Mapping):
        filled = {key: _fill(structure[key], leaves) for key in sorted(structure)}
        return {key: filled[key] for key in structure}
    if not is_nested(structure):
        return next(leaves)
    items = [_fill(item, leaves) for item in structure]
    return getattr(structure, "_make", type(structure))(items)


@export("tf.nest.assert_same_structure")
def assert_same_structure(nest1: Any, nest2: Any, check_types: bool = True) -> None:
    if _outline(nest1) != _outline(nest2):
        raise TraceError(f"{nest1!r} and {nest2!r} differ in structure")


def _outline(structure: Any) -> object:
    if isinstance(structure, Mapping):
        return {key: _outline(value) for key, value in structure.items()}
    return [_outline(item) for item in structure] if is_nested(structure) else None


@export("tf.nest.map_structure")
def map_structure(func: Callable[..., Any], *structure: Any, check_types: bool = True) -> Any:
    first, *others = structure
    for other in others:
        assert_same_structure(first, other)
    leaves = zip(*map(flatten, structure), strict=True)
    return pack_sequence_as(first, [func(*arguments) for arguments in leaves])
