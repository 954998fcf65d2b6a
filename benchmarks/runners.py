"""Rows per CPU-second on criteo, locally and on Beam and Spark, net of each one's start-up.

Start-up is the same job on a tiny copy of the data. CPU time is that of the whole machine, since
Spark's executors are not children that can be waited for, so nothing else may run meanwhile.
"""

import argparse
import filecmp
import json
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

MODULES = Path(__file__).resolve().parent / "modules"
RUNNERS = {
    "local": [],
    "beam": [
        "--runner=FnApiRunner",
        "--direct_running_mode=multi_processing",
        "--direct_num_workers=2",
    ],
    "spark": [
        "spark.master=local-cluster[2,1,1024]",
        "spark.driver.bindAddress=127.0.0.1",
        "spark.driver.host=127.0.0.1",
        "spark.ui.enabled=false",
    ],
}


def busy_seconds() -> float:
    """The user, nice and system time of every core so far."""
    ticks = Path("/proc/stat").read_text().split()[1:4]
    return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")


def run(fullpass: str, runner: str, data: Path, output: Path) -> tuple[float, float]:
    """The CPU and wall seconds of one job."""
    shutil.rmtree(output, ignore_errors=True)
    command = [fullpass, "run", f"--module-file={MODULES}/criteo.py", f"--output={output}"]
    command += [f"--schema={MODULES}/criteo.schema.pbtxt", f"--analyze={data}/criteo/*.parquet"]
    command += [f"--runner={runner}", *(f"--runner-arg={each}" for each in RUNNERS[runner])]
    env = os.environ | {"NO_GCE_CHECK": "true", "SPARK_LOCAL_IP": "127.0.0.1"}
    busy, start = busy_seconds(), time.perf_counter()
    # The pipes close only once every process that has them has gone.
    done = subprocess.run(command, env=env, capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(done.stderr)
    return busy_seconds() - busy, time.perf_counter() - start


def is_same(one: Path, other: Path) -> bool:
    names = [sorted(f.relative_to(at) for f in at.rglob("*") if f.is_file()) for at in (one, other)]
    return names[0] == names[1] and all(filecmp.cmp(one / n, other / n, False) for n in names[0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder of generate.py")
    parser.add_argument("--fullpass", default="fullpass", help="with both extras installed")
    parser.add_argument("--repeat", type=int, default=3)
    args = parser.parse_args()
    sizes = [args.data / "tiny", args.data]
    few, many = (json.loads((at / "rows.json").read_text())["criteo"] for at in sizes)

    print("runner  start-up CPU s  job CPU s  job wall s  net rows/CPU s  of local")
    with tempfile.TemporaryDirectory(dir=args.data) as scratch:
        rates = {}
        for runner in RUNNERS:
            output = Path(scratch, runner)
            times = [
                [run(args.fullpass, runner, at, output) for at in sizes] for _ in range(args.repeat)
            ]
            start = statistics.median(tiny[0] for tiny, _ in times)
            cpu, wall = (statistics.median(whole[at] for _, whole in times) for at in (0, 1))
            if not is_same(output, Path(scratch, "local")):
                raise SystemExit(f"{runner} wrote other bytes than the local run")
            rates[runner] = (many - few) / (cpu - start)
            share = rates[runner] / rates["local"]
            print(
                f"{runner:6}{start:16.1f}{cpu:11.1f}{wall:12.1f}{rates[runner]:16,.0f}{share:10.0%}"
            )


if __name__ == "__main__":
    main()
