"""Finds the snippets in the manual, and runs them as a reader would.

- A `python` block runs, with the names that earlier blocks of its page left.
- A block that starts with a comment such as `# trips.py` is saved as that file.
- A block that starts with a path in the repository, in a comment, is an excerpt of that file.
- Each `$ command` of a `console` block runs, and must print what follows it. `...` is anything.
"""

import doctest
import re
import shlex
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[2]
FULLPASS = [sys.executable, "-m", "fullpass"]
SHOWN_ADDRESS = "127.0.0.1:8501"
FENCE = r"^(?P<indent> *)```(?P<language>\w*)\n(?P<code>.*?)^(?P=indent)```$"


class Snippet(NamedTuple):
    page: Path
    line: int
    section: str
    language: str
    code: str

    @property
    def file(self):
        named = re.match(r"(?:#|//) ([\w./-]+\.\w+)\n", self.code)
        return named and named[1]

    @property
    def is_excerpt(self):
        return "/" in (self.file or "")


def snippets(page, section=None):
    """The fenced blocks of a page, or of one of its `##` sections."""
    text, found, heading = (ROOT / page).read_text(encoding="utf-8"), [], ""
    for match in re.finditer(rf"{FENCE}|^## (?P<heading>[^\n]*)", text, re.M | re.S):
        if match["heading"]:
            heading = match["heading"]
        elif section in (None, heading):
            code = re.sub(f"(?m)^{match['indent']}", "", match["code"])
            line = text.count("\n", 0, match.start("code"))
            found.append(Snippet(ROOT / page, line, heading, match["language"], code))
    assert found or section is None, f"{page} has no snippet under '{section}'"
    return found


def run(blocks, **names):
    """Runs snippets in order, in the current folder, and gives the names that they leave."""
    with Reader(names) as reader:
        for snippet in blocks:
            reader.follow(snippet)
    return reader.names


class Reader(ExitStack):
    """One who follows a page, and whose server listens on a free port until the page ends."""

    def __init__(self, names):
        super().__init__()
        self.names = {"__name__": "__main__", **names}
        self.address = SHOWN_ADDRESS

    def follow(self, snippet):
        code = snippet.code.replace(SHOWN_ADDRESS, self.address)
        if snippet.is_excerpt:
            return
        if snippet.file:
            Path(snippet.file).write_text(code, encoding="utf-8")
        elif snippet.language == "python":
            # The empty lines make a traceback give the line in the page.
            exec(compile("\n" * snippet.line + code, snippet.page, "exec"), self.names)
        elif snippet.language == "console":
            for step in re.split(r"(?m)^\$ ", snippet.code)[1:]:
                command, shown = re.split(r"(?<!\\)\n", step, maxsplit=1)
                printed = self.enter(command).replace(self.address, SHOWN_ADDRESS).rstrip()
                agrees = doctest.OutputChecker().check_output
                place = f"{snippet.page.name}:{snippet.line}"
                assert agrees(shown.rstrip(), printed, doctest.ELLIPSIS), f"{place}\n{printed}"

    def enter(self, command):
        words = shlex.split(command.replace("\\\n", "").replace(SHOWN_ADDRESS, self.address))
        if words[:2] == ["fullpass", "serve"]:
            return self.serve([word for word in words[1:] if word != "&"])
        words[:1] = {"fullpass": FULLPASS, "curl": ["curl", "--noproxy", "*"]}[words[0]]
        done = subprocess.run(words, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        assert done.returncode == 0, f"{command}\n{done.stdout}"
        return done.stdout

    def serve(self, arguments):
        command = [*FULLPASS, *arguments, "--port", "0"]
        server = self.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
        self.callback(server.terminate)
        ready = server.stdout.readline()
        assert "//" in ready, "the server did not start"
        self.address = ready.split("//")[1].strip()
        return ready


def run_example(documented):
    """Runs the example in a docstring, which must import what it uses."""
    example = doctest.DocTestParser().get_doctest(documented.__doc__, {}, "example", None, 0)
    result = doctest.DocTestRunner().run(example)
    assert result.attempted > 0, "the docstring has no example"
    assert result.failed == 0
