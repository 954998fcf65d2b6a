"""What a Transform step's artifacts hold, in a form in which two steps can be compared."""

from pathlib import Path

import pyarrow.parquet
import pytest
import tensorflow as tf
from tensorflow_metadata.proto.v0 import anomalies_pb2, statistics_pb2
from tfx.types import artifact_utils
from tfx.utils import io_utils

FN_API_RUNNER = "--runner=apache_beam.runners.portability.fn_api_runner.FnApiRunner"
MODULES = Path(__file__).parent / "modules"


def rows(examples, split):
    """Sorted, since Beam keeps no order."""
    found = []
    for file in Path(examples.uri, f"Split-{split}").iterdir():
        if file.suffix == ".parquet":
            found += pyarrow.parquet.read_table(file).to_pylist()
        else:
            found += map(_row, tf.data.TFRecordDataset(str(file), "GZIP").as_numpy_iterator())
    # Floats that differ in their last digits may sort differently, so all else comes first.
    return sorted(found, key=lambda row: [_only(row, is_float) for is_float in (False, True)])


def _row(record):
    features = tf.train.Example.FromString(record).features.feature
    kinds = {name: feature.WhichOneof("kind") for name, feature in features.items()}
    return {name: list(getattr(features[name], k).value) if k else [] for name, k in kinds.items()}


def _only(row, is_float):
    return [
        [v for v in row[name] or () if isinstance(v, float) == is_float] for name in sorted(row)
    ]


def assert_same_examples(ours, theirs):
    assert len(ours) == len(theirs) > 0
    for mine, stock in zip(ours, theirs, strict=True):
        splits = artifact_utils.decode_split_names(stock.split_names)
        assert sorted(artifact_utils.decode_split_names(mine.split_names)) == sorted(splits)
        assert sorted(Path(mine.uri).iterdir()) == [
            Path(mine.uri, f"Split-{split}") for split in sorted(splits)
        ]
        for split in splits:
            expected = rows(stock, split)
            assert expected
            for row, other in zip(rows(mine, split), expected, strict=True):
                assert row == {name: _about(values) for name, values in other.items()}


def _about(values):
    are_floats = values and isinstance(values[0], float)
    return pytest.approx(values, rel=1e-5, abs=1e-5) if are_floats else values


def schema(folder):
    return io_utils.SchemaReader().read(f"{folder}/schema.pbtxt")


def statistics(artifact):
    saved = Path(artifact.uri, "FeatureStats.pb").read_bytes()
    (dataset,) = statistics_pb2.DatasetFeatureStatisticsList.FromString(saved).datasets
    return dataset


def anomalies(artifact):
    saved = Path(artifact.uri, "SchemaDiff.pb").read_bytes()
    found = anomalies_pb2.Anomalies.FromString(saved).anomaly_info
    return {name: info.short_description for name, info in found.items()}


def figures(artifact):
    """The figures of each feature that both libraries compute exactly."""
    dataset, found = statistics(artifact), {}
    for feature in dataset.features:
        kind = feature.WhichOneof("stats")
        stats, name = getattr(feature, kind), ".".join(feature.path.step)
        common = stats.common_stats
        found[name] = {"rows": dataset.num_examples, "type": feature.type}
        found[name] |= {"present": common.num_non_missing, "values": common.tot_num_values}
        if feature.type == feature.FLOAT:
            found[name] |= {key: getattr(stats, key) for key in ("min", "max", "mean", "std_dev")}
    return found


def assert_same_descriptions(ours, theirs):
    # The stock `post_transform_schema` lacks the ranges of ids, which the graph's own has.
    graph = theirs["transform_graph"][0].uri
    for stage, folder in {
        "pre_transform": "metadata",
        "post_transform": "transformed_metadata",
    }.items():
        assert schema(ours[f"{stage}_schema"][0].uri) == schema(f"{graph}/{folder}")
        found, expected = (figures(*side[f"{stage}_stats"]) for side in (ours, theirs))
        assert expected
        # The stock step leaves out the raw columns that the function does not read.
        for name, values in expected.items():
            assert found[name] == pytest.approx(values, rel=1e-4, abs=1e-5), (stage, name)
    key = "post_transform_anomalies"
    assert anomalies(*ours[key]) == anomalies(*theirs[key])
