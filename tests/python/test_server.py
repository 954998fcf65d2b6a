"""`fullpass serve`, run as a user runs it and asked over loopback."""

import base64
import http.client
import json
import math
import re
import resource
import select
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager

import polars as pl
import pyarrow as pa
import pytest
from prometheus_client.parser import text_string_to_metric_families

import fullpass as fp

COMMAND = [sys.executable, "-m", "fullpass", "serve"]
ARROW = {"Content-Type": "application/vnd.apache.arrow.stream"}
ODD = 'odd "name"\\\n'
SCHEMA = {
    "id": "int64",
    "fare": "float64?",
    "company": "string?",
    "tags": "string[*]?",
    "blob": "bytes?",
    "when": "timestamp?",
    "user.age": "int8?",
    ODD: "float32?",
    "fares": "float32?",
    "label": "int64",
}
TRAIN = [
    {"id": 1, "fare": 4.0, "company": "Blue", "tags": ["a", "b"], "label": 0},
    {"id": 2, "fare": 12.0, "company": "Blue", "tags": ["a"], "label": 1},
    {"id": 3, "company": "Red", "label": 1},
]
ROWS = [
    {"id": 2**60, "fare": 6.0, "company": "Red", "tags": ["b", "new"], "user": {"age": 30}},
    {"id": 8, "fare": None, "company": "Grün\n", "tags": [], ODD: 0.5},
    {"id": 9, "fares": 1.0, "request": {"deep": [1, {"er": None}]}},
]


def preprocessing_fn(inputs):
    return {
        "id": inputs["id"] + 1,
        "fare": fp.scale_to_0_1(inputs["fare"]),
        "company": fp.compute_and_apply_vocabulary(inputs["company"], num_oov_buckets=1),
        "tags": fp.compute_and_apply_vocabulary(inputs["tags"]) * 2,
        **{name: inputs[name] for name in ["blob", "when", "user.age", ODD, "label"]},
    }


class Server:
    def __init__(self, process):
        self.process = process
        ready = re.fullmatch(r"serving on http://127\.0\.0\.1:(\d+)\n", process.stdout.readline())
        assert ready, process.stderr.read()
        self.address = "127.0.0.1", int(ready[1])

    def ask(self, path, body=None, headers=None):
        with closing(http.client.HTTPConnection(*self.address, timeout=60)) as connection:
            connection.request("GET" if body is None else "POST", path, body, headers or {})
            response = connection.getresponse()
            return response.status, response.read()

    def post(self, body, headers=None):
        status, answer = self.ask("/v1/transform", body, headers)
        return status, json.loads(answer)

    def transform(self, rows):
        status, answer = self.post(json.dumps({"instances": rows}))
        assert status == 200, answer
        return answer["instances"]

    def begin(self, start):
        client = socket.create_connection(self.address, timeout=60)
        client.sendall(start)
        return client

    def metrics(self):
        families = text_string_to_metric_families(self.ask("/metrics")[1].decode())
        samples = (sample for family in families for sample in family.samples)
        return {(s.name.removeprefix("fullpass_"), *s.labels.values()): s.value for s in samples}


@contextmanager
def serving(graph, *flags):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([*COMMAND, graph, "--port=0", *flags], **pipes) as process:
        try:
            yield Server(process)
        finally:
            process.kill()
        assert process.stderr.read() == ""


def head(length, *more):
    lines = ["POST /v1/transform HTTP/1.1", "Host: test", f"Content-Length: {length}", *more]
    return "\r\n".join([*lines, "", ""]).encode()


def read_to_end(client):
    with client, client.makefile("rb") as stream:
        return stream.read()


def stream_of(table, rows=None, **options):
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema, options=pa.ipc.IpcWriteOptions(**options)) as writer:
        writer.write_table(table, rows)
    return sink.getvalue().to_pybytes()


def table_of(rows, **columns):
    absent = {name: pa.nulls(rows) for name in SCHEMA}
    return pa.table(absent | {"id": pa.array(range(rows), pa.int64())} | columns)


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    folder = tmp_path_factory.mktemp("server") / "graph"
    fp.analyze(preprocessing_fn, TRAIN, schema=SCHEMA).save(folder)
    return folder


@pytest.fixture(scope="module")
def fitted(graph):
    return fp.load(graph).without("label")


@pytest.fixture(scope="module")
def server(graph):
    with serving(graph, "--without=label", "--max-instances=100", "--max-body-size=1MB") as server:
        yield server


def test_json_gives_what_a_row_does(server, fitted):
    assert server.transform(ROWS) == [fitted.transform_row(row) for row in ROWS]
    assert server.transform(ROWS)[0]["fare"] == 0.25
    assert server.transform([]) == []


