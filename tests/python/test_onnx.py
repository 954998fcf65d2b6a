"""Whole transforms in ONNX Runtime, and what docs/exports.md promises of the model."""

import re
import subprocess
import sys
from datetime import datetime, timedelta, timezone
from pathlib import Path

import numpy as np
import pytest
from exported_onnx import MISSING, Model, assert_exports, dtype_of, shape_of

import fullpass as fp
from fullpass.compat import tft

ROOT = Path(__file__).parents[2]
TAXI = ROOT / "benchmarks/modules/taxi.py"


def trips(count, seed):
    random = np.random.default_rng(seed)
    start = datetime(2024, 1, 1, tzinfo=timezone.utc)
    rows = [
        {
            "id": 2**60 + int(random.integers(1000)),
            "fare": float(random.lognormal(2 + seed, 1)),
            "stops": int(random.poisson(3)),
            "company": f"company {random.zipf(1.6)}",
            "at": start + timedelta(seconds=int(random.integers(365 * 86400))),
        }
        for _ in range(count)
    ]
    return [
        {name: None if name != "id" and random.random() < 0.1 else x for name, x in row.items()}
        for row in rows
    ]


def assert_exports_for_trips(function, tolerance=0):
    train = trips(300, 0)
    rows = train[:60] + trips(60, 1)
    return assert_exports(function, rows, train=train, tolerance=tolerance)


def test_mappers_give_the_same_bits():
    def preprocessing_fn(inputs):
        fare, stops, company = inputs["fare"], inputs["stops"], inputs["company"]
        ids = fp.compute_and_apply_vocabulary(company, top_k=5, num_oov_buckets=1)
        table = [{"company": "company 1", "size": 40}, {"company": "company 3", "size": 7}]
        outputs = [
            *(fp.impute(fare, strategy) for strategy in ("mean", "median")),
            fp.impute(company, "mode"),
            fp.missing_indicator(fare),
            *(fp.scale_to_z_score(x) for x in (fare, stops, inputs["id"], inputs["at"])),
            fp.scale_to_0_1(fare),
            fp.scale_robust(stops),
            fp.winsorize(fare),
            fp.scale_to_quantile(fare),
            fp.scale_to_z_score_per_key(fare, company),
            fp.bucketize(fare, 100),
            fp.bucketize(fp.log1p(stops), 5),
            fp.bucketize_per_key(fare, company, 4),
            fp.apply_buckets_with_interpolation(fare, fp.quantiles(fare, 8)),
            fp.one_hot(ids),
            fp.compute_and_apply_vocabulary(stops),
            fp.count_encode(company),
            fp.target_encode(company, fare, fold_key=inputs["id"]),
            fp.aggregate_per_key(fare, stops, "max"),
            fp.lookup_table(company, table, on="company")["size"],
            fp.time_between("2024-06-01", inputs["at"], "days"),
        ]
        return {f"output {number}": output for number, output in enumerate(outputs)}

    assert_exports_for_trips(preprocessing_fn)


def test_mappers_that_use_float_functions_agree_to_rounding():
    def preprocessing_fn(inputs):
        fare = inputs["fare"]
        return {
            "power": fp.scale_by_power(inputs["stops"] - 2),
            "box_cox": fp.scale_by_power(fare, "box_cox"),
            "normal": fp.scale_to_quantile(fare, "normal"),
            "gaussian": fp.scale_to_gaussian(fare),
            "log": fp.scale_to_z_score(fp.log(fare)),
            "season": fp.cyclic_encode(inputs["at"], "year"),
        }

    assert_exports_for_trips(preprocessing_fn, tolerance=2e-7)


