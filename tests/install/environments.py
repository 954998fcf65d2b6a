"""Running programs, and the virtual environments that hold them."""

import json
import subprocess
from pathlib import Path

import tomli

ROOT = Path(__file__).parents[2]
PROJECT = tomli.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
VERSION = tomli.loads((ROOT / "Cargo.toml").read_text("utf-8"))["workspace"]["package"]["version"]


def run(*command, cwd=None):
    """What a command prints. It must succeed."""
    done = subprocess.run(command, cwd=cwd, capture_output=True, encoding="utf-8", errors="replace")
    assert done.returncode == 0, f"{command} gave {done.returncode}:\n{done.stdout}{done.stderr}"
    return done.stdout


def tracked(*folders):
    """The files in these folders of the checkout that Git knows."""
    return set(run("git", "ls-files", *folders, cwd=ROOT).splitlines())


class Environment:
    def __init__(self, scripts):
        self.python, self.command = scripts / "python", scripts / "fullpass"

    def pip(self, *arguments):
        return run(self.python, "-m", "pip", *arguments)

    def packages(self):
        """What is installed, less what a new environment comes with."""
        names = {package["name"] for package in json.loads(self.pip("list", "--format=json"))}
        return names - {"pip", "setuptools"}
