"""What earlier releases saved still opens and gives the same values; a later one's is refused."""

import json
import pickle
import pickletools
import re
import shutil
import struct
from pathlib import Path

import pytest
from exact import exact
from saved_words import enums, primitives
from test_untrusted_transforms import first, forge

import fullpass as fp

SAVED = sorted((Path(__file__).parents[1] / "compatibility").glob("format-*"))
NEWEST = SAVED[-1]
of_each_release = pytest.mark.parametrize("saved", SAVED, ids=lambda folder: folder.name)

#: No function gives a transform that holds these: a fit always puts something in their place.
NEVER_SAVED = {"extend_vocabulary", "in_training", "refuse"}


def recorded(saved, name):
    return json.loads((saved / f"{name}.json").read_text(encoding="utf-8"))


def assert_same(found, expected):
    """As text, so that 0 is neither 0.0 nor -0.0."""
    assert json.dumps(exact(found), indent=0) == json.dumps(expected, indent=0)


def manifests():
    files = (file for saved in SAVED for file in saved.rglob("fullpass.json"))
    return [json.loads(file.read_text(encoding="utf-8")) for file in files]


def words_in(value):
    if isinstance(value, dict):
        return set(value) | words_in(list(value.values()))
    if isinstance(value, list):
        return set().union(*map(words_in, value))
    return {value} if isinstance(value, str) else set()


def test_every_operator_is_in_a_saved_transform():
    nodes = (node.get("apply") for manifest in manifests() for node in manifest["nodes"])
    saved = {node["operator"]["name"] for node in nodes if node}
    assert primitives("Operator") - saved == NEVER_SAVED, "see docs/compatibility.md"


def test_every_analyzer_is_in_a_saved_cache_and_where_it_can_be_in_a_saved_transform():
    jobs = [recorded(saved, "job/transform_graph/fullpass") for saved in SAVED]
    cached = {each["name"] for job in jobs for scan in job["passes"] for each in scan["analyzers"]}
    assert primitives("Analyzer") - cached == set(), "see docs/compatibility.md"

    nodes = (node.get("per_dataset") for manifest in manifests() for node in manifest["nodes"])
    saved = {node["analyzer"]["name"] for node in nodes if node}
    # per_dataset refuses the first, and the others lie behind columns, which it does not take.
    assert primitives("Analyzer") - saved == {
        "combine",
        "document_frequency",
        "out_of_fold_moments",
    }


def test_every_word_that_a_parameter_can_hold_is_in_a_saved_transform():
    saved = words_in([[m["nodes"], m["outputs"], m["vocabularies"]] for m in manifests()])
    absent = {(name, word) for (_, name), words in enums().items() for word in set(words) - saved}
    # The first two are gone once fitted. The last is a size that a Python function's result awaits.
    assert absent == {("Mark", "first_bucket"), ("Ranks", "even"), ("Dim", "fitted")}


@of_each_release
def test_a_saved_transform_gives_the_same_values(saved):
    fitted = fp.load(saved / "rows", module_file=saved / "python_call.py")
    rows = recorded(saved, "rows")
    assert_same(fitted.transform(rows["inputs"]), rows["outputs"])
    assert_same([fitted.transform_row(row) for row in rows["inputs"]], rows["outputs"])
    assert_same(fitted.values, rows["values"])
    assert fitted.transform([rows["inputs"][0] | {"n": 100}]) == []


@of_each_release
def test_saved_groups_and_per_dataset_values_give_the_same_values(saved):
    datasets = recorded(saved, "datasets")
    assert_same(fp.load(saved / "datasets").transform(datasets["inputs"]), datasets["outputs"])


@of_each_release
def test_a_saved_output_folder_reads_the_same(saved):
    job = recorded(saved, "job")
    assert_same(fp.load(saved / "job").transform(job["inputs"]), job["outputs"])
    written = fp.read(saved / "job/transformed_examples/Split-train")
    assert_same(written.to_arrow().to_pylist(), job["written"])


@of_each_release
def test_a_saved_output_folder_is_known_for_one_and_can_be_overwritten(saved, tmp_path):
    output = shutil.copytree(saved / "job", tmp_path / "job")
    fp.run(dict, analyze=[{"new": 1}], output=output, overwrite=True)
    assert list(fp.load(output).outputs) == ["new"]


@of_each_release
def test_a_refit_keeps_the_ids_of_a_saved_transform(saved):
    def preprocessing_fn(inputs):
        options = {"vocab_filename": "keys", "num_oov_buckets": 1}
        return {"id": fp.compute_and_apply_vocabulary(inputs["key"], **options)}

    fitted = fp.analyze(preprocessing_fn, [{"key": "new"}], previous=saved / "job")
    known = (saved / "job/transform_graph/transform_fn/assets/keys").read_text().splitlines()
    ids = [fitted.transform_row({"key": key})["id"] for key in [*known, "unseen", "new"]]
    assert ids == list(range(len(known) + 2))


@of_each_release
def test_saved_pickles_give_the_same_values(saved):
    rows = recorded(saved, "pickles")
    fitted = pickle.loads((saved / "transform.pickle").read_bytes())
    assert_same(fitted.transform(rows["inputs"]), rows["outputs"])
    step = pickle.loads((saved / "sklearn.pickle").read_bytes())
    assert step.transform(rows["inputs"]).tolist() == [[*row.values()] for row in rows["outputs"]]
    assert step.get_params()["preprocessing_fn"] == "module.py"


