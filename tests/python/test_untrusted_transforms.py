"""A saved transform is data: damaged or forged, it gives an error and does nothing else."""

import json
import os
import pickle
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import fullpass as fp

ROWS = [{"x": 1.0, "word": "a"}, {"x": 4.0, "word": "b c"}, {"x": 7.0, "word": "a"}]
ASSET = "transform_fn/assets/words"
VERIFIED = ["fullpass.json", "fullpass.constants", ASSET]
START_OF_GROUP = bytes([15 << 3 | 3])
unix = pytest.mark.skipif(os.name != "posix", reason="needs links and FIFOs")


def preprocessing_fn(inputs):
    return {
        "z": fp.scale_to_z_score(inputs["x"]),
        "id": fp.compute_and_apply_vocabulary(inputs["word"], vocab_filename="words"),
    }


@pytest.fixture(scope="module")
def fitted():
    return fp.analyze(preprocessing_fn, ROWS)


@pytest.fixture
def graph(fitted, tmp_path):
    fitted.save(tmp_path / "graph")
    return tmp_path / "graph"


@pytest.fixture
def manifest(graph):
    return json.loads((graph / "fullpass.json").read_text())


def forge(graph, manifest):
    """Writes a manifest with the checksum that it should have, which the refusal gives."""
    (graph / "fullpass.json").write_text(json.dumps(manifest))
    with pytest.raises(fp.DataError, match=r"fullpass\.json: changed or damaged") as refusal:
        fp.load(graph)
    checksum = re.search(r"xxh3-128:\w+", str(refusal.value))[0]
    (graph / "fullpass.json").write_text(json.dumps({**manifest, "checksum": checksum}))
    return graph


def first(manifest, kind):
    return next(node[kind] for node in manifest["nodes"] if kind in node)


def position(manifest, kind):
    return next(at for at, node in enumerate(manifest["nodes"]) if kind in node)


