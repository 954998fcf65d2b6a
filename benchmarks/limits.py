"""Shows how fullpass scales: under a memory limit, with a cache, more rows and more threads."""

import argparse
import hashlib
import os
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray
from run import HERE, WORKLOADS

BATCH_WORKLOADS = [name for name, work in WORKLOADS.items() if work.format]
TOP_K = 100_000
TOKEN_DIGITS = 24


@dataclass(frozen=True)
class Run:
    wall: float
    cpu: float
    rss_mb: float


def execute(*flags: object) -> Run:
    """One `fullpass run` into the scratch folder."""
    shutil.rmtree(output(), ignore_errors=True)
    return execute_into(output(), flags)


def execute_twice(*flags: object) -> Run:
    """The slower of two that run at once."""
    shutil.rmtree(output(), ignore_errors=True)
    with ThreadPoolExecutor(2) as pool:
        runs = pool.map(execute_into, [output() / "first", output() / "second"], [flags] * 2)
    return max(runs, key=lambda run: run.wall)


def execute_into(folder: Path, flags: tuple[object, ...]) -> Run:
    command = [args.fullpass, "run", "--output", folder, *flags]
    cached = {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(args.data / "pycache")}
    start = time.perf_counter()
    child = subprocess.Popen(list(map(str, command)), env=os.environ | cached, stdout=sys.stderr)
    _, status, usage = os.wait4(child.pid, 0)
    wall = time.perf_counter() - start
    child.returncode = os.waitstatus_to_exitcode(status)
    if status:
        sys.exit(f"failed: {command}")
    rss_mb = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return Run(wall, usage.ru_utime + usage.ru_stime, rss_mb)


def output() -> Path:
    return Path(args.data, "out", "limits")


def job(name: str, root: Path, files: str = "part-*") -> list[object]:
    module = HERE / "modules" / WORKLOADS[name].module
    flags: list[object] = ["--module-file", f"{module}.py", "--schema", f"{module}.schema.pbtxt"]
    return [*flags, "--analyze", root / name / files, "--format", WORKLOADS[name].format]


def medians(*jobs: Callable[[], Run]) -> list[Run]:
    """Runs the jobs in turn, so that a slow spell of the machine falls on all of them."""
    rounds = [[run() for run in jobs] for _ in range(args.repeat)]
    middle = statistics.median
    return [
        Run(middle(r.wall for r in runs), middle(r.cpu for r in runs), max(r.rss_mb for r in runs))
        for runs in zip(*rounds, strict=True)
    ]


def digest() -> str:
    """Of the names and bytes of every file that the last run wrote."""
    total = hashlib.sha256()
    for path in sorted(path for path in output().rglob("*") if path.is_file()):
        total.update(str(path.relative_to(output())).encode() + path.read_bytes())
    return total.hexdigest()


def memory() -> bool:
    free, expected, all_same = execute(*job("criteo", args.data)), digest(), True
    print(f"criteo, no limit: {free.wall:.1f} s, {free.rss_mb:.0f} MB")
    for threads in [1, 2, 8, 32]:
        run = execute(*job("criteo", args.data), "--memory-limit", "256MB", "--threads", threads)
        all_same &= (same := digest() == expected)
        print(f"256MB, {threads:2} threads: {run.wall:.1f} s, {run.rss_mb:.0f} MB, same: {same}")
    return all_same


def scatter(numbers: NDArray[np.int64]) -> NDArray[np.int64]:
    """Another integer for each number, one to one and in no useful order."""
    return (numbers.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)).view(np.int64)


def spell(numbers: NDArray[np.int64]) -> NDArray[np.bytes_]:
    """A token for each number, one to one and in no useful order."""
    mixed = scatter(numbers).view(np.uint8)
    digits = np.array([b"%02x" % byte for byte in range(256)])
    halves = digits[mixed].view("S16")
    return np.char.add(b"visitor-", halves).astype(f"S{TOKEN_DIGITS}")


def write_part(folder: Path, make: Callable[[int], pa.Table], part: int) -> None:
    if not (path := folder / f"part-{part:02}.parquet").exists():
        pq.write_table(make(part), path, row_group_size=250_000, use_dictionary=False)


def write_parts(folder: Path, make: Callable[[int], pa.Table]) -> None:
    """In other processes, since a child's peak memory is at least that of its parent."""
    folder.mkdir(parents=True, exist_ok=True)
    with ProcessPoolExecutor(2) as pool:
        list(pool.map(partial(write_part, folder, make), range(20)))


def tokens_of(per_file: int, part: int) -> pa.Table:
    """Every token comes once, and each of the first `2 * TOP_K` comes again 1 to 20 times."""
    frequent = np.arange(2 * TOP_K)
    again = frequent[frequent % 20 >= part]
    tokens = spell(np.r_[np.arange(part * per_file, (part + 1) * per_file), again])
    return pa.table({"token": pa.array(tokens, pa.binary()).cast(pa.string())})


