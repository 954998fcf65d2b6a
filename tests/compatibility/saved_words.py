"""The words in the Rust source that a saved transform can hold."""

import functools
import re
from pathlib import Path

CRATES = Path(__file__).parents[2] / "crates"
CORE = CRATES / "fullpass-core/src"


def primitives(trait):
    """The registered name of each `Operator`, or of each `Analyzer`."""
    registered = rf'typetag::serde\(name = "(\w+)"\)\]\nimpl {trait}\b'
    if trait == "Analyzer":
        registered += r'|^stratified!\(.*, "(\w+)"\)'
    sources = (_source(file) for file in CRATES.glob("*/src/**/*.rs"))
    return {m[m.lastindex] for text in sources for m in re.finditer(registered, text, re.M)}


def variants(name, folder=""):
    """The words of the one enum with this name within a folder of the core."""
    (found,) = (words for (at, n), words in enums().items() if n == name and at.startswith(folder))
    return found


@functools.cache
def enums():
    """By file and name, the variants of each enum that is written in words."""
    enum = (
        r'Serialize.*\n#\[serde\(.*rename_all = "(\w+)".*\n(?:#.*\n)*.*enum (\w+) \{\n((?: .*\n)*)'
    )
    found = {}
    for file in CORE.rglob("*.rs"):
        for case, name, body in re.findall(enum, _source(file)):
            gap = "_" if case == "snake_case" else ""
            names = re.findall(r"(?<!untagged\)\]\n)^    ([A-Z]\w*)", body, re.M)
            words = [re.sub(r"\B(?=[A-Z])", gap, each).lower() for each in names]
            found[file.relative_to(CORE).as_posix(), name] = words
    return found


def _source(file):
    return file.read_text(encoding="utf-8").partition("#[cfg(test)]\nmod tests")[0]
