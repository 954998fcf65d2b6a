"""Writes the snapshots of everything public.

    python tests/compatibility/snapshot.py

Read the diff. A line that goes or changes breaks a promise; a new line makes one.
"""

import http.client
import json
import re
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import python_surface
import rust_surface

import fullpass as fp
from fullpass.compat._registry import exported_names

FOLDER = Path(__file__).parent / "snapshots"
COMMAND = [sys.executable, "-m", "fullpass"]


def compat():
    """Their arguments are TensorFlow's, to which tests/reference holds them."""
    return "".join(f"{name}\n" for name in exported_names())


def command_line(*words):
    text = subprocess.check_output([*COMMAND, *words, "--help"], encoding="utf-8")
    listed = re.search(r"^Commands:\n((?:  .*\n)*)", text, re.M)
    names = re.findall(r"^  (?!help )(\S+)", listed[1], re.M) if listed else []
    text = re.sub(r" +\n", "\n", f"$ {' '.join(['fullpass', *words])} --help\n{text}")
    return "\n".join([text, *(command_line(*words, name) for name in names)])


def routes():
    """Each route's answer, and that to a bad request."""
    source = (rust_surface.CRATES / "fullpass/src/server/routes.rs").read_text(encoding="utf-8")
    requests = [("POST", "/v1/transform", '{"instances": [{"car": ["cab", "van"]}]}')]
    for path, method in re.findall(r'\.route\("(.+?)", (\w+)', source):
        body = '{"instances": [{"car": "cab"}]}' if method == "post" else None
        requests.append((method.upper(), path, body))

    def preprocessing_fn(inputs):
        return {"id": fp.compute_and_apply_vocabulary(inputs["car"])}

    with tempfile.TemporaryDirectory() as folder:
        fp.analyze(preprocessing_fn, [{"car": "cab"}]).save(f"{folder}/graph")
        serve = [*COMMAND, "serve", f"{folder}/graph", "--host=127.0.0.1", "--port=0"]
        with subprocess.Popen(serve, stdout=subprocess.PIPE, text=True) as server:
            try:
                port = int(server.stdout.readline().rpartition(":")[2])
                return "\n".join(_ask(port, *request) for request in requests)
            finally:
                server.kill()


def _ask(port, method, path, body):
    with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=60)) as connection:
        connection.request(method, path, body)
        response = connection.getresponse()
        kind, text = response.getheader("Content-Type"), response.read().decode()
    if "json" in kind:
        text = json.dumps(_form(json.loads(text))) + "\n"
    elif path == "/metrics":
        bare = (re.sub(r'="[^"]*"| [^ a-z]\S*$', "", line) for line in text.splitlines(True))
        text = "".join(dict.fromkeys(line for line in bare if not line.startswith("# HELP")))
    return f"{method} {path} {body or ''}".rstrip() + f"\n{response.status} {kind}\n{text}"


def _form(value):
    """JSON with its types in place of its values."""
    if isinstance(value, dict):
        return {name: _form(item) for name, item in value.items()}
    return [_form(item) for item in value] if isinstance(value, list) else type(value).__name__


SNAPSHOTS = {
    "python.txt": python_surface.describe,
    "compat.txt": compat,
    "command-line.txt": command_line,
    "http.txt": routes,
    "rust.txt": rust_surface.describe,
}

if __name__ == "__main__":
    for name, describe in SNAPSHOTS.items():
        (FOLDER / name).write_text(describe(), encoding="utf-8", newline="\n")
