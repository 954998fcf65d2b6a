"""Examples artifacts: how a job reads those that are given, and fills those that it gives."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import Any, TypeAlias

from tfx.components.util import examples_utils, tfxio_utils
from tfx.dsl.io import fileio
from tfx.proto import example_gen_pb2, transform_pb2
from tfx.types import artifact_utils
from tfx.utils import io_utils, proto_utils

from fullpass._errors import UsageError
from fullpass.tfx._files import move_contents
from fullpass.tfx._parquet import records_to_parquet

#: The folders of each of a job's splits.
Splits: TypeAlias = dict[str, list[str]]

# The one input of a function whose records TFX does not parse.
_RAW_RECORD = "raw_example"
_RAW_SCHEMA = {_RAW_RECORD: "bytes"}


class Examples:
    """The input artifacts, one for each span.

    Attributes:
        analyzed: The names of the splits to fit on.
        transformed: The names of the splits to transform.
        flags: The keywords with which `fullpass.run` reads and writes their payload.
    """

    def __init__(self, spans: list[Any], schema: str, splits_config: str | None) -> None:
        if not spans:
            raise UsageError("examples holds no artifact")
        self._spans = spans
        self.analyzed, self.transformed = _choose_splits(spans, splits_config)
        payload, data_view = tfxio_utils.resolve_payload_format_and_data_view_uri(spans)
        if data_view is not None:
            raise UsageError(
                "examples has a DataView, which fullpass cannot run; without one, the function "
                f"gets each record as inputs['{_RAW_RECORD}'], to parse with fp.decode_records"
            )
        self._is_parquet = payload == example_gen_pb2.FORMAT_PARQUET
        self.flags: dict[str, Any] = {
            "schema": schema,
            "format": "tfrecord" if self._is_parquet else "tfrecord-gzip",
        }
        if payload == example_gen_pb2.FORMAT_PROTO or (
            payload == example_gen_pb2.FORMAT_TF_SEQUENCE_EXAMPLE
            and not io_utils.SchemaReader().read(schema).tensor_representation_group
        ):
            self.flags.update(schema=_RAW_SCHEMA, raw_records=_RAW_RECORD)

    def splits(self, names: Sequence[str], *, by_span: bool) -> Splits:
        """These splits of every span: each apart, or else joined with those of the same name."""
        splits: Splits = {}
        for name in names:
            for span, artifact in enumerate(self._spans):
                folders = splits.setdefault(self._name_in_job(name, span if by_span else None), [])
                folders.append(artifact_utils.get_split_uri([artifact], name))
        return splits

    def publish(self, output: str, graph: str, artifacts: list[Any]) -> list[Any]:
        """Moves the rows in a job's `output` to `artifacts`, and returns one for each span."""
        if len(artifacts) == 1 < len(self._spans):
            artifacts = artifact_utils.replicate_artifacts(artifacts[0], len(self._spans))
        for span, artifact in zip(range(len(self._spans)), artifacts, strict=True):
            artifact.split_names = artifact_utils.encode_split_names(self.transformed)
            if self._is_parquet:
                examples_utils.set_payload_format(artifact, example_gen_pb2.FORMAT_PARQUET)
                examples_utils.set_file_format(artifact, "FILE_FORMAT_PARQUET")
            else:
                examples_utils.set_payload_format(artifact, example_gen_pb2.FORMAT_TF_EXAMPLE)
            for name in self.transformed:
                written = f"{output}/transformed_examples/Split-{self._name_in_job(name, span)}"
                # Until it is published, an artifact may lack the version that decides this name.
                folder = os.path.join(artifact.uri, f"Split-{name}")
                fileio.makedirs(folder)
                if self._is_parquet:
                    records_to_parquet(written, graph, folder)
                else:
                    move_contents(written, folder)
        return artifacts

    def _name_in_job(self, split: str, span: int | None) -> str:
        return split if span is None or len(self._spans) == 1 else f"{split}-{span}"


def _choose_splits(spans: list[Any], splits_config: str | None) -> tuple[list[str], list[str]]:
    present = [artifact_utils.decode_split_names(span.split_names) for span in spans]
    if splits_config:
        config = proto_utils.json_to_proto(splits_config, transform_pb2.SplitsConfig())
        analyzed, transformed = list(config.analyze), list(config.transform)
        if not analyzed:
            raise UsageError("splits_config must name at least one split to analyze")
    else:
        analyzed, transformed = ["train"], [name for names in present for name in names]
    for span, names in zip(spans, present, strict=True):
        if absent := [name for name in analyzed + transformed if name not in names]:
            raise UsageError(
                f"{span.uri} has no split '{absent[0]}', only {names}; choose with splits_config"
            )
    return list(dict.fromkeys(analyzed)), list(dict.fromkeys(transformed))
