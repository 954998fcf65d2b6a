"""Writes each target's first inputs into `corpus/`, from the tests and the lists here."""

import datetime
import decimal
import gzip
import hashlib
import json
import re
import sys
import tempfile
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa

import fullpass as fp

HERE = Path(__file__).resolve().parent
TESTS = HERE.parent / "tests"
sys.path.insert(0, str(TESTS / "conformance"))
from records import encode_example, write_records  # noqa: E402

LARGEST = 8192
#: The features `s`, of two steps, and `t`, of none, in a tf.SequenceExample.
SEQUENCE = bytes.fromhex("121b0a120a0173120d0a061a040a0201020a031a01000a050a01741200")


def keep(target: str, content: bytes) -> None:
    if len(content) <= LARGEST:
        folder = HERE / "corpus" / target
        folder.mkdir(parents=True, exist_ok=True)
        (folder / hashlib.sha1(content).hexdigest()).write_bytes(content)


def drafts(folder: Path) -> Iterator[dict[str, Any]]:
    """A small draft, as `draft.rs` describes it, for each output of a saved transform."""
    manifest = json.loads((folder / "fullpass.json").read_text())
    constants = (folder / "fullpass.constants").read_bytes()
    features: dict[str, list[Any]] = {}
    for output in manifest["outputs"]:
        features.setdefault(output["name"].split("$sparse")[0], []).append(output)
    for outputs in features.values():
        yield draft_of(manifest, constants, outputs)


def draft_of(manifest: dict[str, Any], constants: bytes, outputs: list[Any]) -> dict[str, Any]:
    nodes: list[Any] = []
    positions: dict[int, int] = {}

    def place(at: int) -> int:
        if at not in positions:
            ((kind, parts),) = manifest["nodes"][at].items()
            if kind == "constant":
                parts = {**parts, "bytes": constants[slice(*parts["bytes"])].hex()}
            elif kind != "input":
                parts = {**parts, "inputs": [place(i) for i in parts["inputs"]], "origin": None}
            positions[at] = len(nodes)
            nodes.append({kind: parts})
        return positions[at]

    kept = ("name", "layout", "ids")
    draft: dict[str, Any] = {
        "nodes": nodes,
        "filters": [place(at) for at in manifest.get("filters", [])],
        "outputs": [
            {key: of[key] for key in kept if key in of} | {"node": place(of["node"])}
            for of in outputs
        ],
    }
    for file in manifest["vocabularies"].values():
        if file["tokens"] in positions:
            scores = None if file["scores"] is None else place(file["scores"])
            tokens = place(file["tokens"])
            draft["vocabularies"] = {"v": {**file, "tokens": tokens, "scores": scores}}
            draft["values"], draft["passes"] = {"tokens": tokens}, manifest["passes"][:1]
    learned = [of for of in manifest["learned_vocabularies"] if of["tokens"] in positions]
    draft["learned_vocabularies"] = [{**of, "tokens": place(of["tokens"])} for of in learned]
    return draft


def seed_from_transform(folder: Path, seen: set[str]) -> None:
    """Keeps the drafts that apply some operator in a new way."""
    for draft in drafts(folder):
        parts = (part for node in draft["nodes"] for part in node.values())
        primitives = {json.dumps(part.get("operator") or part.get("analyzer")) for part in parts}
        primitives.update(str(output["layout"])[:12] for output in draft["outputs"])
        if not primitives <= seen:
            seen |= primitives
            keep("transform", json.dumps(draft, separators=(",", ":")).encode())
    keep("pbtxt", (folder / "transformed_metadata/schema.pbtxt").read_bytes())


def seed_from_case(case: Path, scratch: Path, seen: set[str]) -> None:
    records = [encode_example(row) for row in json.loads((case / "data.json").read_text())["train"]]
    file = scratch / "train.tfrecord"
    write_records(file, records[:3])
    keep("tfrecord", b"\0" + file.read_bytes())
    keep("tfrecord", b"\0" + gzip.compress(file.read_bytes(), mtime=0))
    keep("tfrecord", b"\1" + b"|".join(records[:3]))
    keep("example", bytes([len(seen) % 256]) + b"|".join(records[:3]))
    keep("pbtxt", (case / "schema.pbtxt").read_bytes())

    write_records(file, records)
    fitted = fp.analyze(str(case / "module.py"), str(file), schema=str(case / "schema.pbtxt"))
    fitted.save(scratch / "graph")
    seed_from_transform(scratch / "graph", seen)


