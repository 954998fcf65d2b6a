"""The analyzer cache changes no bit, and spares the files and analyzers that it has seen."""

import gzip
import os
import random
import shutil
import subprocess
import sys
import tempfile
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from folders import files_of

import fullpass as fp


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("data").mkdir()


def write_day(day, rows=200):
    rng = random.Random(day)
    lines = ["x,n,word,note"]
    for _ in range(rows):
        word = rng.choice(["", f"w{rng.randrange(20 + day)}"])
        lines.append(f"{rng.gauss(day, 3):.6f},{rng.randrange(50)},{word},a b{rng.randrange(4)}")
    text = "\n".join(lines) + "\n"
    Path(f"data/day-{day:02}.csv.gz").write_bytes(gzip.compress(text.encode(), 1))


def one_pass(inputs):
    x, word = inputs["x"], inputs["word"]
    return {
        "z": fp.scale_to_z_score(x),
        "bucket": fp.bucketize(x, 5),
        "word": fp.compute_and_apply_vocabulary(word, vocab_filename="words"),
        "weighted": fp.compute_and_apply_vocabulary(word, weights=fp.abs(x)),
        "by_word": fp.scale_to_z_score_per_key(x, word),
        "n": fp.scale_to_0_1(inputs["n"]),
    }


def two_passes(inputs):
    ids = fp.compute_and_apply_vocabulary(inputs["word"])
    return {"bucket": fp.bucketize(fp.scale_to_z_score(inputs["x"]), 4), "top": ids - fp.max(ids)}


def saved(fitted):
    with tempfile.TemporaryDirectory() as folder:
        fitted.save(Path(folder, "graph"))
        files = (path for path in Path(folder).rglob("*") if path.is_file())
        return {path.relative_to(folder): path.read_bytes() for path in files}


def refit(function, data="data", **flags):
    """Fits with a cache, requires the bytes of a fit without one, and gives what the cache did."""
    flags = {"cache": "cache", "materialize": False, "overwrite": True, **flags}
    report = fp.run(function, analyze=data, output="out", **flags)
    assert saved(report.transform) == saved(fp.analyze(function, data, schema=flags.get("schema")))
    return report.cache


def command(*arguments):
    return subprocess.run(
        [sys.executable, "-m", "fullpass", *arguments], capture_output=True, text=True
    )


def test_a_rolling_window_reads_only_the_new_day():
    for day in range(5):
        write_day(day)
    Path("data/day-02b.csv").write_text("x,n,word,note\n")
    cold = refit(one_pass)
    assert (cold["files_read"], cold["states_reused"]) == (6, 0)
    assert refit(one_pass)["files_read"] == 0

    Path("data/day-00.csv.gz").unlink()
    write_day(5)
    warm = refit(one_pass, threads=1)
    assert warm["files_read"] == 1
    assert warm["states_reused"] == 5 * warm["states_computed"]


@pytest.mark.parametrize("function", [one_pass, two_passes])
def test_an_old_file_is_not_even_surveyed(function):
    """Its rows are replaced by rubbish, behind its size and time, which any read would find."""
    for day in range(3):
        write_day(day, rows=2000)
    fp.analyze(function, "data", cache="cache")
    write_day(3)
    expected = saved(fp.analyze(function, "data"))
    for path in sorted(Path("data").iterdir())[:3]:
        before = path.stat()
        path.write_bytes(path.read_bytes()[:-200] + bytes(200))
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert saved(fp.analyze(function, "data", cache="cache")) == expected
    with pytest.raises(fp.DataError):
        fp.analyze(function, "data")


def test_a_schema_inferred_for_tf_transform_comes_from_the_cache():
    Path("module.py").write_text(
        "import tensorflow_transform as tft\n"
        "def preprocessing_fn(inputs):\n"
        "    return {'x': tft.scale_to_z_score(inputs['x'])}\n"
    )
    write_day(0, rows=2000)
    expected = saved(fp.analyze("module.py", "data", cache="cache"))
    [path] = Path("data").iterdir()
    before = path.stat()
    path.write_bytes(path.read_bytes()[:-200] + bytes(200))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert saved(fp.analyze("module.py", "data", cache="cache")) == expected


def test_a_type_that_widens_late_is_remembered():
    Path("data/early.csv").write_text("n,note\n1,\n")
    late = "n,note\n" + f"1,{'.' * 500}\n" * 8000 + "2.5,\n"
    Path("data/late.csv").write_text(late)
    for files_read in (2, 0):
        report = refit(lambda inputs: {"n": fp.scale_to_0_1(inputs["n"])})
        assert report["files_read"] == files_read