def test_a_pickled_transform_names_only_its_public_class():
    pickled = pickle.dumps(fp.load(NEWEST / "job"), protocol=3)
    names = [argument for op, argument, _ in pickletools.genops(pickled) if op.name == "GLOBAL"]
    assert names == ["fullpass FittedTransform"]


class Refit:
    """Fits a saved cache's function on copies of its files, with a copy of that cache."""

    def __init__(self, saved, folder):
        self.saved, self.folder, self.cache = saved, folder, folder / "cache"
        for file in saved.glob("day-*.csv"):
            shutil.copy(file, folder)
        # A file's name begins with a hash of its input's path and age, which no checkout keeps.
        # The engine's tests check that hash, and here an idle fit shows what it has become.
        idle = folder / "idle"
        fp.analyze(lambda c: {"y": c["n"] - fp.min(c["n"])}, folder / "day-1.csv", cache=idle)
        (key,) = {file.name.partition("-")[0] for file in idle.iterdir()} - {"job"}
        self.cache.mkdir()
        for file in (saved / "cache").iterdir():
            shutil.copy(file, self.cache / re.sub(r"^\w{32}", key, file.name))

    def run(self, days):
        options = {"cache": self.cache, "materialize": False, "overwrite": True}
        analyze, output = self.folder / days, self.folder / "output"
        return fp.run(self.saved / "cached.py", analyze=analyze, output=output, **options)


@of_each_release
def test_a_saved_cache_is_used_and_gives_the_same_values(saved, tmp_path):
    refit, job = Refit(saved, tmp_path), recorded(saved, "job")
    alone, both = refit.run("day-1.csv"), refit.run("day-*.csv")
    assert_same(alone.transform.transform(job["inputs"]), job["outputs"])
    assert_same(both.transform.transform(job["inputs"]), job["outputs_after_both_days"])
    assert alone.warnings == both.warnings == []
    if saved == NEWEST:  # the states of older ones may have been retired on purpose
        passes = alone.transform.explain().passes
        states = sum(len(each["analyzers"]) for each in passes)
        assert (alone.cache["states_reused"], alone.cache["states_computed"]) == (states, 0)
        assert (alone.cache["files_read"], both.cache["files_read"]) == (0, 1)


def as_version_2(text):
    changed, count = re.subn(rb'"format_version": 1\b', b'"format_version": 2', text)
    assert count == 1
    return changed


NEWER = rf"has format version 2, and fullpass {re.escape(fp.__version__)} reads version 1; upgrade"


def test_a_newer_transform_is_refused_by_name(tmp_path):
    manifest = shutil.copytree(NEWEST / "job", tmp_path / "job") / "transform_graph/fullpass.json"
    manifest.write_bytes(as_version_2(manifest.read_bytes()))
    for use in (
        lambda: fp.load(tmp_path / "job"),
        lambda: fp.read(tmp_path / "job/transformed_examples/Split-train").to_arrow(),
        lambda: fp.analyze(dict, [{"key": "a"}], previous=tmp_path / "job"),
    ):
        with pytest.raises(fp.DataError, match=rf"fullpass\.json.*{NEWER}"):
            use()


def later_additions():
    """Each kind of object in a manifest with a new field, and an operator with a new name."""
    yield "new", lambda manifest: manifest.update(new=1)
    yield "new", lambda manifest: manifest["outputs"][0].update(new=1)
    yield "new", lambda manifest: first(manifest, "input").update(new=1)
    yield "new", lambda manifest: first(manifest, "constant")["type"].update(new=1)
    yield "new", lambda manifest: first(manifest, "apply")["operator"].update(new=1)
    yield "blend", lambda manifest: first(manifest, "apply")["operator"].update(name="blend")


@pytest.mark.parametrize(("word", "add"), list(later_additions()))
def test_what_a_later_release_added_is_refused_and_not_passed_over(word, add, tmp_path):
    graph = shutil.copytree(NEWEST / "job/transform_graph", tmp_path / "graph")
    manifest = recorded(graph, "fullpass") | {"written_by": "99.0.0"}
    fp.load(forge(graph, manifest))
    add(manifest)
    with pytest.raises(fp.DataError, match=rf"fullpass 99\.0\.0 wrote this.*unknown \w+ `{word}`"):
        fp.load(forge(graph, manifest))


@pytest.mark.parametrize("name", ["transform", "sklearn"])
def test_a_newer_pickle_is_refused_by_name(name):
    with pytest.raises(fp.DataError, match=NEWER):
        pickle.loads(as_version_2((NEWEST / f"{name}.pickle").read_bytes()))


def test_a_newer_list_of_passthrough_columns_is_refused_by_name(tmp_path):
    file = shutil.copytree(NEWEST / "job", tmp_path / "job") / "passthrough.json"
    file.write_bytes(as_version_2(file.read_bytes()))
    with pytest.raises(fp.DataError, match=rf"passthrough\.json.*{NEWER}"):
        fp.read(tmp_path / "job/transformed_examples/Split-train").to_arrow()


def test_a_newer_cache_is_refused_by_name_and_left_alone(tmp_path):
    refit = Refit(NEWEST, tmp_path)
    pack = max(refit.cache.iterdir(), key=lambda file: file.stat().st_size)
    # A footer alone: the length of the index, the version, their XXH3, and the magic.
    newer = struct.pack("<QIQ", 0, 2, 0xD491F41783F7C963) + b"fullpass"
    pack.write_bytes(newer)
    with pytest.warns(fp.DataWarning, match=rf"{pack.name}.*{NEWER}"):
        report = refit.run("day-1.csv")
    job = recorded(NEWEST, "job")
    assert_same(report.transform.transform(job["inputs"]), job["outputs"])
    assert pack.read_bytes() == newer
