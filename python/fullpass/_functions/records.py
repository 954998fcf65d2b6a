"""Serialized records as columns."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any

from fullpass._column import Column, Operand
from fullpass._errors import DataError, TraceError
from fullpass._python_call import PythonCall, Rows, SharedResults, Sizes, run_on_data
from fullpass._trace import call, call_many


def parse_example(records: Operand, features: Mapping[str, str]) -> dict[str, Column]:
    r"""The features of serialized tf.Examples or tf.SequenceExamples.

    The values are those that reading the records from a TFRecord file gives. A null record has
    no features.

    Args:
        records: A column of bytes, such as `read(..., raw_records="record")` gives.
        features: The type of each feature: `"int64"` (required), `"float32?"` (optional),
            `"float32[3]"`, `"string[*]"` (any length) or `"int64[*, *]"` (a feature list).

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return fp.parse_example(inputs["record"], {"n": "int64", "tags": "string[*]"})
        >>> row = {"record": b"\n\x0c\n\n\n\x01n\x12\x05\x1a\x03\n\x01\x07"}
        >>> fp.analyze(preprocessing_fn, [row]).transform_row(row)
        {'n': 7, 'tags': []}
    """
    exprs = call_many("parse_example", records, _pairs(features))
    return dict(zip(features, map(Column, exprs), strict=True))


def decode_records(
    records: Operand, features: Mapping[str, str], decoder: Callable[[Any], Mapping[str, Any]]
) -> dict[str, Column]:
    """The features that a Python function finds in each record, for which it is called once.

    As with `apply_python`, the function is not saved, so `load` needs the module file.

    Args:
        records: A column of bytes or strings. A null record has no features.
        features: The type of each feature, as in `parse_example`. `"user.age"` reaches into a
            nested dict.
        decoder: Takes one record and returns a dict, in which an absent key is null.

    Example:
        >>> import json
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return fp.decode_records(inputs["record"], {"user.age": "int64?"}, json.loads)
        >>> row = {"record": b'{"user": {"age": 36}}'}
        >>> fp.analyze(preprocessing_fn, [row]).transform_row(row)
        {'user.age': 36}
    """
    if not callable(decoder):
        raise TraceError(f"decode_records needs a function, not {decoder!r}")
    site, shared = PythonCall(decoder, [call("expr", records)]), SharedResults()

    def decode(record: object) -> Mapping[str, Any]:
        decoded = {} if record is None else run_on_data(decoder, record)
        if not isinstance(decoded, Mapping):
            raise DataError(f"{site.name} must return a dict, not {type(decoded).__name__}")
        return decoded

    def kernel(reader: int, name: str, inputs: list[Rows], rows: int, _: Sizes) -> Iterator[object]:
        # Decoding row by row, as the results are taken, lets an exception name its record.
        decoded: list[Mapping[str, Any]] = shared.get(reader, inputs, list)
        for row, record in enumerate(inputs[0][0]):
            if row == len(decoded):
                decoded.append(decode(record))
            yield _find(decoded[row], name)

    columns = {}
    declared = call_many("declared_columns", _pairs(features))
    for reader, (name, like) in enumerate(zip(features, declared, strict=True)):
        read = partial(kernel, reader, name)
        shape = [size if isinstance(size, int) else None for size in like.dims]
        result = site.result(read, like.dtype, shape, nullable=like.nullable, variant=name)
        columns[name] = Column(result)
    return columns


def _pairs(features: Mapping[str, str]) -> list[tuple[str, str]]:
    if not isinstance(features, Mapping) or not features:
        raise TraceError(f"features must be a dict such as {{'x': 'float32?'}}, not {features!r}")
    return list(features.items())


def _find(value: object, name: str) -> object:
    """What a dotted name stands for in nested dicts, and in lists of them."""
    if isinstance(value, list | tuple):
        return [_find(item, name) for item in value]
    if not isinstance(value, Mapping):
        return None
    if name in value or "." not in name:
        return value.get(name)
    outer, inner = name.split(".", 1)
    return _find(value.get(outer), inner)
