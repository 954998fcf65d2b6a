"""The wheel in one process with the newest release of each large library.

Each brings its own allocator, threads and thread-local storage, so the order of loading can matter.
"""

import pytest
from environments import PROJECT, run

FIT = """
def preprocessing_fn(inputs):
    return {
        "x": fp.scale_to_0_1(inputs["x"]),
        "id": fp.compute_and_apply_vocabulary(inputs["word"]),
    }

columns = {"x": [2.0, 4.0, 10.0], "word": ["b", "a", "a"]}
fitted = fp.analyze(preprocessing_fn, columns)
batches = fitted.transform(fp.read(columns)).batches(3, num_epochs=1, shuffle=False)
"""

JOBS = {
    "pandas": """
frame = pandas.DataFrame(columns)
result = fp.analyze(preprocessing_fn, frame).transform(frame)
print(result["x"].tolist(), result["id"].tolist())
""",
    "polars": """
frame = polars.DataFrame(columns)
result = fp.analyze(preprocessing_fn, frame).transform(frame)
print(result["x"].to_list(), result["id"].to_list())
""",
    "torch": """
[batch] = torch.utils.data.DataLoader(batches.to_torch(), batch_size=None)
print((torch.eye(3) @ batch["x"].float()).tolist(), batch["id"].tolist())
""",
    "tensorflow": """
from fullpass.tensorflow import TFTransformOutput

fitted.export("graph", "saved-model")
layer = TFTransformOutput("graph").transform_features_layer()
served = layer({name: tensorflow.constant(values) for name, values in columns.items()})
[batch] = batches.to_tensorflow()
print(served["x"].values.numpy().tolist(), batch["id"].numpy().tolist())
""",
}


@pytest.mark.parametrize("library", JOBS)
def test_the_wheel_works_imported_before_or_after(library, install, wheel):
    has_extra = library in PROJECT["optional-dependencies"]
    environment = install(f"{wheel}[{library}]") if has_extra else install(wheel, library)
    for imports in (f"{library}, fullpass as fp", f"fullpass as fp, {library}"):
        printed = run(environment.python, "-c", f"import {imports}\n{FIT}{JOBS[library]}")
        assert printed == "[0.0, 0.25, 1.0] [1, 0, 0]\n", imports
