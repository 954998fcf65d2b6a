"""The script that downloads public data for the tests."""

import importlib.util
import zipfile
from pathlib import Path

SCRIPT = Path(__file__).parents[2] / "scripts/fetch.py"


def test_a_fetch_that_another_overtakes_uses_the_other_copy(tmp_path, monkeypatch):
    spec = importlib.util.spec_from_file_location("fetch", SCRIPT)
    script = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(script)
    contents = ["quick", "slow"]

    def download(name, folder):
        with zipfile.ZipFile(folder / "package.whl", "w") as wheel:
            wheel.writestr("data", contents.pop())
        if contents:
            script.fetch(name)
        return folder / "package.whl"

    monkeypatch.setattr(script, "BUILD", tmp_path)
    monkeypatch.setattr(script, "download", download)
    target = script.fetch("tfx")
    assert (target / "data").read_text() == "quick"
    assert list(tmp_path.iterdir()) == [target]
