#!/usr/bin/env python3
"""Writes docs/operators.md and docs/api.md from the signatures and docstrings of the package."""

import inspect
import re
import textwrap
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import Any

import fullpass as fp

DOCS = Path(__file__).parent.parent / "docs"
NOTICE = "<!-- scripts/write_reference.py writes this page from the docstrings. -->"

#: Each subject's modules in `fullpass._functions`. The first one's docstring introduces it.
OPERATORS = {
    "Missing values": ["impute"],
    "Scaling": ["scalers"],
    "Skew and outliers": ["robust"],
    "Buckets": ["buckets"],
    "Vocabularies and tables": ["vocabulary", "side_table"],
    "Encoding a key": ["encodings"],
    "Analyzers": ["analyzers"],
    "Counts and histograms": ["distributions"],
    "Dates and times": ["time"],
    "Strings": ["text"],
    "Tokens": ["tokens"],
    "Choosing and converting": ["math"],
    "Functions of a number": ["unary"],
    "Reducing and ordering a row": ["reduce"],
    "Lists and vectors": ["shape"],
    "Sparse columns": ["sparse"],
    "Groups, filters and per-dataset values": ["dataset"],
    "Serialized records": ["records"],
    "Your own code": ["python", "combine"],
}
OPERATORS_INTRODUCTION = """\
What a `preprocessing_fn` may call, after `import fullpass as fp`. Where a function takes a column,
a plain value, a list or a NumPy array stands for a constant. [Writing a function](python.md) has
the rules that they all share, and `help(fp.bucketize)` shows the same entry as this page."""

API = {
    "Fitting": "analyze fit_transform run Report explain Explanation",
    "Fitted transforms": "load FittedTransform",
    "Comparing fits": "diff Difference Change",
    "Reading data": "read Dataset Batches RaggedArray SparseArray",
    "Errors and warnings": "Error UsageError TraceError SchemaError DataError FileError "
    "ExportError DataWarning",
}
API_INTRODUCTION = """\
Fitting, applying and reading, after `import fullpass as fp`. What goes inside a `preprocessing_fn`
is under [operators](operators.md). The adapters are in the guides to [training](training.md),
[exports](exports.md), [Beam and Spark](scaling.md) and [TFX](tfx.md)."""


def markdown(docstring: str) -> str:
    """Turns the sections of a docstring into a list of arguments and a block of code."""
    prose, *sections = re.split(r"\n\n(Args|Attributes|Example):\n", docstring)
    parts = [prose]
    for title, indented in zip(sections[::2], sections[1::2], strict=True):
        body = textwrap.dedent(indented)
        if title == "Example":
            parts.append("```pycon\n" + body.replace(">>> import fullpass as fp\n", "") + "\n```")
        else:
            parts.append(re.sub(r"(?m)^(\S+):", r"- `\1`:", body).replace("\n    ", "\n  "))
    return "\n\n".join(parts)


def parameters(function: Any) -> str:
    """A signature with no types but those that list an argument's choices."""
    signature = inspect.signature(function)
    kept = [
        each if str(each.annotation).startswith("Literal") else each.replace(annotation=each.empty)
        for each in signature.parameters.values()
        if each.name != "self"
    ]
    text = str(signature.replace(parameters=kept, return_annotation=signature.empty))
    return re.sub(r'"Literal\[(.*?)\]"', lambda match: match[1].replace(", ", " | "), text)


def entries(name: str, value: Any) -> Iterator[str]:
    """The entry of a function or property, or those of a class and of its public members."""
    yield f"{'####' if '.' in name else '###'} `{name}`"
    if inspect.isfunction(value):
        yield f"`{name if '.' in name else 'fp.' + name}{parameters(value)}`"
    yield markdown(inspect.getdoc(value) or "")
    for member, part in vars(value).items() if inspect.isclass(value) else ():
        if not member.startswith("_") and (inspect.isfunction(part) or isinstance(part, property)):
            yield from entries(f"{name}.{member}", part)


def page(title: str, introduction: str, subjects: dict[str, tuple[str, list[str]]]) -> str:
    """An index, and then each subject's introduction and entries."""
    index, body = ["| Subject | Names |", "| --- | --- |"], []
    for subject, (about, names) in subjects.items():
        anchor = subject.lower().replace(",", "").replace(" ", "-")
        links = ", ".join(f"[`{name}`](#{name.lower()})" for name in names)
        index.append(f"| [{subject}](#{anchor}) | {links} |")
        body += [f"## {subject}", about]
        body += [part for name in names for part in entries(name, getattr(fp, name))]
    parts = [f"# {title}", NOTICE, introduction, "\n".join(index), *body]
    return "\n\n".join(filter(None, parts)) + "\n"


def subject_of(module_names: list[str]) -> tuple[str, list[str]]:
    """An introduction, and the public names that the modules define, in their order."""
    modules = [import_module(f"fullpass._functions.{name}") for name in module_names]
    sources = "".join(map(inspect.getsource, modules))
    defined = re.findall(r"(?m)^(?:def|class) (\w+)", sources)
    return inspect.getdoc(modules[0]) or "", [name for name in defined if name in fp.__all__]


def pages() -> dict[Path, str]:
    operators = {"Columns": ("", ["Column"])}
    operators |= {subject: subject_of(modules) for subject, modules in OPERATORS.items()}
    api = {subject: ("", names.split()) for subject, names in API.items()}
    return {
        DOCS / "operators.md": page("Operators", OPERATORS_INTRODUCTION, operators),
        DOCS / "api.md": page("Python API", API_INTRODUCTION, api),
    }


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