@pytest.mark.parametrize("name", VERIFIED)
def test_every_flipped_bit_and_cut_is_refused(graph, name):
    whole = (graph / name).read_bytes()
    with (graph / name).open("r+b", buffering=0) as file:
        for at, byte in enumerate(whole):
            file.seek(at)
            file.write(bytes([byte ^ 1 << at % 8]))
            with pytest.raises(fp.DataError):
                fp.load(graph)
            file.seek(at)
            file.write(bytes([byte]))
        fp.load(graph)
        for length in reversed(range(0, len(whole), 1 + len(whole) // 100)):
            file.truncate(length)
            with pytest.raises(fp.DataError, match=re.escape(name)):
                fp.load(graph)


def test_white_space_and_the_files_for_other_tools_decide_no_value(fitted, graph, manifest):
    text = json.dumps(manifest, indent="\t").replace("\n", "\r\n") + "\r\n"
    (graph / "fullpass.json").write_bytes(text.encode())
    for path in graph.glob("*metadata/*"):
        path.write_text("damaged")
    assert fp.load(graph).transform(ROWS) == fitted.transform(ROWS)


def test_a_damaged_pickle_is_refused(fitted):
    payload = pickle.dumps(fitted)
    for old, new in [(b'"name": "z"', b'"name": "y"'), (b"ab c", b"ab d")]:
        assert payload.count(old) == 1
        with pytest.raises(fp.DataError, match="changed or damaged"):
            pickle.loads(payload.replace(old, new))


@pytest.mark.parametrize("command", ["explain", "transform", "serve", "previous"])
def test_every_command_verifies_the_vocabularies(graph, tmp_path, command):
    (graph / ASSET).write_text("b c\na\n")
    (tmp_path / "rows.csv").write_text("x,word\n1,a\n")
    (tmp_path / "module.py").write_text("def preprocessing_fn(inputs):\n    return dict(inputs)\n")
    arguments = {
        "explain": ["explain", graph],
        "transform": ["transform", graph, "--input=rows.csv", "--output=out"],
        "serve": ["serve", graph, "--port=0"],
        "previous": ["run", "--module-file=module.py", "--analyze=rows.csv", "--output=out"],
    }[command] + ["--previous", graph] * (command == "previous")
    run = [sys.executable, "-m", "fullpass", *arguments]
    done = subprocess.run(run, cwd=tmp_path, capture_output=True, text=True, timeout=120)
    assert done.returncode != 0
    assert f"{Path(ASSET)}: changed or damaged" in done.stderr


def test_types_are_inferred_again(graph, manifest):
    first(manifest, "input")["dtype"] = "string"
    with pytest.raises(fp.TraceError, match="string"):
        fp.load(forge(graph, manifest))


def add_empty_constant(manifest, dims):
    end = max(node["constant"]["bytes"][1] for node in manifest["nodes"] if "constant" in node)
    constant = {"type": {"dtype": "int64", "dims": dims, "nullable": False}, "bytes": [end, end]}
    manifest["nodes"].append({"constant": constant})


def add_per_dataset(manifest, analyzer):
    node = {"analyzer": analyzer, "output": 0, "inputs": [position(manifest, "input")]}
    manifest["nodes"].append({"per_dataset": node})


SUM = {"name": "sum", "statistic": None, "division": {"positions": {"axes": 0}}}
OWN = {"analyzer": "os.system", "key": "1", "is_cacheable": True, "outputs": []}
FORGERIES = {
    "does not match": lambda m: m["outputs"][0].update(dtype="int8"),
    "two outputs are named": lambda m: m["outputs"].append(m["outputs"][0]),
    "there is no node 99": lambda m: m["outputs"][0].update(node=99),
    # A cycle, since a node may refer only to earlier ones.
    "there is no node": lambda m: first(m, "apply").update(inputs=[position(m, "apply")]),
    "inputs, found 0": lambda m: m["nodes"].append(
        {"apply": {"operator": {"name": "per_row"}, "inputs": [], "origin": None}}
    ),
    "unknown variant": lambda m: first(m, "apply").update(operator={"name": "os.system"}),
    "constants alone": lambda m: m["nodes"].append(
        {"apply": {"operator": {"name": "is_missing"}, "inputs": [position(m, "constant")]}}
    ),
    "overlap": lambda m: m["nodes"].append({"constant": first(m, "constant")}),
    "cut short": lambda m: first(m, "constant")["type"].update(dims=[2**30]),
    "past the limit": lambda m: first(m, "input").update(dims=[2**40, 2**40]),
    "axes are past the limit": lambda m: first(m, "input").update(dims=["ragged"] * 65),
    "empty lists": lambda m: add_empty_constant(m, [2**31, 0]),
    "a column and its weights": lambda m: add_per_dataset(m, {**SUM, "weighted": True}),
    "whose code is not saved": lambda m: add_per_dataset(m, {"name": "combine", "declared": OWN}),
    "should be a constant": lambda m: m["values"].update(x=position(m, "input")),
}


@pytest.mark.parametrize("problem", FORGERIES)
def test_a_forged_graph_is_refused(graph, manifest, problem):
    FORGERIES[problem](manifest)
    with pytest.raises(fp.Error, match=rf"fullpass\.json: .*{problem}"):
        fp.load(forge(graph, manifest))


def test_deeply_nested_json_is_refused(graph, manifest):
    first(manifest, "apply")["operator"] = {"to": "here", "name": "cast"}
    text = json.dumps(manifest).replace('"here"', "[" * 100_000 + "]" * 100_000)
    (graph / "fullpass.json").write_text(text)
    with pytest.raises(fp.DataError) as refusal:
        fp.load(graph)
    checksum = re.search(r"xxh3-128:\w+", str(refusal.value))[0]
    (graph / "fullpass.json").write_text(text.replace(manifest["checksum"], checksum))
    with pytest.raises(fp.DataError, match="recursion limit"):
        fp.load(graph)


def test_a_long_chain_is_loaded_run_and_dropped_without_recursion(tmp_path):
    fp.analyze(lambda inputs: {"y": inputs["x"] + 1}, [{"x": 1}]).save(tmp_path)
    manifest = json.loads((tmp_path / "fullpass.json").read_text())
    nodes, step = manifest["nodes"], manifest["nodes"][-1]["apply"]
    for _ in range(20_000):
        nodes.append({"apply": {**step, "inputs": [len(nodes) - 1, step["inputs"][1]]}})
    manifest["outputs"][0]["node"] = len(nodes) - 1
    script = (
        "import sys, threading, fullpass as fp\n"
        "def use():\n"
        "    loaded = fp.load(sys.argv[1])\n"
        "    str(loaded.explain())\n"
        "    print(loaded.transform_row({'x': 0}))\n"
        "threading.stack_size(512 << 10)\n"
        "threading.Thread(target=use).start()\n"
    )
    run = [sys.executable, "-c", script, forge(tmp_path, manifest)]
    assert subprocess.check_output(run, text=True) == "{'y': 20001}\n"


@pytest.mark.parametrize("name", ["../../../outside", "{outside}", "..", "a\\..\\b"])
def test_a_vocabulary_name_cannot_leave_the_folder(graph, manifest, name):
    outside = shutil.copy(graph / ASSET, graph.parent / "outside")
    manifest["vocabularies"] = {name.format(outside=outside): manifest["vocabularies"]["words"]}
    with pytest.raises(fp.Error, match="cannot name a vocabulary"):
        fp.load(forge(graph, manifest))


@unix
@pytest.mark.parametrize("name", [*VERIFIED, "transform_fn/assets", "transform_fn"])
def test_a_link_cannot_leave_the_folder(graph, name):
    (graph / name).symlink_to((graph / name).rename(graph.parent / "outside"))
    with pytest.raises(fp.DataError, match="leads outside"):
        fp.load(graph)


@unix
def test_an_export_is_not_written_through_a_link(tmp_path):
    fp.analyze(lambda inputs: {"y": inputs["x"] + 1}, ROWS).save(tmp_path / "graph")
    link, outside = tmp_path / "graph/transform_fn", tmp_path / "outside"
    link.symlink_to(link.rename(outside))
    run = [sys.executable, "-m", "fullpass", "export", tmp_path / "graph", "--to=onnx"]
    assert "leads outside" in subprocess.run(run, capture_output=True, text=True).stderr
    assert not list(outside.glob("*.onnx"))


@unix
def test_links_to_the_folder_and_within_it_are_followed(fitted, graph):
    (graph / "..data").mkdir()
    for name in ["fullpass.json", "fullpass.constants", "transform_fn"]:
        (graph / name).symlink_to((graph / name).rename(graph / "..data" / name))
    (graph.parent / "latest").symlink_to(graph)
    assert fp.load(graph.parent / "latest").transform(ROWS) == fitted.transform(ROWS)


@unix
@pytest.mark.parametrize("name", VERIFIED)
def test_a_fifo_is_not_waited_for(graph, name):
    (graph / name).unlink()
    os.mkfifo(graph / name)
    with pytest.raises(fp.Error, match=r"not an ordinary file|no fullpass\.json"):
        fp.load(graph)


@unix
@pytest.mark.parametrize("name", VERIFIED)
def test_a_huge_file_is_refused_unread(graph, name):
    os.truncate(graph / name, 1 << 36)
    try:
        with pytest.raises(fp.DataError, match=f"it has {1 << 36} bytes"):
            fp.load(graph)
    finally:
        (graph / name).unlink()


@unix
def test_a_previous_fit_by_tf_transform_is_confined_too(tmp_path):
    (tmp_path / "previous/transform_fn").mkdir(parents=True)
    (tmp_path / "outside").touch()
    (tmp_path / "previous/transform_fn/saved_model.pb").symlink_to(tmp_path / "outside")
    with pytest.raises(fp.DataError, match="leads outside"):
        fp.analyze(preprocessing_fn, ROWS, previous=tmp_path / "previous")


def test_a_deeply_nested_saved_model_is_refused(tmp_path):
    (tmp_path / "transform_fn").mkdir()
    (tmp_path / "transform_fn/saved_model.pb").write_bytes(START_OF_GROUP * 100_000)
    with pytest.raises(fp.DataError, match="recursion limit"):
        fp.analyze(preprocessing_fn, ROWS, previous=tmp_path)


def test_loading_runs_no_code(tmp_path, monkeypatch):
    module = tmp_path / "planted.py"
    module.write_text(
        "import pathlib, fullpass as fp\n"
        "pathlib.Path(__file__).with_name('ran').touch()\n"
        "def twice(x):\n"
        "    return x * 2\n"
        "def preprocessing_fn(inputs):\n"
        "    return {'y': fp.apply_python(twice, inputs['x'], dtype='float64')}\n"
    )
    fp.analyze(str(module), ROWS).save(tmp_path / "graph")
    shutil.copy(module, tmp_path / "graph")
    (tmp_path / "ran").unlink()
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(fp.UsageError, match="needs its module file"):
        fp.load(tmp_path / "graph")
    assert not list(tmp_path.rglob("ran"))
