"""Writes the benchmark data. The TFRecord copies need the tf.Transform environment."""

import argparse
import importlib.util
import json
import shutil
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet as pq
from numpy.random import Generator
from numpy.typing import NDArray

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE / "peers"))
from arrow_io import as_lists, read_taxi  # noqa: E402
from common import BUCKETED, CATEGORIES, COUNTS, WIDE  # noqa: E402

ROWS = {"taxi": 1_000_000, "criteo": 5_000_000, "text": 200_000, "wide": 50_000}
TINY_ROWS = 800  # for measuring start-up
SHARDS = 8
# Those of the Kaggle Criteo set, with the four largest halved.
CARDINALITIES = [
    1460, 583, 5_065_000, 2_202_608, 305, 24, 12517, 633, 3, 93145, 5683, 4_175_000, 3194,
    27, 14992, 2_730_000, 10, 5652, 2173, 4, 3_523_000, 18, 15, 286_181, 105, 142_572,
]  # fmt: skip
CATEGORY_NULLS = {3: 0.03, 4: 0.03, 6: 0.12, 12: 0.03, 16: 0.03, 19: 0.44, 20: 0.44, 21: 0.03}
CATEGORY_NULLS |= {22: 0.76, 24: 0.03, 25: 0.44, 26: 0.44}
COUNT_NULLS = [0.45, 0, 0.21, 0.22, 0.03, 0.22, 0.04, 0, 0.04, 0.45, 0.04, 0.77, 0.22]
COUNT_SCALES = [0.3, 1.5, 1.8, 1.4, 7.5, 3.4, 1.3, 2.0, 3.6, 0.0, 0.5, 0.0, 1.4]


def zipf(rng: Generator, size: int, n: int, s: float = 1.05) -> NDArray[np.uint32]:
    """Ranks in [0, n) from a power law with exponent s."""
    x = (1 + rng.random(size) * ((n + 1) ** (1 - s) - 1)) ** (1 / (1 - s))
    return np.minimum(x.astype(np.uint32) - 1, n - 1)


def taxi(real: pa.Table, rng: Generator, rows: int) -> dict[str, pa.Array]:
    table = real.take(rng.integers(0, len(real), rows))
    columns = dict(zip(table.column_names, table.columns, strict=True))
    for key in ["fare", "trip_miles", "tips"]:
        columns[key] = pc.round(pc.multiply(columns[key], rng.uniform(0.95, 1.05, rows)), 2)
    for key in BUCKETED:
        columns[key] = pc.add(columns[key], rng.normal(0, 0.003, rows))
    return {k: v.cast(real[k].type) for k, v in columns.items()}


def criteo(rng: Generator, rows: int) -> dict[str, pa.Array]:
    columns = {"label": pa.array((rng.random(rows) < 0.26).astype(np.int64))}
    for key, nulls, scale in zip(COUNTS, COUNT_NULLS, COUNT_SCALES, strict=True):
        values = rng.lognormal(scale, 1.5, rows).astype(np.int64) - 2 * (key == "I2")
        columns[key] = pa.array(values, mask=rng.random(rows) < nulls)
    digits = np.array([b"%02x" % i for i in range(256)])
    for i, (key, n) in enumerate(zip(CATEGORIES, CARDINALITIES, strict=True), 1):
        code = (zipf(rng, rows, n) + np.uint32(i << 24)) * np.uint32(0x9E3779B1)  # one to one
        code ^= code >> 15
        tokens = digits[code.view(np.uint8)].view("S8")
        missing = rng.random(rows) < CATEGORY_NULLS.get(i, 0)
        columns[key] = pa.array(tokens, pa.binary(), mask=missing).cast(pa.string())
    return columns


