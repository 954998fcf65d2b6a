"""Joins a fitted transform to a model, so that one ONNX file takes raw values to predictions.

Usage: onnx_model.py OUTPUT_FOLDER. It needs fullpass[onnx], scikit-learn and skl2onnx. The trips
are made up.
"""

import sys
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnx.compose
import onnx.version_converter
import onnxruntime
import skl2onnx
from sklearn.linear_model import LogisticRegression

import fullpass as fp


def preprocessing_fn(inputs: dict[str, fp.Column]) -> dict[str, fp.Column]:
    fare = fp.scale_to_z_score(fp.log1p(fp.impute(inputs["fare"], "median")))
    company = fp.compute_and_apply_vocabulary(
        fp.fill_missing(inputs["company"], "none"), num_oov_buckets=1
    )
    return {
        "features": fp.concat([fp.expand_dims(fare), fp.one_hot(company)]),
        "label": inputs["tip"] > 0,
    }


def made_up_trips(count: int) -> list[dict[str, Any]]:
    random = np.random.default_rng(0)
    fares = random.lognormal(2.5, 0.6, count)
    companies = random.choice(["Blue", "Red", "Sun"], count)
    is_tipped = fares + 10 * (companies == "Blue") + random.normal(0, 4, count) > 17
    return [
        {"fare": fare if number % 20 else None, "company": company, "tip": 0.2 * fare * tipped}
        for number, (fare, company, tipped) in enumerate(
            zip(fares.tolist(), companies.tolist(), is_tipped.tolist(), strict=True)
        )
    ]


def joined(first: onnx.ModelProto, second: onnx.ModelProto, output: str) -> onnx.ModelProto:
    """`onnx.compose` wants both to declare the same versions, so the older is brought up."""
    newest: dict[str, int] = {}
    for opset in (*first.opset_import, *second.opset_import):
        newest[opset.domain] = max(opset.version, newest.get(opset.domain, 0))
    models = [onnx.version_converter.convert_version(m, newest[""]) for m in (first, second)]
    for model in models:
        model.ir_version = max(first.ir_version, second.ir_version)
        for opset in model.opset_import:
            opset.version = newest[opset.domain]
    return onnx.compose.merge_models(*models, io_map=[(output, second.graph.input[0].name)])


def main(output: Path) -> None:
    trips = made_up_trips(2000)
    fitted = fp.analyze(preprocessing_fn, trips)
    rows = fitted.transform(trips)
    features = np.array([row["features"] for row in rows], np.float32)
    model = LogisticRegression().fit(features, [int(row["label"]) for row in rows])

    # A request has no tip, so the served transform leaves out the label.
    served = fitted.without("tip")
    served.export(output / "graph", to="onnx")
    transform = onnx.load(output / "graph/transform_fn/model.onnx")
    classifier = skl2onnx.to_onnx(model, features[:1], options={"zipmap": False})
    onnx.save(joined(transform, classifier, "features"), output / "tips.onnx")

    # From here on, ONNX Runtime is all that is needed.
    session = onnxruntime.InferenceSession(output / "tips.onnx")
    request = {
        "fare": np.array([30.0, 6.5, np.nan]),
        "company": np.array(["Blue", "Green", ""], object),
    }
    (chances,) = session.run(["probabilities"], request)

    same = [{"fare": 30.0, "company": "Blue"}, {"fare": 6.5, "company": "Green"}, {}]
    expected = model.predict_proba([served.transform_row(row)["features"] for row in same])
    for row, found, wanted in zip(same, chances[:, 1], expected[:, 1], strict=True):
        print(f"{row}: {found:.4f} in ONNX Runtime, {wanted:.4f} in fullpass and scikit-learn")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