@pytest.fixture
def taxi_job(tmp_path):
    """The command's arguments, less the module, and the trips that it fits."""
    schema = TAXI.with_suffix(".schema.pbtxt")
    kinds = dict(re.findall(r'name: "(\w+)" type: (\w+)', schema.read_text()))
    random = np.random.default_rng(0)
    draws = {
        "INT": lambda: int(random.integers(3000)),
        "FLOAT": lambda: float(np.float32(random.lognormal())),
        "BYTES": lambda: f"token{random.zipf(1.3)}",
    }
    rows = [
        {
            name: draws[kind]()
            for name, kind in kinds.items()
            if name == "row_id" or draws["INT"]() % 8
        }
        for _ in range(400)
    ]
    lines = [",".join(str(row.get(name, "")) for name in kinds) for row in rows[:300]]
    (tmp_path / "trips.csv").write_text("\n".join([",".join(kinds), *lines]))
    flags = [f"--schema={schema}", f"--analyze={tmp_path}/trips.csv", f"--output={tmp_path}/out"]
    return ["run", *flags], rows


def test_the_taxi_benchmark_with_one_bucket_for_unknown_tokens(taxi_job, tmp_path):
    (command, rows), module = taxi_job, tmp_path / "taxi.py"
    module.write_text(TAXI.read_text().replace("num_oov_buckets=10", "num_oov_buckets=1"))
    assert fp._native.main([*command, f"--module-file={module}", "--export=onnx"]) == 0
    model, fitted = Model(tmp_path / "out/transform_graph"), fp.load(tmp_path / "out")
    assert all(shape_of(port) == ["batch"] for port in model.inputs.values())
    model.assert_gives(rows, fitted.transform(rows))


def test_the_taxi_benchmark_as_it_is_names_the_line_to_change(taxi_job, tmp_path, capfd):
    command, _ = taxi_job
    assert fp._native.main([*command, f"--module-file={TAXI}"]) == 0
    assert fp._native.main(["export", f"{tmp_path}/out/transform_graph", "--to=onnx"]) != 0
    message = r"cannot export lookup of '\w+': .* use num_oov_buckets=1.*\n  at .*taxi.py:\d"
    assert re.search(message, capfd.readouterr().err)
    assert not list(tmp_path.rglob("*.onnx"))


@pytest.mark.parametrize("count", ["", "value_count { max: 1 }"])
def test_the_idiom_for_filling_in_missing_values(count, tmp_path):
    kinds = {"f": "FLOAT", "n": "INT", "s": "BYTES"}
    features = (
        f'feature {{ name: "{name}" type: {kind} {count} }}' for name, kind in kinds.items()
    )
    (tmp_path / "schema.pbtxt").write_text("\n".join(features))
    (tmp_path / "module.py").write_text(
        TAXI.read_text().split("def preprocessing_fn")[0]
        + "def preprocessing_fn(inputs):\n"
        + "    return {name + '_filled': filled(x) for name, x in inputs.items()}\n"
    )
    given = {"f": 1.5, "n": 2, "s": "a"}
    rows = [given if count else {name: [value] for name, value in given.items()}, {}]
    model = assert_exports(tmp_path / "module.py", rows, tmp_path / "schema.pbtxt")
    results = {name: array.tolist() for name, array in model.run(rows).items()}
    assert results == {"f_filled": [1.5, 0], "n_filled": [2, 0], "s_filled": ["a", ""]}


def test_names_shapes_and_dtypes():
    schema = {
        "a": "float32[2, 3]",
        "a_xf": "int8",
        "fullpass/0": "int8?",
        "flag": "bool",
        "東京": "string[*]",
    }
    row = {"a": [[1.0] * 3] * 2, "a_xf": 1, "fullpass/0": None, "flag": True, "東京": ["x"]}

    def preprocessing_fn(inputs):
        return {**{name: inputs[name] for name in schema}, "fullpass/1": inputs["fullpass/0"] > 0}

    model = assert_exports(preprocessing_fn, [row], schema)
    ports = {port.name: (dtype_of(port), shape_of(port)) for port in model.outputs.values()}
    assert ports == {
        "a_xf_xf": ("float32", ["batch", 2, 3]),
        "a_xf_xf_xf": ("int8", ["batch"]),
        "fullpass/0_xf": ("int64", ["batch"]),
        "fullpass/1": ("int64", ["batch"]),
        "flag_xf": ("bool", ["batch"]),
        "東京_xf": (object, ["batch", None]),
    }
    assert model.inputs.keys() == schema.keys()


