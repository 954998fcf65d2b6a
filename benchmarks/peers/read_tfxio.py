"""TFXIO's `TensorFlowDataset`."""

from typing import Any

import numpy as np
from google.protobuf import text_format
from reading import OPTIONS, PATTERN, SCHEMA, measure
from tensorflow_metadata.proto.v0 import schema_pb2
from tfx_bsl.tfxio.dataset_options import TensorFlowDatasetOptions
from tfx_bsl.tfxio.tf_example_record import TFExampleRecord


def lists(sparse: Any) -> tuple[Any, Any]:
    rows = sparse.indices.numpy()[:, 0]
    return sparse.values.numpy(), np.bincount(rows, minlength=sparse.dense_shape.numpy()[0])


schema = text_format.Parse(SCHEMA, schema_pb2.Schema())
records = TFExampleRecord(f"{PATTERN}.gz", schema=schema, telemetry_descriptors=["bench"])
measure(lambda: records.TensorFlowDataset(TensorFlowDatasetOptions(**OPTIONS)), lists)
