"""What is installed: each artifact is built from the checkout, unless an option gives it."""

import os
import shutil
import sys
from pathlib import Path

import pytest

pytest.register_assert_rewrite("main_job")

from environments import ROOT, Environment, run  # noqa: E402


def pytest_addoption(parser):
    for option, meaning in {
        "--wheel": "a wheel to test, in place of building one",
        "--sdist": "likewise, a source distribution",
        "--binary": "likewise, the plain binary",
        "--oldest-python": "the oldest interpreter that fullpass supports",
        "--newest-python": "the newest one",
    }.items():
        parser.addoption(option, type=lambda path: Path(path).absolute(), help=meaning)
    parser.addoption("--profile", default="release", help="Cargo's profile for every build")


@pytest.fixture(scope="session", autouse=True)
def profile(pytestconfig):
    """Cargo's profile. The builds that pip starts get it too, and see nothing of the checkout."""
    profile = pytestconfig.getoption("profile")
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("PYTHONPATH", raising=False)
        if profile != "release":
            patch.setenv("MATURIN_PEP517_ARGS", f"--profile {profile}")
        yield profile


@pytest.fixture(scope="session")
def wheel(pytestconfig, tmp_path_factory, profile):
    given = pytestconfig.getoption("wheel")
    return given or maturin(tmp_path_factory.mktemp("wheel"), "build", "--profile", profile)


@pytest.fixture(scope="session")
def sdist(pytestconfig, tmp_path_factory):
    return pytestconfig.getoption("sdist") or maturin(tmp_path_factory.mktemp("sdist"), "sdist")


def maturin(folder, *arguments):
    run(sys.executable, "-m", "maturin", *arguments, "--out", folder, cwd=ROOT)
    [built] = folder.iterdir()
    return built


@pytest.fixture(scope="session")
def binary(pytestconfig, tmp_path_factory, profile):
    if given := pytestconfig.getoption("binary"):
        return given
    root, crate = tmp_path_factory.mktemp("cargo"), ROOT / "crates/fullpass"
    run("cargo", "install", "--locked", "--path", crate, "--profile", profile, "--root", root)
    return shutil.which("fullpass", path=root / "bin")


@pytest.fixture(autouse=True)
def outside(tmp_path, monkeypatch):
    """Works far from the checkout, in a folder whose name needs quoting and is not ASCII."""
    folder = tmp_path / "café 東京"
    folder.mkdir()
    monkeypatch.chdir(folder)


@pytest.fixture
def install(tmp_path):
    """Installs into a new environment. It is deleted afterwards, since some take gigabytes."""
    folder = tmp_path / "environment"

    def install(*requirements, python=sys.executable):
        run(python, "-m", "venv", folder)
        environment = Environment(folder / ("Scripts" if os.name == "nt" else "bin"))
        environment.pip("install", "--no-compile", *requirements)
        return environment

    yield install
    shutil.rmtree(folder, ignore_errors=True)