@pytest.mark.parametrize(
    ("dtype", "marker"), [("float32", np.nan), ("string", ""), ("int64", MISSING)]
)
def test_a_marker_is_missing_only_where_a_column_may_be(dtype, marker):
    def is_missing(kind):
        rows = [{"x": marker}]
        fitted = fp.analyze(lambda x: {"y": fp.is_missing(x["x"])}, rows, schema={"x": kind})
        return Model.of(fitted).run(rows)["y"].tolist()

    assert (is_missing(dtype), is_missing(dtype + "?")) == ([False], [True])


def test_an_error_in_the_runtime_says_what_and_where():
    def preprocessing_fn(inputs):
        return {"y": 12 // inputs["n"]}

    model = assert_exports(preprocessing_fn, [{"n": 5}], {"n": "int8?"})
    with pytest.raises(Exception, match=r"'n' at .*test_onnx.py:\d+: integer division by zero"):
        model.run([{"n": 5}, {"n": 0}])
    with pytest.raises(Exception, match="input 'n': a value does not fit in int8"):
        model.run([{"n": 128}])


def test_the_model_does_not_grow_in_operators_with_its_tables():
    def operators(size):
        tokens = [f"token {number}" for number in range(size)]

        def preprocessing_fn(inputs):
            return {
                "id": fp.apply_vocabulary(inputs["token"], tokens, num_oov_buckets=1),
                "bucket": fp.apply_buckets(inputs["x"], np.arange(size) / 2),
            }

        rows = [{"token": token, "x": size / 3} for token in (tokens[0], tokens[-1], "unseen")]
        return len(assert_exports(preprocessing_fn, rows).proto.graph.node)

    assert operators(256**2) < 2 * operators(256)


def test_a_vocabulary_may_hold_tokens_that_are_not_text():
    def preprocessing_fn(inputs):
        return {"id": tft.compute_and_apply_vocabulary(inputs["x"])}

    train = [{"x": token} for token in (b"\xff", b"\xff", b"a")]
    assert_exports(preprocessing_fn, train[2:], {"x": "bytes"}, train=train)


def test_a_transform_always_exports_to_the_same_bytes(tmp_path):
    fitted = fp.analyze(lambda inputs: {"y": fp.bucketize(inputs["stops"] + 1, 3)}, trips(20, 0))
    fitted.export(tmp_path / "first", to="onnx")
    fitted.save(tmp_path / "second")
    command = [sys.executable, "-m", "fullpass", "export", tmp_path / "second", "--to=onnx"]
    subprocess.run(command, check=True)
    first, second = (path.read_bytes() for path in tmp_path.glob("*/transform_fn/model.onnx"))
    assert first == second


@pytest.mark.parametrize(
    ("schema", "row", "message"),
    [
        ({"x": "int64[*, *]"}, {"x": [[1]]}, "input 'x': ONNX tensors are dense"),
        ({"": "int64"}, {"": 1}, "name is empty"),
    ],
)
def test_inputs_that_onnx_cannot_have(schema, row, message):
    fitted = fp.analyze(lambda inputs: {"y": inputs[next(iter(schema))]}, [row], schema=schema)
    with pytest.raises(fp.ExportError, match=message):
        Model.of(fitted)


@pytest.mark.slow
def test_the_example_joins_a_transform_to_a_model(tmp_path):
    example = [sys.executable, ROOT / "examples/onnx_model.py", tmp_path]
    printed = subprocess.check_output(example, text=True)
    chances = np.array(re.findall(r"([\d.]+) in ONNX Runtime, ([\d.]+) in", printed), float)
    np.testing.assert_allclose(chances[:, 0], chances[:, 1], atol=1e-4)
    assert chances[0, 0] > 0.9 > 0.1 > chances[1, 0]
