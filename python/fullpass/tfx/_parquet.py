"""Parquet as the stock component writes it, in which every feature is a column of lists."""

from __future__ import annotations

import os
from contextlib import closing

import pyarrow.parquet
import tensorflow as tf
import tensorflow_transform as tft
from tensorflow_transform import impl_helper
from tfx.dsl.io import fileio

from fullpass._native import Scratch

_ROW_GROUP = 65_536


def records_to_parquet(source: str, graph: str, target: str) -> None:
    """Rewrites each shard of tf.Examples in the folder `source`, which `graph` has transformed."""
    output = tft.TFTransformOutput(graph)
    spec = output.transformed_feature_spec()
    converter = impl_helper.make_tensor_to_arrow_converter(output.transformed_metadata.schema)
    for shard in fileio.listdir(source):
        name = f"{os.path.splitext(shard)[0]}.parquet"
        # pyarrow cannot write to TFX's file objects.
        with closing(Scratch()) as scratch:
            local = scratch.path
            with pyarrow.parquet.ParquetWriter(f"{local}/{name}", converter.arrow_schema()) as file:
                for records in tf.data.TFRecordDataset(f"{source}/{shard}").batch(_ROW_GROUP):
                    file.write_batch(converter.convert(tf.io.parse_example(records, spec)))
            fileio.copy(f"{local}/{name}", os.path.join(target, name), overwrite=True)