def test_a_transform_of_scalars_answers_many_clients_at_once(graph, fitted):
    def ask(number):
        rows = [{"id": number, "fare": number / 2, "company": "Red"}] * (1 + number % 3 * 200)
        assert server.transform(rows) == fitted.without("tags").transform(rows)

    with serving(graph, "--without", "label", "tags") as server, ThreadPoolExecutor(8) as pool:
        list(pool.map(ask, range(48)))
        assert server.metrics()["requests_total", "200"] == 48


def test_values_that_json_lacks(server):
    blobs = [{"b64": base64.b64encode(blob).decode()} for blob in [b"\xff\x00", b"text", b""]]
    fares = [math.nan, "Infinity", -math.inf]
    rows = [{"id": str(2**62), "blob": b, "fare": f} for b, f in zip(blobs, fares, strict=True)]
    rows.append({"id": 1, "blob": "text", "when": "2024-12-31T23:30:00+01:00"})
    status, text = server.ask("/v1/transform", json.dumps({"instances": rows}))
    assert status == 200
    assert re.findall(rb'"fare":([^,]*)', text) == [b"NaN", b"Infinity", b"-Infinity", b"null"]
    answers = json.loads(text)["instances"]
    assert [answer["blob"] for answer in answers] == [*blobs, blobs[1]]
    assert (answers[0]["id"], answers[3]["when"]) == (2**62 + 1, "2024-12-31T22:30:00Z")


@pytest.mark.parametrize(
    ("instance", "feature", "message"),
    [
        ('{"id": 1, "fare": "12"}', "fare", 'expected float64, found "12"'),
        ('{"id": 1, "fare": [1, 2]}', "fare", "expected float64, found [1.0, 2.0]"),
        ('{"id": 1, "fare": {"a": 1}}', "fare", "found an object"),
        ('{"id": 1, "fare": 1, "fare": 2}', "fare", "twice"),
        ('{"id": 1, "faer": 1}', "fare", "'faer' is given; is it misspelt?"),
        ('{"id": 1, "user": {"aeg": 1}}', "user.age", "is it misspelt?"),
        ('{"id": 1, "user": {"age": 300}}', "user.age", "expected int8, found 300"),
        ('{"id": 1, "company": 7}', "company", "expected string, found a number"),
        ('{"id": 1, "company": "\\ud800"}', "company", "half a character"),
        ('{"id": 1, "blob": {"b64": "!"}}', "blob", "is not base64"),
        ('{"id": 1, "when": "soon"}', "when", "is not a date"),
        ('{"id": 1.5}', "id", "expected int64, found 1.5"),
        ('{"id": ""}', "id", 'expected int64, found ""'),
        ("{}", "id", "a value is required"),
        (f'{{"id": {2**63 - 1}}}', "id", "int64"),
        pytest.param('{"id": 1, "x": ' + "[" * 100_000, "x", "nested over 32", id="deep"),
        ("[1]", None, "an object in braces"),
    ],
)
def test_a_bad_instance_is_named_with_its_feature(server, instance, feature, message):
    status, answer = server.post(f'{{"instances": [{{"id": 0, "fare": 1}}, {instance}]}}')
    assert (status, answer["instance"], answer["feature"]) == (400, 1, feature)
    assert answer["error"].startswith(f"instance 1, feature '{feature}': " if feature else "inst")
    assert message in answer["error"] and __file__ not in answer["error"]


@pytest.mark.parametrize(
    "body",
    [b"", b"[]", b'{"inputs": []}', b'{"instances": {}}', b'{"instances": []} 1', b"\xff" * 9],
)
def test_a_body_of_another_form_is_refused(server, body):
    status, answer = server.post(body)
    assert status == 400 and answer["error"]


def test_every_cut_of_a_request_is_refused(server):
    body = json.dumps({"instances": ROWS[1:]})
    assert {server.post(body[:end])[0] for end in range(len(body))} == {400}


def test_other_routes(server, fitted):
    assert server.ask("/healthz") == (200, b"ok\n")
    assert server.ask("/v2/transform")[0] == 404
    assert server.ask("/v1/transform")[0] == 405
    assert server.post(b"x", {"Content-Encoding": "gzip"})[0] == 415
    metadata = json.loads(server.ask("/v1/metadata")[1])
    for side, expected in [("inputs", fitted.inputs), ("outputs", fitted.outputs)]:
        assert metadata[side] == [{"name": name, "type": ty} for name, ty in expected.items()]
    assert (metadata["limits"]["instances"], metadata["limits"]["body_bytes"]) == (100, 2**20)


