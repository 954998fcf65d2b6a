"""Does with the real tf.Transform what `fullpass run` does, into the same folder layout."""

import importlib.util
import os
import sys
import tempfile
from pathlib import Path

os.environ.setdefault("NO_GCE_CHECK", "true")
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")

import apache_beam as beam
import tensorflow_transform as tft
import tensorflow_transform.beam as tft_beam
from apache_beam.options.pipeline_options import PipelineOptions
from google.protobuf import text_format
from tensorflow_metadata.proto.v0 import schema_pb2
from tfx_bsl.public import tfxio


def run(module_file: Path, schema_file: Path, splits: dict[str, Path], output: Path) -> None:
    """Analyzes the split named `train` and transforms every split."""
    sys.dont_write_bytecode = True
    spec = importlib.util.spec_from_file_location(f"module_{module_file.parent.name}", module_file)
    assert spec and spec.loader
    module = importlib.util.module_from_spec(spec)
    sys.modules[spec.name] = module
    spec.loader.exec_module(module)
    schema = text_format.Parse(schema_file.read_text(), schema_pb2.Schema())
    is_sequence = any(feature.name == "##SEQUENCE##" for feature in schema.feature)
    source = tfxio.TFSequenceExampleRecord if is_sequence else tfxio.TFExampleRecord

    with (
        tempfile.TemporaryDirectory() as temp,
        beam.Pipeline("FnApiRunner", PipelineOptions([])) as pipeline,
        tft_beam.Context(temp_dir=temp, use_deep_copy_optimization=True),
    ):
        datasets = {}
        for name, path in splits.items():
            io = source(str(path), schema=schema, telemetry_descriptors=["conformance"])
            datasets[name] = (
                pipeline | f"Read[{name}]" >> io.BeamSource(),
                io.TensorAdapterConfig(),
            )
        fitted = datasets["train"] | tft_beam.AnalyzeDataset(module.preprocessing_fn)
        _ = fitted | tft_beam.WriteTransformFn(str(output / "transform_graph"))
        for name, dataset in datasets.items():
            prefix = output / "transformed_examples" / f"Split-{name}" / "transformed_examples"
            _ = (
                (dataset, fitted)
                | f"Transform[{name}]" >> tft_beam.TransformDataset(output_record_batches=True)
                | f"Encode[{name}]" >> tft_beam.EncodeTransformedDataset()
                | f"Write[{name}]"
                >> beam.io.WriteToTFRecord(str(prefix), file_name_suffix=".gz", num_shards=1)
            )
    tft.TFTransformOutput(str(output / "transform_graph")).transformed_feature_spec()
