"""Building from source, as pip does where there is no wheel."""

import tarfile

import main_job
from environments import ROOT, tracked


def test_the_sdist_holds_the_sources_and_nothing_else(sdist):
    with tarfile.open(sdist) as archive:
        names = {name.partition("/")[2] for name in archive.getnames()}
    at_the_top = {"Cargo.lock", "Cargo.toml", "LICENSE", "PKG-INFO", "README.md", "pyproject.toml"}
    assert names == at_the_top | tracked("crates", "python") | {"crates/fullpass/README.md"}


def test_the_sdist_runs_the_main_job(install, sdist):
    main_job.check(install("--no-cache-dir", sdist))


def test_the_last_commit_installs_from_git_and_runs_the_main_job(install):
    main_job.check(install("--no-cache-dir", f"git+{ROOT.as_uri()}"))
