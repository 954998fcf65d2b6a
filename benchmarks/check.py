"""Compares an output directory with Polars's, row by row: `REFERENCE OUT [--serve]`."""

import sys
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

sys.path.insert(0, str(Path(__file__).resolve().parent / "peers"))
from common import BUCKETED, CATEGORIES, VOCABULARIES, Output

OOV_BUCKETS = dict.fromkeys(VOCABULARIES, 10) | dict.fromkeys([*CATEGORIES, "ids"], 1)


def require(holds: Any, message: str) -> None:
    if not holds:
        sys.exit(f"FAILED: {message}")


def read_file(path: Path) -> pa.Table:
    with path.open("rb") as file:
        magic = file.read(4)
    if magic == b"PAR1":
        groups = pq.read_metadata(path)
        codec = groups.row_group(0).column(0).compression if groups.num_rows else "SNAPPY"
        require(codec == "SNAPPY", f"{path.name} is {codec}")
        return pq.read_table(path)
    import tensorflow as tf
    from tfx_bsl.coders.example_coder import ExamplesToRecordBatchDecoder

    dataset = tf.data.TFRecordDataset(str(path), "GZIP" if magic[:3] == b"\x1f\x8b\x08" else "")
    records = [r for batch in dataset.batch(50_000) for r in batch.numpy().tolist()]
    return pa.table(ExamplesToRecordBatchDecoder().DecodeBatch(records))


def values(column: pa.ChunkedArray) -> tuple[Any, Any]:
    """All values and how many each row has, so that a scalar equals a list of one."""
    if column.type.num_fields:
        return pc.list_flatten(column).to_numpy(), pc.list_value_length(column).to_numpy()
    return column.to_numpy(), 1


def compare(want: pa.Table, got: pa.Table, reference: Output, serve: bool) -> None:
    require(set(want.column_names) == set(got.column_names), "column names differ")
    require(serve or len(got) == len(want), f"{len(got)} rows, not {len(want)}")
    want_order, got_order = (np.argsort(values(t["row_id"])[0]) for t in (want, got))
    for key in want.column_names:
        a, a_lengths = values(want[key].take(want_order[: len(got)]))
        b, b_lengths = values(got[key].take(got_order))
        require(np.all(a_lengths == b_lengths), f"{key}: list lengths differ")
        require(serve or a.dtype == b.dtype, f"{key} is {b.dtype}, not {a.dtype}")
        if key in BUCKETED:  # quantiles may be approximate, to tf.Transform's 1% of rank
            require(np.abs(a - b).max() <= 1 and np.mean(a != b) < 0.09, f"{key}: buckets differ")
            drift = np.cumsum(np.bincount(a, minlength=10) - np.bincount(b, minlength=10))
            require(np.abs(drift).max() <= 0.01 * len(a) + 2, f"{key}: buckets are unbalanced")
        elif key in OOV_BUCKETS:  # each engine has its own hash for unknown tokens
            size = len(reference.vocabulary(key))
            unknown = (b >= size) & (b < size + OOV_BUCKETS[key])
            require(np.all(np.where(a < size, a == b, unknown)), f"{key}: ids differ")
        elif a.dtype.kind == "f":
            require(np.allclose(b, a, rtol=1e-3, atol=1e-4), f"{key}: off by {abs(a - b).max()}")
        else:
            require(np.array_equal(a, b), f"{key}: values differ")


def main() -> None:
    reference, out = Output(sys.argv[1]), Output(sys.argv[2])
    serve = "--serve" in sys.argv
    want = read_file(reference.examples / "part-0.parquet")
    tables = [t for t in map(read_file, sorted(out.examples.iterdir())) if len(t)]
    require(tables, "no rows")
    for got in tables if serve else [pa.concat_tables(tables, promote_options="default")]:
        compare(want, got, reference, serve)
    for key in [] if serve else OOV_BUCKETS.keys() & set(want.column_names):
        require(out.vocabulary(key) == reference.vocabulary(key), f"vocabulary {key} differs")


if __name__ == "__main__":
    main()
