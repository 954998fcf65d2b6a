"""Loads `fullpass serve` with taxi rows from wrk, and shows its rate and memory over time."""

import argparse
import csv
import itertools
import json
import re
import shutil
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Callable
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
BODIES = 256
SAMPLES = 10
PARSERS: dict[str, Callable[[str], object]] = {"int64": int, "float32": float}


def fit(trips: Path, graph: Path) -> None:
    module = HERE / "modules" / "taxi"
    command = [args.fullpass, "run", "--module-file", f"{module}.py", "--no-materialize"]
    command += ["--schema", f"{module}.schema.pbtxt", "--analyze", trips, "--output", graph]
    subprocess.run(command, check=True)


def get(url: str) -> str:
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url) as response:
        return str(response.read().decode())


def write_bodies(trips: Path, url: str, path: Path) -> None:
    """One request on each line, of the inputs that the server asks for."""
    inputs = json.loads(get(f"{url}/v1/metadata"))["inputs"]
    parsers = {i["name"]: PARSERS.get(re.split(r"\W", i["type"])[0], str) for i in inputs}
    with trips.open(newline="") as file, path.open("w") as bodies:
        rows = (
            {name: parse(row[name]) if row[name] else None for name, parse in parsers.items()}
            for row in itertools.cycle(csv.DictReader(file))
        )
        for _ in range(BODIES):
            print(json.dumps({"instances": list(itertools.islice(rows, args.rows))}), file=bodies)


def watch(url: str, server: int) -> None:
    """Prints what the server has answered, and its memory, until the load is over."""
    print(f"{'seconds':>8}{'requests/s':>12}{'rss_mb':>8}")
    start = time.perf_counter()
    last_time, last_count = start, 0
    for sample in range(1, SAMPLES + 1):
        time.sleep(max(0, start + args.seconds * sample / SAMPLES - time.perf_counter()))
        (count,) = map(int, re.findall(r'requests_total{code="200"} (\d+)', get(f"{url}/metrics")))
        now = time.perf_counter()
        rss = int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(server)])) / 1024
        print(f"{now - start:8.1f}{(count - last_count) / (now - last_time):12,.0f}{rss:8.1f}")
        last_time, last_count = now, count


def load(url: str, server: int, bodies: Path) -> dict[str, Any]:
    command: list[Any] = ["wrk", "--threads", "1", "--connections", str(args.connections)]
    command += ["--duration", f"{args.seconds}s", "--script", HERE / "load.lua"]
    command += [f"{url}/v1/transform", "--", bodies]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as wrk:
        watch(url, server)
        return dict(json.loads(wrk.communicate()[0].splitlines()[-1]))


def measure(scratch: Path) -> dict[str, Any]:
    trips, graph, bodies = args.data / "taxi-csv/part-0.csv", scratch / "fit", scratch / "bodies"
    fit(trips, graph)
    command = [args.server or args.fullpass, "serve", graph, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            url = server.stdout.readline().split()[-1]
            write_bodies(trips, url, bodies)
            return load(url, server.pid, bodies)
        finally:
            server.terminate()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--fullpass", required=True, help="the Python package's executable")
    parser.add_argument("--server", help="another executable to serve with: the plain binary")
    parser.add_argument("--seconds", type=int, default=60)
    parser.add_argument("--connections", type=int, default=32)
    parser.add_argument("--rows", type=int, default=1, help="instances in each request")
    args = parser.parse_args()
    if not shutil.which("wrk"):
        parser.error("wrk is not installed")
    with tempfile.TemporaryDirectory() as folder:
        result = measure(Path(folder))
    requests, errors = result["requests"], result["errors"]
    print(f"\n{requests:,} requests, {requests / result['seconds']:,.0f} a second, {errors} errors")
    print(f"latency in microseconds: median {result['p50']:,}, 99th percentile {result['p99']:,}")
    sys.exit(errors > 0 or requests == 0)
