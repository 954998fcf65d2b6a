"""Lookup tables whose keys are files among the SavedModel's assets."""

from __future__ import annotations

import hashlib
from pathlib import Path
from typing import Any

import tensorflow as tf
from numpy.typing import NDArray

from fullpass._export._saved_model.vectors import iota, size_of

_WHOLE_LINE, _LINE_NUMBER = -2, -1


class Tables:
    """The tables of one export. Equal keys share one."""

    def __init__(self, assets: Path) -> None:
        self._assets = assets
        self._vocabularies = {_digest(path.read_bytes()): path for path in sorted(assets.iterdir())}
        self.by_name: dict[str, _Table] = {}

    def positions(self, keys: NDArray[Any], tokens: tf.Tensor, default: int) -> tf.Tensor:
        """The position of each token among `keys`, which are bytes objects or integers."""
        with tf.init_scope():
            table = self._table(keys, tokens.dtype)
            handle = table.resource_handle
        missing = tf.constant(default, tf.int64)
        found = tf.raw_ops.LookupTableFindV2(
            table_handle=handle, keys=tokens, default_value=missing
        )
        found.set_shape([None])
        return found

    def _table(self, keys: NDArray[Any], dtype: tf.DType) -> _Table:
        lines = [key if isinstance(key, bytes) else b"%d" % key for key in keys.tolist()]
        stored = tf.io.serialize_tensor(tf.constant(lines if dtype == tf.string else keys, dtype))
        name = f"fullpass_keys_{_digest(stored.numpy())}"
        if name not in self.by_name:
            # A vocabulary's own file serves, unless it has scores or tokens that are not lines.
            text = b"".join(line + b"\n" for line in lines)
            are_lines = all(lines) and text.count(b"\n") == len(lines) and b"\r" not in text
            path = self._vocabularies.get(_digest(text)) if are_lines else None
            if path is None:
                (self._assets / name).write_bytes(stored.numpy())
            self.by_name[name] = _Table(name, dtype, path or self._assets / name, path is not None)
        return self.by_name[name]


class _Table(tf.saved_model.experimental.TrackableResource):  # type: ignore[misc]
    """Filled on loading, from the lines of a text file or from a serialized tensor."""

    def __init__(self, name: str, dtype: tf.DType, path: Path, is_text: bool) -> None:
        super().__init__()
        self._name, self._dtype, self._is_text = name, dtype, is_text
        self._asset = self._track_trackable(tf.saved_model.Asset(str(path)), "asset")

    def _create_resource(self) -> tf.Tensor:
        return tf.raw_ops.HashTableV2(
            key_dtype=self._dtype, value_dtype=tf.int64, shared_name=self._name
        )

    def _initialize(self) -> object:
        handle, path = self.resource_handle, self._asset.asset_path
        if self._is_text:
            return tf.raw_ops.InitializeTableFromTextFileV2(
                table_handle=handle, filename=path, key_index=_WHOLE_LINE, value_index=_LINE_NUMBER
            )
        keys = tf.io.parse_tensor(tf.io.read_file(path), self._dtype)
        positions = iota(size_of(keys))
        return tf.raw_ops.LookupTableImportV2(table_handle=handle, keys=keys, values=positions)


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]
