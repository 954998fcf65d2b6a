"""A real S3 server on loopback, a small client of our own for it, and a faulty way to reach it."""

import contextlib
import hashlib
import hmac
import http.client
import http.server
import os
import re
import socket
import subprocess
import threading
import time
from pathlib import Path
from urllib.parse import quote

MINIO = Path(os.environ.get("MINIO", Path(__file__).parents[2] / "build/minio/bin/minio"))
HOST, REGION, KEY, SECRET = "127.0.0.1", "us-east-1", "test-key", "test-secret"


def free_port():
    with socket.create_server((HOST, 0)) as server:
        return server.getsockname()[1]


@contextlib.contextmanager
def minio(folder):
    """Runs MinIO with no console, update check or telemetry, and gives its port."""
    port = free_port()
    settings = {"MINIO_ROOT_USER": KEY, "MINIO_ROOT_PASSWORD": SECRET, "HOME": str(folder)}
    settings |= dict.fromkeys(["MINIO_BROWSER", "MINIO_UPDATE", "MINIO_CALLHOME_ENABLE"], "off")
    addresses = [f"--address={HOST}:{port}", f"--console-address={HOST}:{free_port()}"]
    command = [MINIO, "server", "--quiet", *addresses, folder / "data"]
    with subprocess.Popen(command, env=settings) as server:
        try:
            while not is_ready(port):
                assert server.poll() is None, "MinIO did not start"
                time.sleep(0.1)
            yield port
        finally:
            server.kill()


def is_ready(port):
    with contextlib.suppress(OSError):
        return send(port, "GET", "/minio/health/cluster", b"", {})[0].status == 200


def send(port, method, target, body, headers):
    with contextlib.closing(http.client.HTTPConnection(HOST, port, timeout=60)) as connection:
        connection.request(method, target, body, headers)
        response = connection.getresponse()
        return response, response.read()


class Bucket:
    """A new bucket, reached by requests that are signed here and not by fullpass."""

    def __init__(self, port, name):
        self.port, self.name, self.url = port, name, f"s3://{name}"
        self.request("PUT")

    def request(self, method, key="", query="", body=b""):
        path, now = quote(f"/{self.name}/{key}"), time.strftime("%Y%m%dT%H%M%SZ", time.gmtime())
        digest = hashlib.sha256(body).hexdigest()
        headers = {"host": f"{HOST}:{self.port}", "x-amz-content-sha256": digest, "x-amz-date": now}
        names, scope = ";".join(headers), f"{now[:8]}/{REGION}/s3/aws4_request"
        lines = [method, path, query, *map(":".join, headers.items()), "", names, digest]
        summary = hashlib.sha256("\n".join(lines).encode()).hexdigest()
        signature = f"AWS4{SECRET}".encode()
        for part in [*scope.split("/"), f"AWS4-HMAC-SHA256\n{now}\n{scope}\n{summary}"]:
            signature = hmac.digest(signature, part.encode(), "sha256")
        headers["authorization"] = (
            f"AWS4-HMAC-SHA256 Credential={KEY}/{scope}, "
            f"SignedHeaders={names}, Signature={signature.hex()}"
        )
        response, answer = send(self.port, method, f"{path}?{query}", body, headers)
        assert response.status < 300, answer
        return answer

    def put(self, key, body=b""):
        self.request("PUT", key, body=body.encode() if isinstance(body, str) else body)

    def files(self, folder):
        """The contents of each object in `folder`, by its path there."""
        keys = re.findall("<Key>(.*?)</Key>", self.request("GET", query="list-type=2").decode())
        inside = (key for key in keys if key.startswith(f"{folder}/"))
        return {key[len(folder) + 1 :]: self.request("GET", key) for key in inside}


class Proxy(http.server.ThreadingHTTPServer):
    """Passes requests on to MinIO and logs them. `fault(request)` may give a status to answer
    with instead, or "cut" to send only half of the answer."""

    def __init__(self, port):
        super().__init__((HOST, 0), Relay)
        self.port, self.log, self.fault = port, [], lambda request: None
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def handle_error(self, request, address):
        """A client may hang up on a read that it no longer needs."""


class Relay(http.server.BaseHTTPRequestHandler):
    def relay(self):
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        fault = self.server.fault(self)
        if isinstance(fault, int):
            return self.send_error(fault)
        response, answer = send(self.server.port, self.command, self.path, body, self.headers)
        self.server.log.append((self.command, self.path, len(answer)))
        self.send_response_only(response.status)
        for name, value in response.getheaders():
            if name.lower() != "transfer-encoding":
                self.send_header(name, value)
        self.end_headers()
        self.wfile.write(answer[: len(answer) // 2] if fault == "cut" else answer)

    do_GET = do_HEAD = do_PUT = do_POST = do_DELETE = relay

    def log_message(self, *arguments):
        pass
