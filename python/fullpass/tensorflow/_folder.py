"""Finding an exported transform."""

from __future__ import annotations

import os

import tensorflow as tf

from fullpass import _native
from fullpass._errors import FileError
from fullpass._export._saved_model.features import SAVED_MODEL


def graph_folder(folder: str | os.PathLike[str]) -> str:
    """The saved transform in `folder`, or in its `transform_graph`."""
    return _native.find_saved(folder).rstrip("/")


def exported_folder(folder: str | os.PathLike[str]) -> str:
    """`graph_folder`, which must have a SavedModel."""
    found = graph_folder(folder)
    if not tf.io.gfile.exists(f"{found}/{SAVED_MODEL}/saved_model.pb"):
        raise FileError(
            f"{found} has no SavedModel; run `fullpass export {found} --to saved-model`"
        )
    return found
