"""How the extension's objects pickle, which takes a dataset to a process of the same release."""

from __future__ import annotations

import copyreg

from fullpass import _native


def _data(packed: object) -> _native.Data:
    return _native.Data.unpack(packed)


def _schema(types: list[tuple[str, str]] | None, text: str) -> _native.Schema:
    return _native.Schema.parse(text) if types is None else _native.Schema.from_types(types)


def _fitted(manifest: bytes, constants: bytes, tracer: object) -> _native.Fitted:
    return _native.Fitted.unpack(manifest, constants, tracer)


copyreg.pickle(_native.Data, lambda data: (_data, (data.pack(),)))
copyreg.pickle(_native.Schema, lambda schema: (_schema, schema.pack()))
copyreg.pickle(_native.Fitted, lambda fitted: (_fitted, fitted.pack()))
