"""The artifacts that describe the rows before and after the transform."""

from __future__ import annotations

import copy
import json
import warnings
from typing import Any

import tensorflow_data_validation as tfdv
from tensorflow_metadata.proto.v0 import statistics_pb2
from tfx.components.transform.stats_options_util import StatsType
from tfx.types import artifact_utils
from tfx.utils import io_utils

from fullpass._errors import UsageError
from fullpass.tfx._job import Job
from fullpass.tfx._user_code import Updater

_SCHEMA_FOLDERS = {"pre_transform": "metadata", "post_transform": "transformed_metadata"}
_FEATURE_LISTS = "##SEQUENCE##"
_HONOURED = ("schema", "feature_allowlist")
_WITH_STATISTICS_OF_THEIR_OWN = ("natural_language_domain", "image_domain", "time_domain")


def publish_statistics(
    job: Job, graph: str, updater: Updater | None, outputs: dict[str, list[Any]]
) -> None:
    """Writes both schemas, both sets of statistics, and the anomalies of the transformed rows."""

    def path(key: str, file: str) -> str:
        return f"{artifact_utils.get_single_uri(outputs[key])}/{file}"

    for stage, folder in _SCHEMA_FOLDERS.items():
        schema = io_utils.SchemaReader().read(f"{graph}/{folder}/schema.pbtxt")
        found = job.statistics(stage, graph)
        features = _within_structs(found, schema)
        if updater is not None:
            options = _updated_options(updater, stage, schema, graph)
            schema = options.schema
            features = [f for f in features if _is_allowed(f.path, options.feature_allowlist)]
        statistics = statistics_pb2.DatasetFeatureStatisticsList()
        statistics.datasets.add(num_examples=found.num_examples, features=features)
        saved = statistics.SerializeToString()
        io_utils.write_bytes_file(path(f"{stage}_stats", "FeatureStats.pb"), saved)
        if schema is None:
            continue
        io_utils.write_pbtxt_file(path(f"{stage}_schema", "schema.pbtxt"), schema)
        if stage == "post_transform":
            anomalies = tfdv.validate_statistics(statistics, schema).SerializeToString()
            io_utils.write_bytes_file(path("post_transform_anomalies", "SchemaDiff.pb"), anomalies)


def _within_structs(found: Any, schema: Any) -> list[Any]:
    """The features of `found`, with each feature list under its struct, as the schema has it."""
    features = {feature.path.step[0]: feature for feature in found.features}
    for struct in (feature for feature in schema.feature if feature.name == _FEATURE_LISTS):
        for member in struct.struct_domain.feature:
            if member.name in features:
                features[member.name].path.step.insert(0, struct.name)
        counts = {"num_non_missing": found.num_examples, "tot_num_values": found.num_examples}
        common = {**counts, "min_num_values": 1, "max_num_values": 1, "avg_num_values": 1}
        features[struct.name] = statistics_pb2.FeatureNameStatistics(
            path={"step": [struct.name]}, type="STRUCT", struct_stats={"common_stats": common}
        )
    return list(features.values())


def _updated_options(updater: Updater, stage: str, schema: Any, graph: str) -> Any:
    """What the user's function makes of the usual options, with a warning for the rest."""
    usual = tfdv.StatsOptions(schema=schema, use_sketch_based_topk_uniques=True)
    if stage == "post_transform":
        assets = json.loads(io_utils.read_string_file(f"{graph}/transformed_metadata/asset_map"))
        usual.vocab_paths = {k: f"{graph}/transform_fn/assets/{v}" for k, v in assets.items()}
    options = updater(StatsType[stage.upper()], copy.deepcopy(usual))
    if not isinstance(options, tfdv.StatsOptions):
        raise UsageError(f"stats_options_updater_fn must return its options, not {options!r}")

    changed = (name for name, value in vars(options).items() if value != vars(usual).get(name))
    ignored = sorted({name.lstrip("_") for name in changed}.difference(_HONOURED))
    if options.schema is not None:
        asked = _kinds_of_statistics(options.schema) - _kinds_of_statistics(schema)
        ignored += sorted(asked)
    if ignored:
        warnings.warn(
            f"stats_options_updater_fn: the {stage} statistics ignore {', '.join(ignored)}",
            stacklevel=1,
        )
    return options


def _kinds_of_statistics(schema: Any) -> set[str]:
    """What in a schema changes how TensorFlow Data Validation describes a feature."""
    kinds = set()
    for feature in schema.feature:
        if (domain := feature.WhichOneof("domain_info")) in _WITH_STATISTICS_OF_THEIR_OWN:
            kinds.add(f"the {domain} of '{feature.name}'")
        if feature.int_domain.is_categorical or feature.float_domain.is_categorical:
            kinds.add(f"is_categorical of '{feature.name}'")
    return kinds


def _is_allowed(path: Any, allowlist: list[Any] | None) -> bool:
    """An entry is a name or a `FeaturePath`."""
    names = [entry if isinstance(entry, str) else entry.steps()[0] for entry in allowlist or ()]
    return not names or path.step[0] in names
