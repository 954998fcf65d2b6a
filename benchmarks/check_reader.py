"""Compares the rows that a reader gave with the taxi CSV file, value by value: `CSV_FOLDER OUT`."""

import json
import sys
from pathlib import Path

import numpy as np
from check import require

sys.path.insert(0, str(Path(__file__).resolve().parent / "peers"))
from arrow_io import read_taxi


def main() -> None:
    want, out = read_taxi(Path(sys.argv[1], "part-0.csv")), Path(sys.argv[2])
    got = np.load(out / "rows.npz")
    order, timed = got["row_id"], json.loads((out / "timing.json").read_text())["rows_read"]
    require(timed == len(want), f"{timed} rows were timed, not {len(want)}")
    require(np.array_equal(np.sort(order), want["row_id"]), "the rows are not each there once")
    require(0.4 < np.mean(np.diff(order) > 0) < 0.6, "the rows are not shuffled")
    for key in set(want.column_names) - {"row_id"}:
        column = want[key].take(order)
        require(np.array_equal(got[f"{key}.lengths"], column.is_valid()), f"{key}: lengths differ")
        values = column.drop_null().to_numpy()
        values = values.astype("S") if values.dtype == "O" else values
        require(np.array_equal(got[key], values), f"{key}: values differ")


if __name__ == "__main__":
    main()
