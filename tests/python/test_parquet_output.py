"""What fullpass writes as Parquet, other libraries read back."""

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import fullpass as fp

ROWS = 3000


def lists(values, generator):
    """Long enough for several pages, with runs of empty lists among them."""
    lengths = generator.integers(0, 200, ROWS) * (generator.random(ROWS) < 0.7)
    offsets = np.r_[0, np.cumsum(lengths)]
    return pa.LargeListArray.from_arrays(offsets, values(offsets[-1]))


@pytest.mark.parametrize("optional", ["", "?"])
def test_numbers_of_every_width_and_shape(tmp_path, optional):
    generator = np.random.default_rng(0)
    makers = {
        f"int64 of {n}": lambda size, n=n: generator.integers(-3, n - 3, size)
        for n in (1, 2, 9, 700)
    }
    makers["int64 far apart"] = lambda size: generator.choice([-(2**63), 0, 2**63 - 1], size)
    makers["float32"] = lambda size: generator.random(size, np.float32)
    makers["float64"] = generator.random
    columns, schema = {}, {}
    for name, make in makers.items():
        shapes = {
            "": make(ROWS),
            "[3]": pa.FixedSizeListArray.from_arrays(make(3 * ROWS), 3),
            "[*]": lists(make, generator),
        }
        for shape, column in shapes.items():
            columns[name + shape], schema[name + shape] = column, name.split()[0] + shape + optional
    table = pa.table(columns)
    pq.write_table(table, tmp_path / "in.parquet")

    fp.read(tmp_path / "in.parquet", schema=schema).write(tmp_path / "out")
    (shard,) = (tmp_path / "out/transformed_examples/Split-train").iterdir()
    for written in (
        pq.read_table(shard),
        pl.read_parquet(shard).to_arrow(),
        fp.read(shard).to_arrow(),
    ):
        assert written.select(table.column_names).cast(table.schema).equals(table)
