#!/usr/bin/env python3
"""Runs each case through `fullpass run` and compares its output with what tf.Transform wrote."""

import argparse
import json
import math
import re
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

sys.dont_write_bytecode = True
from records import decode_example, encode_example, read_records, write_records  # noqa: E402

Runner = Callable[[Path, Path, dict[str, Path], Path], None]
DEFAULT_TOLERANCE = 1e-5


def fullpass_runner(command: list[str], extra: list[str]) -> Runner:
    def run(module: Path, schema: Path, splits: dict[str, Path], output: Path) -> None:
        argv = [
            *command,
            "run",
            f"--module-file={module}",
            f"--schema={schema}",
            f"--output={output}",
        ]
        for name, path in splits.items():
            argv += ["--analyze" if name == "train" else "--transform", f"{name}={path}"]
        done = subprocess.run(
            [*argv, *extra], capture_output=True, text=True, errors="replace", timeout=300
        )
        if done.returncode:
            raise RuntimeError(f"exit {done.returncode}: {done.stderr.strip()[-400:]}")

    return run


def read_schema(path: Path) -> dict[str, Any]:
    """What a trainer takes from a transformed schema: each feature's type, shape and id range."""
    tokens = iter(
        re.findall(
            r'"(?:\\.|[^"\\])*"|[{}]|[^\s:{}]+', re.sub(r"(?m)^\s*#.*", "", path.read_text())
        )
    )

    def message() -> dict[str, list[Any]]:
        fields: dict[str, list[Any]] = {}
        for key in tokens:
            if key == "}":
                break
            value = next(tokens)
            fields.setdefault(key, []).append(message() if value == "{" else value.strip('"'))
        return fields

    features = {}
    for feature in message().get("feature", []):
        summary: dict[str, Any] = {"type": feature["type"][0], "shape": None}
        for shape in feature.get("shape", []):
            summary["shape"] = [int(dim["size"][0]) for dim in shape.get("dim", [])]
        for domain in feature.get("int_domain", []):
            summary["ids"] = [int(domain.get(bound, [0])[0]) for bound in ("min", "max")]
        features[feature["name"][0]] = summary
    return dict(sorted(features.items()))


def read_vocabulary(path: Path) -> list[str]:
    lines = (
        read_records(path)
        if path.name.endswith(".tfrecord.gz")
        else path.read_bytes().split(b"\n")[:-1]
    )
    return [line.decode(errors="surrogateescape") for line in lines]


def observe(case: Path, data: dict[str, Any], run: Runner) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:
        temp = Path(folder)
        splits = {name: temp / f"{name}.tfrecord" for name in ("train", "eval") if name in data}
        for name, path in splits.items():
            write_records(path, map(encode_example, data[name]))
        run(case / "module.py", case / "schema.pbtxt", splits, temp / "out")
        graph = temp / "out/transform_graph"
        seen: dict[str, Any] = {"schema": read_schema(graph / "transformed_metadata/schema.pbtxt")}
        assets = graph / "transform_fn/assets"
        seen["vocabularies"] = {
            name: read_vocabulary(assets / name) for name in data.get("vocabularies", [])
        }
        for name in splits:
            shards = sorted(
                (temp / f"out/transformed_examples/Split-{name}").glob("transformed_examples*")
            )
            seen[name] = [
                decode_example(record) for shard in shards for record in read_records(shard)
            ]
        return seen


def same_line(want: str, got: str, tolerance: float) -> bool:
    """A vocabulary line may start with a score, which is compared as a number."""
    (score, _, token), (got_score, _, got_token) = want.partition(" "), got.partition(" ")
    try:
        close = math.isclose(float(score), float(got_score), rel_tol=tolerance, abs_tol=tolerance)
    except ValueError:
        return False
    return bool(token) and token == got_token and close


def difference(want: Any, got: Any, tolerance: float, where: str = "") -> str | None:
    if type(want) is type(got):
        if isinstance(want, dict):
            if want.keys() != got.keys():
                missing, unexpected = want.keys() - got, got.keys() - want
                return f"{where}: missing {sorted(missing)}, unexpected {sorted(unexpected)}"
            found = (difference(want[key], got[key], tolerance, f"{where}.{key}") for key in want)
            return next(filter(None, found), None)
        if isinstance(want, list) and len(want) == len(got):
            found = (
                difference(a, b, tolerance, f"{where}[{i}]")
                for i, (a, b) in enumerate(zip(want, got, strict=True))
            )
            return next(filter(None, found), None)
        if isinstance(want, float):
            both_nan = math.isnan(want) and math.isnan(got)
            if both_nan or math.isclose(want, got, rel_tol=tolerance, abs_tol=tolerance):
                return None
        elif want == got or (
            isinstance(want, str) and where.startswith(".vocab") and same_line(want, got, tolerance)
        ):
            return None
    return f"{where}: expected {want!r:.200}, got {got!r:.200}"


def one_row_a_line(seen: dict[str, Any]) -> str:
    def section(value: Any) -> str:
        if isinstance(value, list):
            return "[\n" + ",\n".join(f"  {json.dumps(row)}" for row in value) + "\n ]"
        return json.dumps(value)

    return (
        "{\n" + ",\n".join(f' "{key}": {section(value)}' for key, value in seen.items()) + "\n}\n"
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("patterns", nargs="*", default=["*"], help="globs over case names")
    parser.add_argument("--cases", type=Path, default=Path(__file__).parent / "cases")
    parser.add_argument("--fullpass", default="fullpass", help="the command to check")
    parser.add_argument(
        "--extra", default="", help="more flags for `fullpass run`, as --extra='--threads 1'"
    )
    parser.add_argument(
        "--reference", action="store_true", help="check the real tf.Transform instead"
    )
    parser.add_argument(
        "--record", action="store_true", help="write expected.json from the real tf.Transform"
    )
    args = parser.parse_args()
    if args.record or args.reference:
        from reference import run
    else:
        run = fullpass_runner(shlex.split(args.fullpass), shlex.split(args.extra))

    cases = sorted(
        {case for pattern in args.patterns for case in args.cases.resolve().glob(pattern)}
    )
    failed = 0
    for case in cases:
        data = json.loads((case / "data.json").read_text())
        try:
            seen = observe(case, data, run)
            if args.record:
                (case / "expected.json").write_text(one_row_a_line(seen))
            expected = json.loads((case / "expected.json").read_text())
            problem = difference(expected, seen, data.get("tolerance", DEFAULT_TOLERANCE))
        except Exception as error:
            problem = f"{type(error).__name__}: {str(error)[-600:]}"
        if problem:
            failed += 1
            print(f"FAIL {case.name}: {problem}", flush=True)
    print(f"conformance: {len(cases) - failed} passed, {failed} failed")
    return 1 if failed or not cases else 0


if __name__ == "__main__":
    sys.exit(main())