def test_a_new_analyzer_is_computed_alone_and_a_changed_one_again():
    def function(buckets, with_mean):
        def preprocessing_fn(inputs):
            mean = fp.mean(inputs["n"]) if with_mean else 0
            return {"bucket": fp.bucketize(inputs["x"], buckets), "n": inputs["n"] - mean}

        return preprocessing_fn

    write_day(0)
    write_day(1)
    refit(function(3, False))
    for changed in (function(3, True), function(4, True)):
        report = refit(changed)
        assert (report["states_reused"], report["states_computed"]) == (2, 2)


def test_a_changed_file_schema_option_or_side_file_is_noticed():
    def function(inputs):
        return {"x": inputs["x"] - fp.mean(inputs["x"] * fp.apply_vocabulary(inputs["k"], "keys"))}

    Path("keys").write_text("a\nb\n")
    Path("data/a.csv").write_text("x,k\n1.5,a\n3.5,b\n")
    assert [refit(function)["states_reused"] for _ in range(2)] == [0, 1]
    assert refit(function, fp.read("data", encoding="utf-8"))["states_reused"] == 0
    assert refit(function, schema={"x": "float32", "k": "string"})["states_reused"] == 0
    Path("keys").write_text("b\na\n")
    assert refit(function)["states_reused"] == 0
    Path("data/a.csv").write_text("x,k\n1.5,a\n4.5,b\n")
    os.utime("data/a.csv", (1, 1))
    assert refit(function)["states_reused"] == 0


@pytest.mark.parametrize(("cache_key", "computed"), [(None, 2), ("v1", 0)])
def test_python_is_run_again_unless_it_has_a_cache_key(cache_key, computed):
    def function(inputs):
        doubled = fp.apply_python(lambda x: 2 * x, inputs["x"], dtype="float64", cache_key=key)
        return {"x": fp.scale_to_0_1(doubled + 1), "n": fp.scale_to_0_1(inputs["n"])}

    write_day(0)
    write_day(1)
    key = cache_key
    refit(function)
    assert refit(function)["states_computed"] == computed
    key = "v2"
    assert refit(function)["states_computed"] == 2


def test_lists_and_nulls_of_a_second_pass_come_back_as_they_were():
    def function(inputs):
        ids = fp.compute_and_apply_vocabulary(inputs["words"])
        return {"tfidf": fp.tfidf(ids, 9)[1], "top": ids - fp.max(ids)}

    for day in range(3):
        rows = [{"words": words} for words in (["a", f"d{day}"], None, [], ["b"] * day)]
        fp.run(lambda inputs: inputs, analyze=rows, output=f"records{day}", format="tfrecord-gzip")
        pq.write_table(pa.Table.from_pylist(rows), f"data/{day}.parquet")
        records = refit(function, "records*/transformed_examples/*/*.gz")
        assert (records["files_read"], refit(function)["files_read"]) == (1, day + 1)


def test_a_large_vocabulary_passes_through_a_small_memory_limit():
    def function(inputs):
        counted = fp.compute_and_apply_vocabulary(inputs["k"], top_k=50)
        weighted = fp.compute_and_apply_vocabulary(inputs["k"], weights=inputs["w"], top_k=50)
        return {"counted": counted, "weighted": weighted}

    rng = random.Random(0)
    for part in range(2):
        keys = [f"token-{rng.randrange(50_000)}" for _ in range(36_000)]
        table = pa.table({"k": keys, "w": [rng.random() for _ in keys]})
        pq.write_table(table, f"data/{part}.parquet", row_group_size=10_000)
    expected = saved(fp.analyze(function, "data"))
    for cache, limits in [("a", [None, "6MB"]), ("b", ["6MB", None])]:
        for limit in limits:
            assert saved(fp.analyze(function, "data", cache=cache, memory_limit=limit)) == expected


def test_the_number_of_files_does_not_grow_with_the_analyzers():
    def function(inputs):
        return {f"x{shift}": fp.scale_to_0_1(inputs["x"] + shift) for shift in range(200)}

    for day in range(4):
        write_day(day, rows=5)
    assert refit(function)["states_computed"] == 800
    assert len(files_of("cache")) <= 2 * 4 + 1