def text(rng: Generator, rows: int) -> dict[str, pa.Array]:
    n = 200_000
    letters = np.random.default_rng(0).integers(97, 123, (n, 12), dtype=np.uint8)
    length = 2 + np.log2(np.arange(1, n + 1)) // 3 + np.arange(n) % 4  # rarer words are longer
    letters[np.arange(12) >= length[:, None]] = 0
    words = pa.array(letters.view("S12").ravel().tolist()).cast(pa.string())
    words = pa.concat_arrays([words, pc.ascii_capitalize(words)])
    offsets = np.r_[0, np.cumsum(rng.integers(50, 151, rows))]
    tokens = words.take(zipf(rng, offsets[-1], n) + n * (rng.random(offsets[-1]) < 0.1))
    return {"text": pc.binary_join(pa.ListArray.from_arrays(offsets, tokens), " ")}


def wide(rng: Generator, rows: int) -> dict[str, pa.Array]:
    values = rng.standard_normal((len(WIDE), rows), np.float32)
    return {key: pa.array(values[i] * (1 + i % 50) + i) for i, key in enumerate(WIDE)}


def write_tfrecords(table: pa.Table, plain: Path, gzipped: Path) -> None:
    import tensorflow as tf
    from tfx_bsl.coders.example_coder import RecordBatchToExamplesEncoder

    batch = as_lists(table.combine_chunks().to_batches()[0])
    records = RecordBatchToExamplesEncoder().encode(batch)
    for path, compression in [(plain, ""), (gzipped, "GZIP")]:
        with tf.io.TFRecordWriter(str(path), compression) as writer:
            for record in records:
                writer.write(record)


def write(root: Path, rows: dict[str, int], trips: pa.Table) -> None:
    def folder(name: str) -> Path:
        (root / name).mkdir(parents=True, exist_ok=True)
        schema = HERE / "modules" / f"{name.split('-')[0]}.schema.pbtxt"
        shutil.copy(schema, root / name / "schema.pbtxt")
        return root / name

    makers: dict[str, Callable[[Generator, int], dict[str, pa.Array]]] = {
        "taxi": partial(taxi, trips),
        "criteo": criteo,
        "text": text,
        "wide": wide,
    }
    for seed, (name, make) in enumerate(makers.items()):
        if name not in rows:
            continue
        n = rows[name] // SHARDS
        shards = (
            pa.table({"row_id": np.arange(i * n, i * n + n)} | make(rng, n))
            for i, rng in enumerate(np.random.default_rng(seed).spawn(SHARDS))
        )
        if name == "taxi":
            tables = list(shards)
            options = pa.csv.WriteOptions(quoting_style="none", quoting_header="none")
            pa.csv.write_csv(pa.concat_tables(tables), folder("taxi-csv") / "part-0.csv", options)
            if importlib.util.find_spec("tfx_bsl") is None:
                print("tfx_bsl is not installed: no TFRecord data", file=sys.stderr)
                continue
            for i, table in enumerate(tables):
                plain = folder("taxi-tfrecord") / f"part-{i}.tfrecord"
                write_tfrecords(table, plain, folder("taxi-gzip") / f"part-{i}.tfrecord.gz")
        elif name == "wide":  # one file, or footers would be a large share of the work
            table = pa.concat_tables(shards)
            path = folder(name) / "part-0.parquet"
            pq.write_table(table, path, row_group_size=25_000, use_dictionary=False)
        else:
            for i, table in enumerate(shards):
                pq.write_table(table, folder(name) / f"part-{i}.parquet", row_group_size=125_000)
    (root / "rows.json").write_text(json.dumps({k: v // SHARDS * SHARDS for k, v in rows.items()}))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dir", type=Path)
    parser.add_argument("--scale", type=float, default=1.0)
    parser.add_argument("--only", action="append", choices=ROWS, help="by default, all")
    parser.add_argument(
        "--taxi-csv", type=Path, required=True, help="the trips to resample: see README.md"
    )
    args = parser.parse_args()
    trips = read_taxi(args.taxi_csv)
    shutil.rmtree(args.dir / "out", ignore_errors=True)  # results for the previous data
    rows = {name: max(TINY_ROWS, int(ROWS[name] * args.scale)) for name in args.only or ROWS}
    write(args.dir, rows, trips)
    write(args.dir / "tiny", dict.fromkeys(rows, TINY_ROWS), trips)