def test_arrow_in_and_out(server, fitted):
    table = table_of(
        3,
        fare=pa.array([6, None, 12]),
        company=pa.array(["Red", "new", None]).dictionary_encode(),
        tags=pa.array([["a"], None, ["b", "new"]]),
    )
    of_polars = pl.from_arrow(table).write_ipc_stream(None).getvalue()
    for body, headers in [(stream_of(table), ARROW), (stream_of(table, 2), {}), (of_polars, ARROW)]:
        status, answer = server.ask("/v1/transform", body, headers)
        assert status == 200, answer
        assert pa.ipc.open_stream(answer).read_all() == fitted.transform(table)
    answer = server.ask("/v1/transform", stream_of(table_of(0)), ARROW)[1]
    assert pa.ipc.open_stream(answer).read_all().num_rows == 0


def test_bad_arrow(server):
    def refusal(body):
        status, answer = server.post(body, ARROW)
        assert status == 400
        return answer["error"]

    wrong = table_of(3, id=pa.array([1, 2, 3.5]))
    assert refusal(stream_of(wrong, 2)) == "instance 2, feature 'id': expected int64, found 3.5"
    assert "no column named 'fare'" in refusal(stream_of(table_of(1).drop_columns("fare")))
    assert "compressed" in refusal(stream_of(table_of(1), compression="zstd"))
    assert "cut short" in refusal(stream_of(table_of(1))[:-12])
    assert "damaged" in refusal(b'{"instances": []}')


def test_damaged_arrow_is_never_the_servers_fault(server):
    body = stream_of(table_of(2, tags=pa.array([["a"], ["b"]])))
    damaged = (body[:at] + b"\x7f" + body[at + 1 :] for at in range(0, len(body), 3))
    assert {server.ask("/v1/transform", b, ARROW)[0] for b in damaged} == {200, 400, 413}


def test_limits_on_size(server):
    def refusal(body):
        status, answer = server.post(body)
        assert status == 413
        return answer["error"]

    assert len(server.transform([{"id": 1}] * 100)) == 100
    assert "100 instances" in refusal(json.dumps({"instances": [{"id": 1}] * 101}))
    assert "100 instances" in refusal(stream_of(table_of(101), 10))
    # Sent whole, in chunks of no declared length, and only declared.
    assert "1048576 bytes" in refusal(b" " * 20_000_000)
    assert "1048576 bytes" in refusal(iter([b" " * 100_000] * 20))
    assert read_to_end(server.begin(head(2**40))).startswith(b"HTTP/1.1 413")
    assert server.ask("/healthz", headers={"Long": "x" * 100_000})[0] == 431

    repeated = pa.DictionaryArray.from_arrays([0] * 100, ["x" * 100_000])
    assert "1048576 bytes" in refusal(stream_of(table_of(100, company=repeated)))
    nothing = pa.ListArray.from_arrays([0, 2**30], pa.Array.from_buffers(pa.null(), 2**30, [None]))
    assert "1048576 bytes" in refusal(stream_of(table_of(1, tags=nothing)))


def test_slow_clients_are_cut_off(graph):
    with serving(graph, "--without=label", "--timeout=2") as server:
        silent, slow_head = server.begin(b""), server.begin(head(10)[:-5])
        slow_body = server.begin(head(10) + b"{")
        assert server.transform([{"id": 1}])
        assert read_to_end(silent) == read_to_end(slow_head) == b""
        assert read_to_end(slow_body).startswith(b"HTTP/1.1 408")

        body = stream_of(table_of(1, blob=pa.array([b"x" * 15_000_000])))
        deaf = server.begin(head(len(body)) + body)
        deaf.recv(1)
        # Draining ends only when the response has been given up.
        server.process.terminate()
        assert server.process.wait(60) == 0
        assert len(read_to_end(deaf)) < 15_000_000


@pytest.mark.parametrize(
    ("limit", "start", "answer"),
    [
        (64, head(65 << 10, "Expect: 100-continue"), b"HTTP/1.1 100"),
        (4096, b"GET /healthz HTTP/1.1\r\nHost: test\r\n\r\n", b"HTTP/1.1 200"),
    ],
    ids=["large bodies", "connections"],
)
def test_a_client_past_the_limit_waits_for_another_to_leave(graph, limit, start, answer):
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= hard < limit + 100:
        pytest.skip("a process may not open this many files")
    with ExitStack() as stack:
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, limit + 100), hard))
        stack.callback(resource.setrlimit, resource.RLIMIT_NOFILE, (soft, hard))
        server = stack.enter_context(serving(graph, "--without=label", "--timeout=600"))
        for _ in range(limit):
            admitted = stack.enter_context(server.begin(start))
            assert admitted.recv(4096).startswith(answer)
        waiting, answered = stack.enter_context(server.begin(start)), select.poll()
        answered.register(waiting, select.POLLIN)
        assert not answered.poll(300)
        admitted.close()
        assert waiting.recv(4096).startswith(answer)


