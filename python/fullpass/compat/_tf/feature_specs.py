"""Descriptions of features, which module files keep for their trainer and sometimes read."""

from __future__ import annotations

from collections import namedtuple

from fullpass.compat._registry import export
from fullpass.compat._tensors.dtypes import int32


def _record(name: str, fields: str, *defaults: object) -> type:
    return namedtuple(name, fields, defaults=defaults)


def _ragged_feature() -> type:
    fields = "dtype value_key partitions row_splits_dtype validate"
    feature = _record("RaggedFeature", fields, None, (), int32, False)
    keyed = ("RowSplits", "RowLengths", "RowStarts", "RowLimits", "ValueRowIds")
    for partition, field in {**dict.fromkeys(keyed, "key"), "UniformRowLength": "length"}.items():
        setattr(feature, partition, _record(partition, field))
    return feature


for _kind in (
    _record("FixedLenFeature", "shape dtype default_value", None),
    _record("FixedLenSequenceFeature", "shape dtype allow_missing default_value", False, None),
    _record("VarLenFeature", "dtype"),
    _record("SparseFeature", "index_key value_key dtype size already_sorted", False),
):
    export(f"tf.io.{_kind.__name__}", v1=[f"tf.{_kind.__name__}"])(_kind)
export("tf.io.RaggedFeature")(_ragged_feature())
