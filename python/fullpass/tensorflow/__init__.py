"""Exported transforms in TensorFlow and Keras 3, with no need for tf.Transform."""

from fullpass import _public
from fullpass.tensorflow._layer import TransformFeaturesLayer
from fullpass.tensorflow._output import TFTransformOutput

__all__ = ["TFTransformOutput", "TransformFeaturesLayer"]

_public.adopt_classes(__name__)