def vocabulary() -> bool:
    folder, per_file = args.data / f"tokens-{args.tokens}", args.tokens // 20
    frequent = np.arange(2 * TOP_K)
    write_parts(folder, partial(tokens_of, per_file))
    flags: list[object] = ["--module-file", HERE / "modules/tokens.py", "--analyze", folder]
    run = execute(*flags, "--no-materialize", "--memory-limit", "768MB")
    ranked = sorted(zip(frequent % 20 + 2, spell(frequent), strict=True), reverse=True)
    expected = [b"%d %s" % entry for entry in ranked[:TOP_K]]
    found = (output() / "transform_graph/transform_fn/assets/tokens").read_bytes().splitlines()
    print(
        f"{20 * per_file:,} distinct tokens, {20 * per_file * TOKEN_DIGITS / 2**30:.2f} GiB: "
        f"{run.wall:.1f} s, {run.rss_mb:.0f} MB, exact: {found == expected}"
    )
    return found == expected


def has_every_account(count: int) -> bool:
    """Whether the last run wrote the groups that `groups` made, in order of first appearance."""
    done = 0
    for path in sorted(output().glob("transformed_examples/*/*")):
        for batch in pq.ParquetFile(path).iter_batches():
            numbers = np.arange(done, done := done + batch.num_rows)
            charges = 1 + ((numbers % 5 == 0) & (numbers < count // 2))
            expected = [scatter(numbers), charges, charges * (numbers % 1000) / 10]
            if not all(map(np.array_equal, batch.columns, expected)):
                return False
    return done == count


def charges_of(per_file: int, part: int) -> pa.Table:
    """Every account has one charge, and one in ten has the same again ten files later."""
    new = np.arange(part * per_file, (part + 1) * per_file)
    earlier = new - 10 * per_file
    numbers = np.r_[new, earlier[(earlier >= 0) & (earlier % 5 == 0)]]
    return pa.table({"account": scatter(numbers), "amount": numbers % 1000 / 10})


def groups() -> bool:
    folder, per_file = args.data / f"groups-{args.groups}", args.groups // 20
    write_parts(folder, partial(charges_of, per_file))
    flags: list[object] = ["--module-file", HERE / "modules/groups.py", "--analyze", folder]
    # A child's peak memory is at least this process's, which grows as it reads the output.
    limited, expected = execute(*flags, "--memory-limit", "512MB"), digest()
    free = execute(*flags)
    same, exact = digest() == expected, has_every_account(20 * per_file)
    print(f"{20 * per_file:,} groups, no limit: {free.wall:.1f} s, {free.rss_mb:.0f} MB")
    print(f"512MB: {limited.wall:.1f} s, {limited.rss_mb:.0f} MB, same: {same}, exact: {exact}")
    return same and exact and limited.rss_mb <= 512


def cache() -> bool:
    """A refit with one new gzip shard among eight, against a fit of all eight with no cache."""
    name, folder = "taxi-gzip", args.data / "out" / "cache"
    cold = [*job(name, args.data), "--no-materialize"]
    earlier = [*job(name, args.data, "part-[0-6].*"), "--no-materialize"]
    rounds, same = [], True
    for _ in range(args.repeat):
        shutil.rmtree(folder, ignore_errors=True)
        uncached, expected = execute(*cold), digest()
        execute(*earlier, "--cache", folder)
        rounds.append((uncached.wall, execute(*cold, "--cache", folder).wall))
        same &= digest() == expected
    whole, refit = map(statistics.median, zip(*rounds, strict=True))
    print(
        f"{name}: cold fit {whole:.2f} s; one new shard of eight {refit:.2f} s, "
        f"{refit / whole:.0%}, same: {same}"
    )
    return same and refit < whole / 2


def rows() -> bool:
    for name in args.workload or BATCH_WORKLOADS:
        roots = [args.data, args.data / "tenfold"]
        small, large = medians(*(partial(execute, *job(name, root)) for root in roots))
        print(
            f"{name:14}{small.wall:6.2f} s; ten times the rows {large.wall:6.2f} s, "
            f"{large.wall / small.wall:.1f}x, {large.rss_mb:.0f} MB"
        )
    return True


def threads() -> bool:
    for name in args.workload or BATCH_WORKLOADS:
        flags = job(name, args.data)
        tiny, one, two, both = medians(
            partial(execute, *job(name, args.data / "tiny")),
            partial(execute, *flags, "--threads", 1),
            partial(execute, *flags, "--threads", 2),
            # These share nothing but the machine, so they show what its second core is worth.
            partial(execute_twice, *flags, "--threads", 1),
        )
        # While only one of two cores is busy, the job is serial.
        serial = (2 * two.wall - two.cpu) / one.wall
        print(
            f"{name:14}one thread {one.wall:5.2f} s, two {two.wall:5.2f} s, "
            f"{one.wall / two.wall:.2f}x; serial {serial:.1%}; "
            f"two jobs at once {2 * one.wall / both.wall:.2f}x; 800 rows {tiny.wall:.2f} s"
        )
    return True


CHECKS: dict[str, Callable[[], bool]] = {
    check.__name__: check for check in [memory, vocabulary, groups, cache, rows, threads]
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("check", nargs="+", choices=CHECKS)
    parser.add_argument("--data", type=lambda p: Path(p).resolve(), required=True)
    parser.add_argument("--fullpass", required=True, help="the executable")
    parser.add_argument("--workload", action="append", choices=BATCH_WORKLOADS)
    parser.add_argument("--repeat", type=int, default=3)
    parser.add_argument("--tokens", type=int, default=100_000_000, help="for `vocabulary`")
    parser.add_argument("--groups", type=int, default=50_000_000, help="for `groups`")
    args = parser.parse_args()
    results = [CHECKS[name]() for name in args.check]
    sys.exit(not all(results))
