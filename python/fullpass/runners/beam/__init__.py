"""fullpass in a Beam pipeline, under the names of `tensorflow_transform.beam`."""

from fullpass import _public
from fullpass.runners.beam._analyze import (
    AnalyzeAndTransformDataset,
    AnalyzeDataset,
    AnalyzeDatasetWithCache,
)
from fullpass.runners.beam._context import Context
from fullpass.runners.beam._files import (
    ReadRecordBatches,
    ReadTransformFn,
    WriteMetadata,
    WriteTransformFn,
)
from fullpass.runners.beam._transform import EncodeTransformedDataset, TransformDataset

__all__ = [
    "AnalyzeAndTransformDataset",
    "AnalyzeDataset",
    "AnalyzeDatasetWithCache",
    "Context",
    "EncodeTransformedDataset",
    "ReadRecordBatches",
    "ReadTransformFn",
    "TransformDataset",
    "WriteMetadata",
    "WriteTransformFn",
]

_public.adopt_classes(__name__)
