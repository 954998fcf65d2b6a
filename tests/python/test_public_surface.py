"""Nothing becomes public, or stops being so, unnoticed."""

import importlib
import types

import pytest
import snapshot

import fullpass as fp


@pytest.mark.parametrize("name", snapshot.SNAPSHOTS)
def test_the_public_surface_matches_its_snapshot(name):
    saved = (snapshot.FOLDER / name).read_text(encoding="utf-8")
    found = snapshot.SNAPSHOTS[name]()
    assert found.splitlines() == saved.splitlines(), "run tests/compatibility/snapshot.py"


@pytest.mark.parametrize("package", ["fullpass", "fullpass.compat"])
def test_a_package_shows_only_the_names_that_it_lists(package):
    module = importlib.import_module(package)
    shown = {name for name in dir(module) if not name.startswith("_")}
    submodules = {name for name in shown if type(getattr(module, name)) is types.ModuleType}
    assert shown - submodules == set(module.__all__)
    assert {f"{package}.{name}" for name in submodules} <= set(snapshot.python_surface.modules())


def test_a_public_class_names_no_private_module():
    classes = [value for name in fp.__all__ if isinstance(value := getattr(fp, name), type)]
    assert {each.__module__ for each in classes} == {"fullpass"}
