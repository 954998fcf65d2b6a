"""Input, output and saved transforms in an object store."""

import gzip
import io
import itertools
import json
import multiprocessing
import os
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from folders import files_of
from object_store import HOST, KEY, MINIO, REGION, SECRET, Bucket, Proxy, free_port, minio

import fullpass as fp

pytestmark = pytest.mark.skipif(not MINIO.exists(), reason="`make test` installs MinIO")

CSV = "x,word\n1,a\n3,b\n,a\n"
NUMBERS = itertools.count()


def preprocessing_fn(inputs):
    word = fp.compute_and_apply_vocabulary(inputs["word"], vocab_filename="words")
    return {"x": fp.scale_to_0_1(inputs["x"]), "word": word}


@pytest.fixture(scope="module")
def port(tmp_path_factory):
    with minio(tmp_path_factory.mktemp("minio")) as port:
        yield port


@pytest.fixture(autouse=True)
def proxy(port, tmp_path, monkeypatch):
    """Points both kinds of URL at loopback, with keys, so that no other address is ever tried."""
    monkeypatch.chdir(tmp_path)
    for name in list(os.environ):
        if name.upper().startswith(("AWS_", "GOOGLE_")) or name.upper().endswith("_PROXY"):
            monkeypatch.delenv(name)
    with Proxy(port) as proxy:
        endpoint = f"http://{HOST}:{proxy.server_port}"
        for name, value in {
            "AWS_ENDPOINT_URL": endpoint,
            "AWS_REGION": REGION,
            "AWS_ACCESS_KEY_ID": KEY,
            "AWS_SECRET_ACCESS_KEY": SECRET,
            "GOOGLE_BASE_URL": endpoint,
            "GOOGLE_BEARER_TOKEN": SECRET,
        }.items():
            monkeypatch.setenv(name, value)
        yield proxy
        proxy.shutdown()


@pytest.fixture
def bucket(port):
    bucket = Bucket(port, f"bucket{next(NUMBERS)}")
    bucket.put("in.csv", CSV)
    return bucket


def run(bucket, output="out", **flags):
    flags.setdefault("analyze", f"{bucket.url}/in.csv")
    return fp.run(preprocessing_fn, output=f"{bucket.url}/{output}", **flags)


def parquet(table, **options):
    pq.write_table(table, buffer := io.BytesIO(), **options)
    return buffer.getvalue()


def noise(rows, names):
    generator = np.random.default_rng(0)
    return pa.table({name: generator.random(rows) for name in names})


@pytest.mark.parametrize("format", ["parquet", "tfrecord-gzip"])
def test_a_job_writes_the_same_bytes_as_on_a_disk(bucket, format):
    table = pa.table({"x": [7, None], "word": ["c", "a"]})
    inputs = {"a.csv": CSV.encode(), "b.gz": gzip.compress(CSV.encode()), "c d+é": parquet(table)}
    Path("data").mkdir()
    for name, contents in inputs.items():
        Path("data", name).write_bytes(contents)
        bucket.put(f"data/{name}", contents)
    fp.run(preprocessing_fn, analyze="data", output="out", format=format)
    assert run(bucket, analyze=f"{bucket.url}/data", format=format).rows == {"train": 8}
    assert bucket.files("out") == files_of("out") | {"_SUCCESS": b""}
    written = fp.read(f"{bucket.url}/out/transformed_examples/Split-train/*").to_arrow()
    assert written == fp.read("out/transformed_examples/Split-train/*").to_arrow()


def test_folders_and_globs_mean_what_they_do_on_a_disk(bucket):
    names = ["d/b.csv", "d/a.csv", "d/a/z.csv", "d/k/c.csv", "d/_tmp/e.csv", "d/.h.csv", "d/a.crc"]
    for number, name in enumerate([*names, "d2/f.csv", "x[1].csv", "x1.csv"]):
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(f"n\n{number}\n")
        bucket.put(name, f"n\n{number}\n")
    bucket.put("d/")
    for pattern in ["d", "d/", "d/*", "d*/?.csv", "d/**/*.csv", "d/_tmp/*", "d/[ab]*", "x[1].csv"]:
        assert fp.read(f"{bucket.url}/{pattern}").to_arrow() == fp.read(pattern).to_arrow(), pattern