def test_metrics(graph):
    with serving(graph, "--without=label") as server:
        assert server.metrics()["feature_oov_rate", "company"] == 0
        server.transform(ROWS)
        server.ask("/v1/transform", stream_of(table_of(1, company=["Blue"], tags=[["a", "b"]])))
        server.post(json.dumps({"instances": [{"id": 1, "company": "unseen"}, {}]}))
        found = server.metrics()
    expected = {
        ("requests_total", "200"): 2,
        ("requests_total", "400"): 1,
        ("request_duration_seconds_bucket", "+Inf"): 3,
        ("request_duration_seconds_count",): 3,
        ("instances_total",): 4,
        ("feature_missing_total", "id"): 0,
        ("feature_missing_total", ODD): 3,
        ("feature_missing_rate", "company"): 1 / 4,
        ("feature_missing_rate", "tags"): 2 / 4,
        ("feature_tokens_total", "company"): 3,
        ("feature_oov_total", "company"): 1,
        ("feature_oov_rate", "tags"): 1 / 4,
    }
    assert {key: found[key] for key in expected} == expected
    assert ("feature_oov_rate", "fare") not in found


def begin_and_stop(server, body, stop):
    """A client in the middle of a request, to a server that has stopped listening."""
    client = server.begin(head(len(body), "Expect: 100-continue"))
    assert client.recv(100).startswith(b"HTTP/1.1 100")
    server.process.send_signal(stop)
    with pytest.raises(ConnectionError):
        for _ in range(1000):
            server.begin(b"").close()
            time.sleep(0.02)
    return client


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_drains(graph, stop):
    body = b'{"instances": [{"id": 41}]}'
    with serving(graph, "--without=label", "--timeout=600") as server, server.begin(b""):
        client = begin_and_stop(server, body, stop)
        client.sendall(body)
        assert b'{"instances":[{"id":42,' in read_to_end(client)
        assert server.process.wait(60) == 0


def test_a_second_signal_does_not_wait(graph):
    with serving(graph, "--timeout=600") as server, begin_and_stop(server, b"{}", signal.SIGINT):
        server.process.send_signal(signal.SIGINT)
        assert server.process.wait(60) == 0


def refusal_to_start(*arguments):
    done = subprocess.run([*COMMAND, *arguments], capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stdout) == (1, "")
    return done.stderr


def test_what_stops_it_from_starting(graph, server):
    port = server.address[1]
    assert f"cannot serve on 127.0.0.1, port {port}" in refusal_to_start(graph, f"--port={port}")
    assert "did you mean 'label'?" in refusal_to_start(graph, "--port=0", "--without=lable")


def test_outputs_that_need_a_dataset_are_refused_or_left_out(tmp_path):
    def shares(inputs):
        return {
            "id": inputs["id"],
            "share": inputs["fare"] / fp.per_dataset(fp.sum(inputs["fare"])),
        }

    fp.analyze(shares, TRAIN).save(tmp_path / "graph")
    assert "'share' needs a whole dataset" in refusal_to_start(tmp_path / "graph", "--port=0")
    with serving(tmp_path / "graph", "--without=fare") as server:
        assert server.transform([{"id": 1}]) == [{"id": 1}]


def test_a_python_function_is_served_within_the_time_limit(tmp_path):
    module = tmp_path / "module.py"
    module.write_text(
        "import time\nimport fullpass as fp\n"
        "def wait(seconds):\n    time.sleep(seconds.sum())\n    return seconds + 1\n"
        "def preprocessing_fn(inputs):\n"
        "    return {'waited': fp.apply_python(wait, inputs['seconds'], dtype='int64')}\n"
    )
    fp.run(module_file=module, analyze=[{"seconds": 0}], output=tmp_path / "out")
    assert "--module-file" in refusal_to_start(tmp_path / "out", "--port=0")
    with serving(tmp_path / "out", "--module-file", module, "--timeout=3") as server:
        assert server.transform([{"seconds": 0}]) == [{"waited": 1}]
        status, answer = server.post('{"instances": [{"seconds": 600}]}')
        assert status == 503 and "limit of 3 seconds" in answer["error"]
        assert server.ask("/healthz")[0] == 200
        server.process.terminate()
        assert server.process.wait(60) == 0


def test_a_filter_drops_no_served_row(tmp_path):
    def filtered(inputs):
        fp.filter(inputs["label"] > 0)
        return {"id": inputs["id"]}

    fp.analyze(filtered, TRAIN).save(tmp_path / "graph")
    with serving(tmp_path / "graph") as server:
        assert server.transform([{"id": 1, "label": 0}, {"id": 2}]) == [{"id": 1}, {"id": 2}]
        _, answer = server.ask(
            "/v1/transform", stream_of(pa.table({"id": [1], "label": [0]})), ARROW
        )
        assert pa.ipc.open_stream(answer).read_all().to_pylist() == [{"id": 1}]