@pytest.mark.parametrize("function", [one_pass, two_passes])
@pytest.mark.parametrize("where", [0.0, 0.5, 0.999, None])
def test_a_damaged_entry_is_recomputed_with_a_warning(function, where):
    write_day(0)
    write_day(1)
    refit(function)
    for path in Path("cache").iterdir():
        damaged = bytearray(path.read_bytes())
        if where is None:
            del damaged[len(damaged) // 2 :]
        else:
            damaged[int(where * len(damaged))] ^= 4
        path.write_bytes(damaged)
    write_day(2)
    with pytest.warns(fp.DataWarning, match=r"is damaged .* of data/day-0.\.csv\.gz is recomputed"):
        refit(function)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        refit(function)
        assert refit(function)["files_read"] == 0


@pytest.mark.skipif(os.name != "posix", reason="needs FIFOs")
def test_a_fifo_in_the_cache_is_not_waited_for():
    write_day(0)
    refit(one_pass)
    for path in list(Path("cache").iterdir()):
        path.unlink()
        os.mkfifo(path)
    with pytest.warns(fp.DataWarning, match="not an ordinary file"):
        assert refit(one_pass)["files_read"] == 1


def test_columns_that_compress_to_nothing_are_kept_all_the_same():
    Path("data/same.csv").write_text("x,word\n" + "1.5,a\n" * 20_000)
    refit(two_passes)
    Path("data/other.csv").write_text("x,word\n2.5,b\n")
    assert refit(two_passes)["files_read"] == 1


def test_cache_from_is_left_alone_and_only_what_is_in_use_is_carried():
    for day in range(3):
        write_day(day)
    refit(two_passes, cache="monday")
    before = files_of("monday")
    stale = Path("data/day-00.csv.gz").rename("day-00.csv.gz")
    write_day(3)
    assert refit(two_passes, cache="tuesday", cache_from="monday")["files_read"] == 1
    assert refit(two_passes, cache=None, cache_from="monday")["files_read"] == 1
    assert files_of("monday") == before

    shutil.rmtree("monday")
    assert refit(two_passes, cache="tuesday")["states_computed"] == 0
    stale.rename("data/day-00.csv.gz")
    assert refit(two_passes, cache="tuesday")["files_read"] == 1
    with pytest.warns(fp.DataWarning, match="monday: there is no cache here"):
        refit(two_passes, cache_from="monday")


def test_jobs_share_a_cache():
    for day in range(6):
        write_day(day)
    functions = [one_pass, two_passes] * 2
    with ThreadPoolExecutor(4) as pool, warnings.catch_warnings():
        warnings.simplefilter("error")
        fits = list(pool.map(lambda fn: fp.analyze(fn, "data", cache="cache"), functions))
    for function, fitted in zip(functions[:2], fits[2:], strict=True):
        assert saved(fitted) == saved(fp.analyze(function, "data"))
        assert refit(function)["states_computed"] == 0


def test_pruning_keeps_what_is_in_use_and_all_that_is_not_ours():
    def age_by_a_month():
        for path in list(Path("cache").glob("*-*-*.fullpass-cache")):
            owner, time, rest = path.name.split("-", 2)
            path.rename(path.with_name(f"{owner}-{int(time, 16) - 30 * 86_400_000:012x}-{rest}"))

    write_day(0)
    write_day(1)
    refit(one_pass)
    age_by_a_month()
    refit(one_pass, "data/day-01*")
    ours = next(Path("cache").glob("job-*")).name
    Path("cache/inner").mkdir()
    others = [Path("cache", name) for name in ["a.fullpass-cache", f"{ours}.bak", f"inner/{ours}"]]
    for path in others:
        path.write_text("mine")

    assert "deleted 3 files" in command("cache", "prune", "cache").stderr
    assert refit(one_pass)["files_read"] == 1
    assert command("cache", "prune", "cache", "--keep-days", "0").returncode == 0
    assert {path for path in Path("cache").rglob("*") if path.is_file()} == set(others)


def test_the_summary_says_what_the_cache_did():
    write_day(0)
    refit(two_passes)
    write_day(1)
    report = fp.run(two_passes, analyze="data", output="rows", cache="cache")
    assert "cache: reused 2 of 8 states, and read 1 of 2 files" in str(report)
    assert report.rows == {"train": 400}


def test_a_cache_among_the_data_is_not_read_as_data():
    write_day(0)
    assert [refit(one_pass, cache="data/cache")["files_read"] for _ in range(2)] == [1, 0]


def test_a_place_that_cannot_be_a_cache_is_refused():
    write_day(0)
    with pytest.raises(fp.UsageError, match="a cache is a folder"):
        refit(one_pass, cache="data/day-00.csv.gz")
    with pytest.raises(fp.UsageError, match="cannot be within the output"):
        refit(one_pass, cache="./out/cache")
