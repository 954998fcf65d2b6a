"""Times the Transform step of a TFX pipeline on the gzipped taxi records: ours, then the stock one.

Both keep their defaults, so they write the cache, the statistics and the SavedModel too. A step's
time is that between its execution's first and last record in ML Metadata.
"""

import argparse
import shutil
import tempfile
from pathlib import Path

from tfx import v1 as tfx
from tfx.orchestration import metadata

from fullpass.tfx import Transform

MODULES = Path(__file__).resolve().parent / "modules"
BEAM = ["--runner=apache_beam.runners.portability.fn_api_runner.FnApiRunner"]


def imported(folder: Path, kind: type, **properties: str) -> tfx.dsl.Importer:
    return tfx.dsl.Importer(str(folder), kind, properties=properties).with_id(folder.name)


def seconds(component: type, shards: list[Path], beam: list[str], root: Path) -> float:
    """Fits on all of the shards but the last, and transforms every one."""
    for at, shard in enumerate(reversed(shards)):
        folder = root / "examples" / ("Split-train" if at else "Split-eval")
        folder.mkdir(parents=True, exist_ok=True)
        shutil.copy(shard, folder)
    (root / "schema").mkdir()
    shutil.copy(MODULES / "taxi.schema.pbtxt", root / "schema/schema.pbtxt")

    kinds = tfx.types.standard_artifacts
    examples = imported(root / "examples", kinds.Examples, split_names='["train", "eval"]')
    schema = imported(root / "schema", kinds.Schema)
    step = component(examples.outputs["result"], schema.outputs["result"], str(MODULES / "taxi.py"))
    store = metadata.sqlite_metadata_connection_config(str(root / "metadata.db"))
    nodes = [examples, schema, step]
    pipeline = tfx.dsl.Pipeline("taxi", str(root / "out"), store, nodes, beam_pipeline_args=beam)
    tfx.orchestration.LocalDagRunner().run(pipeline)
    with metadata.Metadata(store) as handle:
        last = max(handle.store.get_executions(), key=lambda execution: execution.id)
    return (last.last_update_time_since_epoch - last.create_time_since_epoch) / 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="what generate.py wrote")
    parser.add_argument("--shards", type=int, default=4, help="how many of the 8 to use")
    parser.add_argument("--processes", type=int, default=1, help="Beam's, for the stock step")
    args = parser.parse_args()
    shards = sorted((args.data / "taxi-gzip").glob("part-*"))[: args.shards]
    workers = ["--direct_running_mode=multi_processing", f"--direct_num_workers={args.processes}"]
    beam = BEAM + workers if args.processes > 1 else BEAM
    for name, component in (("fullpass", Transform), ("stock", tfx.components.Transform)):
        with tempfile.TemporaryDirectory() as root:
            print(f"{name}: {seconds(component, shards, beam, Path(root)):.1f} s", flush=True)


if __name__ == "__main__":
    main()