@pytest.mark.parametrize("rows_per_group", [30_000, 300_000])
def test_parquet_is_fetched_by_column_in_few_requests(bucket, proxy, rows_per_group):
    table = noise(300_000, "abcd")
    options = {"row_group_size": rows_per_group, "data_page_size": 8192, "use_dictionary": False}
    bucket.put("t", contents := parquet(table, **options))
    assert fp.read(f"{bucket.url}/t", columns=["b"]).to_arrow() == table.select(["b"])
    assert sum(size for *_, size in proxy.log) < len(contents) / 3 and len(proxy.log) < 20


def test_large_files_go_in_parts_and_faults_are_retried(bucket, proxy):
    table = noise(600_000, "ab")
    bucket.put("t", parquet(table))
    bucket.put("text", "n,padding\n" + "".join(f"{n},{'.' * 999}\n" for n in range(6000)))
    failed = set()

    def fail_once(request):
        if (kind := (request.command, request.path, request.headers["range"])) not in failed:
            failed.add(kind)
            is_cut = (request.headers["range"] or "").startswith("bytes=65536-")
            return "cut" if is_cut else 503 if "=" in request.path or kind[2] else None

    proxy.fault = fail_once
    fp.run(dict, analyze=f"{bucket.url}/t", output=f"{bucket.url}/out")
    assert sum("partNumber" in path for _, path, _ in proxy.log) == 2
    (shard,) = bucket.files("out/transformed_examples").values()
    assert pq.read_table(pa.BufferReader(shard)) == table
    text = fp.read(f"{bucket.url}/text", columns=["n"]).to_arrow()
    assert text["n"].to_pylist() == list(range(6000))


def test_a_failed_job_leaves_no_file_and_no_upload(bucket, proxy):
    bucket.put("t", parquet(noise(600_000, "ab")))
    proxy.fault = lambda request: 403 if "partNumber=2" in request.path else None
    with pytest.raises(fp.FileError, match="access is denied"):
        fp.run(dict, analyze=f"{bucket.url}/t", output=f"{bucket.url}/out")
    assert bucket.files("out") == {}
    assert any(method == "DELETE" and "uploadId" in path for method, path, _ in proxy.log)


def test_an_output_is_replaced_only_by_a_whole_one(bucket):
    run(bucket)
    first = bucket.files("out")
    with pytest.raises(fp.UsageError, match="--overwrite"):
        run(bucket)
    with pytest.raises(fp.UsageError, match="holds this job's input"):
        run(bucket, analyze=f"{bucket.url}/out/transformed_examples", overwrite=True)
    bucket.put("bad.csv", "x,word\n1,a,extra\n")
    with pytest.raises(fp.DataError, match=f"{bucket.url}/bad.csv"):
        run(bucket, transform={"eval": f"{bucket.url}/bad.csv"}, overwrite=True)
    assert bucket.files("out") == first

    bucket.put("out2/mine")
    run(bucket, analyze={"other": f"{bucket.url}/in.csv"}, overwrite=True)
    assert set(bucket.files("out")) == {name.replace("-train", "-other") for name in first}
    for output in ["out2", "in.csv", ""]:
        with pytest.raises(fp.UsageError, match="not an output of fullpass"):
            run(bucket, output, overwrite=True)
    assert bucket.files("out2") == {"mine": b""}


def test_an_output_that_was_cut_short_is_refused_until_it_is_written_again(bucket, proxy):
    run(bucket)
    whole = bucket.files("out")
    proxy.fault = lambda request: 400 if "/out/transformed_examples/" in request.path else None
    with pytest.raises(fp.FileError, match="left marked as unfinished"):
        run(bucket, overwrite=True)
    proxy.fault = lambda request: None
    assert set(bucket.files("out")) ^ set(whole) == {"_UNFINISHED", "_SUCCESS"}
    for use in [
        lambda: fp.read(f"{bucket.url}/out/transformed_examples/*/*"),
        lambda: fp.load(f"{bucket.url}/out"),
        lambda: fp.load(f"{bucket.url}/out/transform_graph"),
        lambda: run(bucket),
    ]:
        with pytest.raises(fp.Error, match="unfinished"):
            use()
    run(bucket, overwrite=True)
    assert bucket.files("out") == whole


@pytest.mark.parametrize(
    ("name", "overwrite", "message"),
    [("_UNFINISHED", True, "another job"), ("theirs", False, "while this job ran")],
)
def test_a_job_that_is_overtaken_changes_nothing(bucket, proxy, name, overwrite, message):
    proxy.fault = lambda r: bucket.put(f"out/{name}") if r.path.endswith(".parquet") else None
    with pytest.raises(fp.FileError, match=message):
        run(bucket, overwrite=overwrite)
    assert bucket.files("out") == {name: b""}