def seed_from_native_api(scratch: Path, seen: set[str]) -> None:
    """What tf.Transform lacks: times, groups, filters and per-dataset values."""

    def times(inputs: Any) -> dict[str, Any]:
        at = fp.parse_datetime(inputs["when"], "%Y-%m-%d")
        return {
            "text": fp.format_datetime(at, "%d %b %Y", time_zone="Asia/Tokyo"),
            "day": fp.datetime_part(fp.assume_time_zone(at, "Europe/Paris"), "day"),
            "month": fp.truncate_datetime(at, "month"),
            "later": fp.shift_datetime(at, months=inputs["n"]),
            "epoch": fp.from_epoch(inputs["n"]),
        }

    def datasets(inputs: Any) -> dict[str, Any]:
        x, word = inputs["x"], inputs["word"]
        analyzers = [fp.sum, fp.mean, fp.max, fp.median, fp.mode, fp.size]
        outputs = {f.__name__: x - fp.per_dataset(f(x)) for f in analyzers}
        outputs["bucket"] = fp.apply_buckets(x, fp.per_dataset(fp.quantiles(x, 3)))
        outputs["id"] = fp.apply_vocabulary(word, fp.per_dataset(fp.vocabulary(word)))
        return outputs | {"total": (groups := fp.group_by(word)).broadcast(groups.sum(x))}

    def groups(inputs: Any) -> dict[str, Any]:
        fp.filter(inputs["n"] > 0)
        by = fp.group_by(inputs["word"], inputs["n"])
        methods = ["count", "sum", "mean", "min", "first", "collect"]
        return {"key": by.keys[0]} | {name: getattr(by, name)(inputs["x"]) for name in methods}

    rows = [{"when": "2024-02-29", "n": n, "x": n / 2, "word": "ab"[n % 2]} for n in range(5)]
    for function in (times, datasets, groups):
        fp.analyze(function, rows).save(scratch / "graph")
        seed_from_transform(scratch / "graph", seen)


def seed_requests() -> None:
    """The first byte is dtype + 8 * shape + 64 * name, as `request.rs` lists them."""
    instant, number = datetime.datetime(2024, 2, 29), decimal.Decimal("1.25")
    texts = [pa.string(), pa.large_string(), pa.string_view(), pa.dictionary(pa.int8(), pa.utf8())]
    dtypes: list[tuple[Any, Any, list[Any]]] = [
        (-7, -7, [pa.int64(), pa.int16()]),
        (1.5e3, 1.5, [pa.float32(), pa.float16()]),
        ({"b64": "/w=="}, b"ab", [pa.binary(), pa.binary(2), pa.binary_view()]),
        ("é\n𝄞", "a word too long to be inline", texts),
        ("NaN", number, [pa.decimal128(5, 2), pa.decimal256(50, 2)]),
        (200, 200, [pa.uint8(), pa.uint64()]),
        (True, True, [pa.bool_()]),
        ("2024-02-29T12:00:00Z", instant, [pa.timestamp("ns", "UTC"), pa.date32()]),
    ]
    for dtype, (spelled, value, types) in enumerate(dtypes):
        for shape, depth in enumerate([0, 0, 1, 1, 1, 2, 2, 2]):
            choice = dtype + 8 * shape
            instances = [{"x": nested(spelled, depth), "outer": {"x": nested(spelled, depth)}}]
            body = json.dumps({"instances": instances * 2}).encode()
            keep("request", bytes([choice + 64 * (shape % 2)]) + body)
            for at, ty in enumerate(types):
                lists = [pa.list_, pa.large_list, pa.list_view, lambda item: pa.list_(item, 2)]
                for _ in range(depth):
                    ty = lists[(at + shape) % 4](ty)
                column = pa.array([nested(value, depth)] * 2 + [None] * (shape % 2 == 0), ty)
                keep("request", bytes([choice]) + stream("x", column))
                outer = pa.StructArray.from_arrays([column], ["x"])
                keep("request", bytes([choice + 64]) + stream("outer", outer))
    runs = pa.RunEndEncodedArray.from_arrays([2, 5], [1, None])
    for column in (runs, pa.nulls(3), pa.array([[("x", 1)]], pa.map_(pa.utf8(), pa.int64()))):
        keep("request", b"\0" + stream("x", column))


def nested(value: Any, depth: int) -> Any:
    return [nested(value, depth - 1)] * 2 if depth else value


def stream(name: str, column: Any) -> bytes:
    table, sink = pa.table({name: column}), pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write_table(table)
    return bytes(sink.getvalue())


def write_dictionary() -> None:
    sources = (HERE.parent / "crates/fullpass-io/src/schema").glob("*.rs")
    names = {name for path in sources for name in re.findall(r'"(\w{3,})"', path.read_text(), re.A)}
    numbers = {"-1", "1e999", "4294967296", "9223372036854775807", "18446744073709551616"}
    spellings = {"null", "true", "b64", "Infinity", "\\u0000", "\\ud834", "[[[[", "+01:00"}
    words = sorted(numbers | spellings | names | {f" {name} {{}} " for name in names})
    (HERE / "corpus/words").write_text("".join(f"{json.dumps(word)}\n" for word in words))


def main() -> None:
    warnings.simplefilter("ignore")
    seed_requests()
    for choice in range(40, 56):
        keep("example", bytes([choice]) + SEQUENCE)
    seen: set[str] = set()
    with tempfile.TemporaryDirectory() as scratch:
        seed_from_native_api(Path(scratch), seen)
        for case in sorted((TESTS / "conformance/cases").iterdir()):
            seed_from_case(case, Path(scratch), seen)
    for manifest in sorted(TESTS.glob("**/fullpass.json")):
        seed_from_transform(manifest.parent, seen)
    write_dictionary()


if __name__ == "__main__":
    main()
