"""What the `fullpass` crate exports, read from the source as rustfmt lays it out."""

import functools
import re
from pathlib import Path

CRATES = Path(__file__).parents[2] / "crates"
HIDDEN = "#[doc(hidden)]"
#: The attributes that users can notice.
KEPT = re.compile(r"#\[(?:non_exhaustive|derive\(.*\))\]")


def describe():
    """Each exported item with its fields, variants and methods, less the hidden ones."""
    lines = []
    front = CRATES / "fullpass/src/lib.rs"
    modules = [re.match(r"pub mod (\w+)", item) for _, item, _ in _items(front)]
    for module in ["lib", *(found[1] for found in modules if found)]:
        file, exported = front.with_name(f"{module}.rs"), {}
        for _, head, _ in _items(file):
            if used := re.fullmatch(r"pub use ([\w:]+)::\{?([^{}]+)\}?", head):
                for name, _, alias in (each.partition(" as ") for each in used[2].split(", ")):
                    exported[alias or name] = _definition(_home(used[1], name), name, alias)
            elif own := re.match(r"pub (?:fn|use) (\w+)", head):
                exported[own[1]] = [head]
        lines += ["# fullpass" + ("" if module == "lib" else f"::{module}"), ""]
        lines += [line for name in sorted(exported) for line in exported[name]] + [""]
    return "\n".join(lines)


def _home(path, name):
    """The files that may define the `name` of the module `path`."""
    crate, *modules = path.split("::")
    source = CRATES / crate.replace("_", "-") / "src"
    assert name != "*", f"list the names that {path} exports"
    if not modules:
        uses = (head for _, head, _ in _items(source / "lib.rs") if head.startswith("pub use"))
        modules = next((u[8:].split("::")[:1] for u in uses if re.search(rf"\b{name}\b", u)), [])
    place = source.joinpath(*modules or ["lib"])
    return [*place.parent.glob(f"{place.name}.rs"), *sorted(place.glob("**/*.rs"))]


def _definition(files, name, alias):
    defines = re.compile(rf"pub (?:const )?(fn|struct|enum|trait|type) {name}\b")
    for file in files:
        for attributes, head, body in _items(file):
            if not (found := defines.match(head)):
                continue
            lines = [*attributes, head.replace(name, alias or name, 1)]
            if found[1] in ("struct", "enum", "trait"):
                members = (text for _, text, _ in _split(body, indent=4))
                is_public = found[1] != "struct"
                lines += [f"    {text}" for text in members if is_public or text.startswith("pub ")]
            if found[1] in ("struct", "enum"):
                lines += sorted(_implemented(file, name))
            return lines
    # A macro writes it.
    assert any(re.search(rf"\b{name} =>", file.read_text("utf-8")) for file in files), name
    return [f"pub fn {name}"]


def _implemented(home, name):
    """The public methods and the traits of the type that the file `home` defines."""
    source = next(folder for folder in home.parents if folder.name == "src")
    is_namesake = re.compile(rf"(?:struct|enum) {name}\b")
    for file in source.rglob("*.rs"):
        if file != home and any(is_namesake.search(head) for _, head, _ in _items(file)):
            continue
        for _, head, body in _items(file):
            found = re.fullmatch(rf"impl(?:<.*?>)? (.+ for )?{name}(?:<.*>)?", head)
            if found and found[1]:
                yield f"    {head}"
            elif found:
                methods = (text for _, text, _ in _split(body, indent=4))
                yield from (f"    {text}" for text in methods if text.startswith("pub "))


@functools.cache
def _items(file):
    return list(_split(file.read_text("utf-8"), indent=0))


def _split(text, indent):
    """The attributes, first line and body of each item that starts at this indentation."""
    margin = " " * indent
    text = re.sub(r"^ *//.*\n", "", text, flags=re.M)
    item = rf"((?:^{margin}#\[.*\n)*)^{margin}(\w.*\n(?:^(?:{margin}(?:[ )}}\]{{]|where).*)?\n)*)"
    for attributes, code in re.findall(item, text, re.M):
        if HIDDEN in attributes:
            continue
        has_body = re.match(r"(?:pub\S* )?(?:const )?(?:fn|struct|enum|trait|impl)\b", code)
        head, _, body = code.partition("{") if has_body else (code, "", "")
        head = re.sub(r"(?<=[({]) |,? (?=[)}])", "", " ".join(head.split())).rstrip(";,")
        head = re.sub(r"(?<=struct )([^(]+)\((?!pub ).*", r"\1", head).replace("(mut ", "(")
        yield KEPT.findall(attributes), head, body
