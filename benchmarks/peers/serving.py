"""Times a serving peer: `MODULE CSV OUT FITTED`, where FITTED is a taxi batch job's output."""

import json
import sys
import time
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from arrow_io import read_taxi
from common import TAXI_FLOATS, TAXI_INTS, TAXI_TYPES, VOCABULARIES, Output, job

Row = dict[str, Any]
Packed = tuple[Any, Any, Any]  # TAXI_FLOATS, TAXI_INTS and VOCABULARIES, each [column, row]
_, CSV, OUT = job()
FITTED = Output(sys.argv[4])
SECONDS = 2.0


def latency(call: Callable[[Any], object], requests: Sequence[Any]) -> list[float]:
    """Median and 99th percentile in microseconds."""
    times: list[int] = []
    deadline = time.perf_counter() + SECONDS
    while time.perf_counter() < deadline:
        request = requests[len(times) % len(requests)]
        start = time.perf_counter_ns()
        call(request)
        times.append(time.perf_counter_ns() - start)
    return [float(x) / 1000 for x in np.percentile(times, [50, 99])]


def measure(one: Callable[[Row], Row], many: Callable[[pa.RecordBatch], pa.RecordBatch]) -> None:
    with open(CSV, "rb") as file:
        head = b"".join(file.readline() for _ in range(1 + 2048))
    table = read_taxi(pa.BufferReader(head)).select(list(TAXI_TYPES))
    batches = table.combine_chunks().to_batches(256)
    rows = table.to_pylist()
    # These answers are the warm-up, and what the check reads.
    pq.write_table(pa.Table.from_pylist(list(map(one, rows))), OUT.examples / "rows.parquet")
    pq.write_table(pa.table(list(map(many, batches))[0]), OUT.examples / "batch.parquet")  # noqa: RUF015
    times = latency(one, rows) + latency(many, batches)
    timing = dict(zip(["row_p50", "row_p99", "batch_p50", "batch_p99"], times, strict=True))
    (OUT.root / "timing.json").write_text(json.dumps(timing))


def measure_packed(model: Callable[[Packed], Sequence[Any]], names: list[str]) -> None:
    """For engines that charge per tensor: three arrays in, a few [column, row] arrays out.

    Missing values are filled while packing, which is the cheapest place for these engines.
    """

    def one(row: Row) -> Row:
        floats = np.array([row[k] or 0 for k in TAXI_FLOATS], np.float32)[:, None]
        ints = np.array([row[k] or 0 for k in TAXI_INTS], np.int64)[:, None]
        strings = np.array([row[k] or "" for k in VOCABULARIES], object)[:, None]
        values = [x for block in model((floats, ints, strings)) for x in block.ravel().tolist()]
        return dict(zip(names, values, strict=True))

    def many(batch: pa.RecordBatch) -> pa.RecordBatch:
        def block(keys: list[str], fill: pa.Scalar) -> Any:
            joined = pa.concat_arrays([batch.column(k) for k in keys]).fill_null(fill)
            return joined.to_numpy(zero_copy_only=False).reshape(len(keys), -1)

        blocks = model(
            (block(TAXI_FLOATS, zero), block(TAXI_INTS, nil), block(VOCABULARIES, empty))
        )
        return pa.record_batch([pa.array(x) for part in blocks for x in part], names=names)

    zero, nil, empty = pa.scalar(0, pa.float32()), pa.scalar(0), pa.scalar("")
    measure(one, many)
