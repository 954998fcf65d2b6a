"""The public Python names with their signatures.

They are read from the source, since no one environment can import all the optional modules.
"""

import ast
import functools
from pathlib import Path

SOURCE = Path(__file__).parents[2] / "python"
#: Only fullpass makes these, so their constructors are not public.
RETURNED = {
    *("Batches", "Column", "Dataset", "Difference", "Explanation", "FittedTransform", "Groups"),
    "Report",
}


def modules():
    """Every module that has no private part in its name."""
    paths = (file.relative_to(SOURCE).with_suffix("") for file in SOURCE.rglob("*.py"))
    names = (".".join(path.parts).removesuffix(".__init__") for path in paths)
    return sorted(name for name in names if "._" not in name)


def describe():
    lines = []
    for module in modules():
        listed = _find(module, "__all__")
        assert listed, f"{module} needs an __all__, or else a private name"
        lines += [f"# {module}", ""]
        for name in sorted(ast.literal_eval(listed[1].value)):
            lines += _describe(name, *_find(module, name))
        lines.append("")
    return "\n".join(lines)


def _describe(name, module, node):
    if isinstance(node, ast.FunctionDef):
        return [_signature(node)]
    if not isinstance(node, ast.ClassDef):
        return [name]
    bases, members = _lineage(module, node)
    if name in RETURNED:
        del members["__init__"]
    return [f"class {name}({', '.join(bases)})", *(f"    {members[m]}" for m in sorted(members))]


def _lineage(module, node):
    """The public bases of a class, and its members with those of its private bases."""
    bases, members = [], {}
    for base in map(ast.unparse, node.bases):
        found = _find(module, base)
        if found and not base.endswith("Error"):
            inherited = _lineage(*found)
            bases, members = bases + inherited[0], members | inherited[1]
        else:
            bases.append(base)
    members |= {name: name for name in _assigned(node.body)}
    for method in (each for each in node.body if isinstance(each, ast.FunctionDef)):
        is_property = any("property" in ast.unparse(each) for each in method.decorator_list)
        members[method.name] = method.name if is_property else _signature(method)
        for each in ast.walk(method):
            if isinstance(each, ast.Attribute) and ast.unparse(each.value) == "self":
                members |= {each.attr: each.attr} if isinstance(each.ctx, ast.Store) else {}
    if "NamedTuple" in bases:
        members = {"fields": ", ".join(members)}  # their order is public too
    return bases, {name: text for name, text in members.items() if _is_public(name)}


def _is_public(name):
    is_plumbing = name.strip("_") in ("module", "slots", "getstate", "setstate", "fullpass_expr")
    return not name.startswith("_") or (name.endswith("__") and not is_plumbing)


def _signature(function):
    for argument in ast.walk(function.args):
        if isinstance(argument, ast.arg):
            argument.annotation = None
    return f"{function.name}({ast.unparse(function.args)})"


def _assigned(statements):
    for each in statements:
        if isinstance(each, ast.Assign | ast.AnnAssign):
            for target in getattr(each, "targets", None) or [each.target]:
                yield from (name.id for name in ast.walk(target) if isinstance(name, ast.Name))


def _find(module, name):
    """The module that defines what `module` calls `name`, and the definition, if it is ours."""
    for node in _statements(module):
        if getattr(node, "name", None) == name or name in _assigned([node]):
            return module, node
        if isinstance(node, ast.ImportFrom) and node.module.startswith("fullpass."):
            for alias in node.names:
                if (alias.asname or alias.name) == name:
                    return _find(node.module, alias.name)
    return None


@functools.cache
def _statements(module):
    path = SOURCE.joinpath(*module.split("."))
    file = path / "__init__.py" if path.is_dir() else path.with_suffix(".py")
    body = ast.parse(file.read_text(encoding="utf-8")).body
    return [each for node in body for each in (node.body if isinstance(node, ast.If) else [node])]
