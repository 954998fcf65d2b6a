"""Applying both transforms. Each reads the sample with the schema that it was fitted on."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import tensorflow as tf
import tensorflow_transform as tft

from fullpass._dataset import Dataset, read
from fullpass._errors import DataError, FileError, SchemaError
from fullpass._export._graph import Graph, Output
from fullpass._export._probes import Row
from fullpass._export._saved_model.check import as_stored, plain, tensor_of
from fullpass._export._saved_model.features import (
    RAW_SCHEMA,
    SAVED_MODEL,
    TRANSFORMED_SCHEMA,
    Feature,
    read_features,
)
from fullpass._export._saved_model.outputs import sparse_part
from fullpass._fitted import FittedTransform, load
from fullpass._verify.agreement import Agreement
from fullpass.tensorflow._folder import graph_folder

_BATCH = 1000


def compare(
    reference: str, folder: str, sample: Sequence[str], limit: int, tolerance: float
) -> tuple[int, list[Agreement]]:
    """The number of rows compared, and each feature of either transform, in order of name."""
    reference, folder = _reference_folder(reference), graph_folder(folder)
    fitted = FittedTransform(load(folder)._native.unfiltered())
    features, comparable = _compare_schemas(reference, folder)
    columns: dict[str, list[Output]] = {name: [] for name in comparable}
    for output in Graph.of(fitted).outputs:
        part = sparse_part(output, "sparse_values") or sparse_part(output, "sparse_indices") or {}
        columns.get(part.get("feature", output.name), []).append(output)

    # Outside TFX, a tf.Transform job need not write its raw schema.
    schema = next(filter(tf.io.gfile.exists, (f"{at}/{RAW_SCHEMA}" for at in (reference, folder))))
    raw_features = read_features(schema)
    apply = tft.TFTransformOutput(reference).transform_raw_features
    # TensorFlow's parser is to make the features, so it needs the columns that they come from.
    raw_columns = dict(read(sample, schema=schema)._program().inputs())
    raw_batches = _batches(read(sample, schema=raw_columns), limit)
    count = 0
    for raw, ours in zip(raw_batches, _batches(fitted.transform(sample), limit), strict=True):
        try:
            theirs = apply({feature.name: tensor_of(feature, raw) for feature in raw_features})
        except tf.errors.OpError as error:
            place = f"rows {count + 1} to {count + len(raw)}"
            raise DataError(f"tf.Transform fails on {place}: {error.message}") from None
        if absent := sorted(columns.keys() - theirs.keys()):
            raise SchemaError(f"{schema} lacks a feature that tf.Transform needs for {absent}")
        count += len(raw)
        for name, outputs in columns.items():
            sources = sorted({column for output in outputs for column in output.node._expr.columns})
            for row, pair in zip(raw, _pairs(outputs, theirs, ours), strict=True):
                features[name].add({key: row.get(key) for key in sources}, *pair, tolerance)
    if not count:
        raise DataError(f"{', '.join(sample)}: there are no rows to compare on")
    return count, list(features.values())


def _reference_folder(given: str) -> str:
    for folder in (given, f"{given}/transform_graph"):
        if tf.io.gfile.exists(f"{folder}/fullpass.json"):
            raise FileError(f"{given}: fullpass wrote this; give tf.Transform's folder first")
        if tf.io.gfile.exists(f"{folder}/{SAVED_MODEL}/saved_model.pb"):
            return folder
    raise FileError(f"{given}: not tf.Transform's output: it has no {SAVED_MODEL}/saved_model.pb")


def _compare_schemas(reference: str, folder: str) -> tuple[dict[str, Agreement], list[str]]:
    """Every feature, and the names of those whose values can be compared."""
    theirs, ours = (
        {feature.name: feature for feature in read_features(f"{graph}/{TRANSFORMED_SCHEMA}")}
        for graph in (reference, folder)
    )
    features, comparable = {}, []
    for name in sorted(theirs.keys() | ours.keys()):
        features[name] = feature = Agreement(name)
        if name not in theirs or name not in ours:
            feature.problem = f"only {'fullpass' if name in ours else 'tf.Transform'} has it"
        elif (types := _type(theirs[name])) != _type(ours[name]):
            feature.problem = f"tf.Transform's is {types}, fullpass's {_type(ours[name])}"
        else:
            comparable.append(name)
            # Older versions of tf.Transform declare no range for the ids in a sparse tensor.
            if (ids := theirs[name].domain) not in (None, ours[name].domain):
                feature.problem = f"tf.Transform declares ids {ids}, fullpass {ours[name].domain}"
    return features, comparable


def _type(feature: Feature) -> str:
    return f"{feature.kind} {feature.dtype.name}{feature.sizes or ''}"


def _batches(data: Dataset, limit: int) -> Iterator[list[Row]]:
    batches = data.batches(min(limit, _BATCH), num_epochs=1, shuffle=False).record_batches()
    rows = itertools.islice((row for batch in batches for row in batch.to_pylist()), limit)
    while batch := list(itertools.islice(rows, _BATCH)):
        yield batch


def _pairs(outputs: list[Output], theirs: Any, ours: list[Row]) -> Iterator[tuple[Any, Any]]:
    """Both values of a feature in each row. A sparse one has a list for each of its columns."""
    left, right = [], []
    for output in outputs:
        node, values = output.node, [row[output.name] for row in ours]
        if not node.type.dims and not isinstance(theirs[output.name], tf.Tensor):
            # TensorFlow holds a scalar that may be missing as a list, which could be longer.
            node = replace(node, type=replace(node.type, dims=(None,)))
            values = [[] if value is None else [value] for value in values]
        left.append(plain(replace(output, node=node), theirs))
        right.append([as_stored(node, value) for value in values])
    if len(outputs) == 1:
        return zip(left[0], right[0], strict=True)
    rows = (map(list, zip(*columns, strict=True)) for columns in (left, right))
    return zip(*rows, strict=True)
