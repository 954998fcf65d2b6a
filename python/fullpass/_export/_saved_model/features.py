"""A schema's features, as TensorFlow parses them and as it types the results."""

from __future__ import annotations

import json
import math
import os
from dataclasses import dataclass
from typing import Any

import tensorflow as tf

from fullpass import _native

SAVED_MODEL = "transform_fn"
RAW_SCHEMA = "metadata/schema.pbtxt"
TRANSFORMED_SCHEMA = "transformed_metadata/schema.pbtxt"


@dataclass(frozen=True)
class Feature:
    """One entry of a feature spec. `TensorSpec`, in the Rust schema module, explains the fields."""

    name: str
    kind: str
    dtype: tf.DType
    columns: list[str]
    sizes: list[int | None]
    domain: list[int | None] | None
    has_int32_splits: bool
    default: Any

    def parser_spec(self) -> Any:
        """Its entry for `tf.io.parse_example`, or `None` if no tf.Example can hold it."""
        values, *others = self.columns
        if self.kind == "dense":
            count = math.prod(size or 0 for size in self.sizes)
            default = self.default if count == 1 or self.default is None else [self.default] * count
            return tf.io.FixedLenFeature(self.sizes, self.dtype, default)
        if self.kind == "var_len":
            return tf.io.VarLenFeature(self.dtype)
        if self.kind == "sparse":
            # The engine keeps the record's order, so TensorFlow must not sort either.
            sizes = [-1 if size is None else size for size in self.sizes]
            return tf.io.SparseFeature(others, values, self.dtype, sizes, already_sorted=True)
        if self.kind == "nested":
            return None
        ragged = tf.io.RaggedFeature
        partitions = [
            ragged.RowLengths(others.pop(0)) if size is None else ragged.UniformRowLength(size)
            for size in self.sizes[2 if self.kind == "sequence" else 1 :]
        ]
        return ragged(self.dtype, values, partitions, self._splits_dtype)

    def type_spec(self) -> Any:
        """The type of a batch of it."""
        if self.kind == "dense":
            return tf.TensorSpec([None, *self.sizes], self.dtype)
        if self.kind in ("var_len", "sparse"):
            return tf.SparseTensorSpec([None] * (1 + len(self.sizes)), self.dtype)
        depth = 1 + max(axis for axis, size in enumerate(self.sizes) if size is None)
        shape = [None] * (1 + depth) + self.sizes[depth:]
        return tf.RaggedTensorSpec(shape, self.dtype, depth, self._splits_dtype)

    @property
    def _splits_dtype(self) -> tf.DType:
        return tf.int32 if self.has_int32_splits else tf.int64


def read_features(schema: str | os.PathLike[str]) -> list[Feature]:
    return features_of(_native.Schema.read(schema))


def features_of(schema: _native.Schema) -> list[Feature]:
    dtypes = {"bytes": tf.string, "float32": tf.float32}
    features = []
    for text, default in schema.tensors():
        fields = json.loads(text)
        dtype = dtypes.get(fields.pop("dtype"), tf.int64)
        features.append(Feature(**fields, dtype=dtype, default=default))
    return features
