"""The Keras 3 layer."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any

import keras
import tensorflow as tf

from fullpass._export._saved_model.features import SAVED_MODEL
from fullpass.tensorflow._folder import exported_folder
from fullpass.tensorflow._function import TransformFunction


class TransformFeaturesLayer(keras.layers.Layer):  # type: ignore[misc]
    """Takes a dict of raw features to a dict of transformed ones.

    An output that needs a feature which is not given, such as the label, is left out. A SavedModel
    that holds the layer holds the whole transform; a `.keras` file holds only the folder's path.

    Args:
        folder: An exported transform, or a job's output folder.
    """

    def __init__(self, folder: str | os.PathLike[str], **kwargs: Any) -> None:
        super().__init__(**{**kwargs, "trainable": False, "autocast": False})
        self._folder = exported_folder(folder)
        self._function = TransformFunction(f"{self._folder}/{SAVED_MODEL}")
        # As an attribute, it brings its tables and their files into a SavedModel.
        self._root = self._function.root
        self.built, self.supports_jit = True, False
        self._convert_input_args, self._allow_non_tensor_positional_args = False, True

    def call(self, inputs: Mapping[str, Any]) -> dict[str, Any]:
        return self._function(inputs)

    def compute_output_spec(self, inputs: Mapping[str, Any]) -> dict[str, keras.KerasTensor]:
        return {name: _symbol(x) for name, x in self._function.outputs_of(inputs).items()}

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "folder": self._folder}


keras.saving.register_keras_serializable("fullpass")(TransformFeaturesLayer)


def _symbol(x: Any) -> keras.KerasTensor:
    # Early versions of Keras 3 do not know the second keyword.
    ragged = {"ragged": True} if isinstance(x, tf.RaggedTensor) else {}
    is_sparse = isinstance(x, tf.SparseTensor)
    return keras.KerasTensor(x.shape.as_list(), x.dtype.name, sparse=is_sparse, **ragged)
