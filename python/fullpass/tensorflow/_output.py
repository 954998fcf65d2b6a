"""What a trainer asks of a transform's folder."""

from __future__ import annotations

import os
from collections.abc import Mapping
from functools import cached_property
from typing import Any

import tensorflow as tf

from fullpass import _native
from fullpass._errors import UsageError
from fullpass._export._saved_model.features import SAVED_MODEL, Feature, features_of
from fullpass.tensorflow._folder import graph_folder
from fullpass.tensorflow._layer import TransformFeaturesLayer


class TFTransformOutput:
    """A saved transform, with the methods that trainers call on `tft.TFTransformOutput`.

    Only transforming features needs the transform to have been exported.

    Args:
        transform_output_dir: The transform's own folder, or a job's output folder.
    """

    def __init__(self, transform_output_dir: str | os.PathLike[str]) -> None:
        self._folder = graph_folder(transform_output_dir)
        raw, transformed, self._asset_map = _native.describe_saved(self._folder)
        self._raw, self._transformed = features_of(raw), features_of(transformed)

    def raw_feature_spec(self) -> dict[str, Any]:
        """What `tf.io.parse_example` needs to parse raw records."""
        return _feature_spec(self._raw)

    def transformed_feature_spec(self) -> dict[str, Any]:
        """What `tf.io.parse_example` needs to parse the transformed examples."""
        return _feature_spec(self._transformed)

    def transform_features_layer(self) -> TransformFeaturesLayer:
        """The transform as a Keras 3 layer. Every call gives the same one."""
        return self._layer

    def transform_raw_features(self, raw_features: Mapping[str, Any]) -> dict[str, Any]:
        """The transformed features that need no others than `raw_features`."""
        return dict(self._layer(raw_features))

    def num_buckets_for_transformed_feature(self, name: str) -> int:
        """The number of ids that an output of a vocabulary or of buckets can take."""
        domains = {feature.name: feature.domain for feature in self._transformed}
        if name not in domains:
            raise UsageError(_native.no_such("transformed feature", name, list(domains)))
        lowest, highest = domains[name] or (None, None)
        if highest is None:
            raise UsageError(f"'{name}' has no range of ids: it is no vocabulary's id or bucket")
        if lowest:
            raise UsageError(f"the ids of '{name}' start at {lowest}, not at 0")
        return highest + 1

    def vocabulary_file_by_name(self, vocab_filename: str) -> str | None:
        """The path of a vocabulary's file, or `None` if there is no such vocabulary."""
        file = self._asset_map.get(vocab_filename)
        return None if file is None else f"{self._folder}/{SAVED_MODEL}/assets/{file}"

    def vocabulary_by_name(self, vocab_filename: str) -> list[bytes]:
        """The lines, or records, of a vocabulary's file, in order of id."""
        path = self.vocabulary_file_by_name(vocab_filename)
        if path is None:
            raise UsageError(_native.no_such("vocabulary", vocab_filename, list(self._asset_map)))
        if path.endswith(".tfrecord.gz"):
            with tf.init_scope():
                return list(tf.data.TFRecordDataset(path, "GZIP").as_numpy_iterator())
        return _read(path).split(b"\n")[:-1]

    def vocabulary_size_by_name(self, vocab_filename: str) -> int:
        """The number of tokens in a vocabulary, without its buckets for unknown ones."""
        return len(self.vocabulary_by_name(vocab_filename))

    @cached_property
    def _layer(self) -> TransformFeaturesLayer:
        return TransformFeaturesLayer(self._folder)


def _feature_spec(features: list[Feature]) -> dict[str, Any]:
    specs = {feature.name: feature.parser_spec() for feature in features}
    return {name: spec for name, spec in specs.items() if spec is not None}


def _read(path: str) -> bytes:
    with tf.io.gfile.GFile(path, "rb") as file:
        return bytes(file.read())
