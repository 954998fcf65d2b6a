"""Thousands of unnamed analyzers fit alike, in whatever order a module happens to visit them."""

import json
import os
import subprocess
import sys

import pytest

COLUMNS = 1250
MODULE = """
import tensorflow_transform as tft

def preprocessing_fn(inputs):
    outputs = {}
    for name in set(inputs):
        x = inputs[name]
        outputs[name] = (x - tft.mean(x)) * tft.var(x) + (x - tft.min(x)) * tft.max(x)
    return outputs
"""
FIT = f"""
import json
import fullpass as fp

schema = {{f"x{{n}}": "float32" for n in range({COLUMNS})}}
rows = [{{name: n + step for n, name in enumerate(schema)}} for step in (0.0, 4.0)]
fitted = fp.analyze("module.py", rows, schema=schema)
print(json.dumps({{"order": list(set(schema)), "row": fitted.transform_row(rows[1])}}))
"""


@pytest.mark.slow
def test_five_thousand_analyzers_visited_in_set_order(tmp_path):
    (tmp_path / "module.py").write_text(MODULE)

    def fit(seed):
        environment = os.environ | {"PYTHONHASHSEED": seed}
        command = [sys.executable, "-c", FIT]
        return json.loads(subprocess.check_output(command, cwd=tmp_path, env=environment))

    first, second = fit("1"), fit("2")
    assert first["order"] != second["order"]
    expected = {f"x{n}": 2 * 4 + 4 * (n + 4) for n in range(COLUMNS)}
    assert first["row"] == second["row"] == expected