def test_transforms_are_saved_loaded_and_applied(bucket):
    fitted, graph = fp.analyze(preprocessing_fn, f"{bucket.url}/in.csv"), f"{bucket.url}/graph"
    fitted.save(graph)
    fitted.save(Path(graph))
    assert fp.load(graph).transform_row({"x": 2, "word": "b"}) == {"x": 0.5, "word": 1}
    flags = [f"--input={bucket.url}/in.csv", f"--output={bucket.url}/out"]
    subprocess.run([sys.executable, "-m", "fullpass", "transform", graph, *flags], check=True)
    assert fp.load(f"{bucket.url}/out").vocabulary("words") == ["a", "b"]

    bucket.put("graph/transform_fn/assets/words", "edited")
    with pytest.raises(fp.DataError, match=f"^{graph}/transform_fn/assets/words: changed"):
        fp.load(graph)
    bucket.put("graph/notes")
    with pytest.raises(fp.UsageError, match="notes"):
        fitted.save(graph)


def test_two_versions_of_an_object_are_never_mixed(bucket):
    data = fp.read(f"{bucket.url}/in.csv")
    bucket.put("in.csv", CSV.replace("3", "4"))
    with pytest.raises(fp.DataError, match=r"in\.csv.*changed while it was being read"):
        fp.analyze(preprocessing_fn, data)


def test_errors_say_what_to_check(bucket, monkeypatch):
    for url, message in [
        (f"{bucket.url}/absent", "no data file matches"),
        ("s3://absent-bucket/a.csv", "there is no bucket 'absent-bucket'"),
        ("s3://", "not the name of a bucket"),
        (f"{bucket.url}/../a.csv", r"\.\."),
        (f"ftp://{HOST}/a.csv", "only local paths and s3:// and gs://"),
    ]:
        with pytest.raises(fp.Error, match=message):
            fp.read(url)
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "wrong-secret")
    for pattern in ["in.csv", "*"]:
        with pytest.raises(fp.FileError, match=r"denied.*AWS_SECRET_ACCESS_KEY") as caught:
            fp.read(f"{bucket.url}/{pattern}")
        assert "wrong-secret" not in str(caught.value)


@pytest.mark.slow
def test_a_store_that_is_not_there_is_given_up_on(monkeypatch):
    monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://{HOST}:{free_port()}")
    with pytest.raises(fp.FileError, match=r"refused.*AWS_ENDPOINT_URL"):
        fp.read("s3://bucket/a.csv")


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_reads_what_its_parent_opened(bucket):
    data = fp.read(f"{bucket.url}/in.csv")
    expected = data.to_arrow()
    child = multiprocessing.get_context("fork").Process(
        target=lambda: sys.exit(data.to_arrow() != expected), daemon=True
    )
    child.start()
    child.join(60)
    assert child.exitcode == 0 and data.to_arrow() == expected


def test_pickled_batches_read_the_row_groups_of_their_rank(bucket):
    sink = io.BytesIO()
    pq.write_table(pa.table({"id": range(40)}), sink, row_group_size=7)
    bucket.put("ids.parquet", sink.getvalue())
    data, found = fp.read(f"{bucket.url}/ids.parquet"), []
    for rank in range(2):
        batches = data.batches(20, num_epochs=1, shuffle_seed=0, rank=rank, world_size=2)
        (batch,) = pickle.loads(pickle.dumps(batches))
        found += batch["id"].tolist()
    assert sorted(found) == list(range(40))


def test_the_client_for_gs_urls_reads_and_writes(bucket, proxy):
    """Google's XML API is close enough to S3's for MinIO to answer it, but for the token."""
    resources = [f"arn:aws:s3:::{bucket.name}", f"arn:aws:s3:::{bucket.name}/*"]
    rule = {"Effect": "Allow", "Principal": "*", "Action": "s3:*", "Resource": resources}
    policy = json.dumps({"Version": "2012-10-17", "Statement": [rule]})
    bucket.request("PUT", query="policy=", body=policy.encode())
    run(bucket)
    tokens = set()

    def take_token(request):
        tokens.add(request.headers["authorization"])
        del request.headers["authorization"]

    proxy.fault = take_token
    fp.run(preprocessing_fn, analyze=f"gs://{bucket.name}/*.csv", output=f"gs://{bucket.name}/gs")
    assert bucket.files("gs") == bucket.files("out") and tokens == {f"Bearer {SECRET}"}
