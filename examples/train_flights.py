"""Trains a small PyTorch model to tell which flights arrive late, from the reader's batches.

Usage: train_flights.py FLIGHTS_CSV_ZIP OUTPUT_FOLDER. The flights are those of `flights.py`.
"""

import sys
import zipfile
from pathlib import Path

import torch

import fullpass as fp

IDS = ["carrier", "origin", "destination", "hour", "departure_delay"]
NUMBERS = ["distance", "delay"]
EMBEDDING_SIZE = 4


def preprocessing_fn(inputs: dict[str, fp.Column]) -> dict[str, fp.Column]:
    def ids(name: str) -> fp.Column:
        return fp.compute_and_apply_vocabulary(inputs[name], num_oov_buckets=1)

    delay = fp.impute(inputs["dep_delay"], "median")
    return {
        "carrier": ids("carrier"),
        "origin": ids("origin"),
        "destination": ids("dest"),
        "hour": ids("hour"),
        "departure_delay": fp.bucketize(delay, 20),
        "delay": fp.scale_to_z_score(delay),
        "distance": fp.scale_to_z_score(fp.log(inputs["distance"])),
        # A flight that never arrived counts as late.
        "late": fp.fill_missing(inputs["arr_delay"] > 15, True),
    }


class Model(torch.nn.Module):
    def __init__(self, fitted: fp.FittedTransform) -> None:
        super().__init__()
        self.embeddings = torch.nn.ModuleDict(
            {name: torch.nn.Embedding(fitted.cardinality(name), EMBEDDING_SIZE) for name in IDS}
        )
        self.layers = torch.nn.Sequential(
            torch.nn.Linear(len(IDS) * EMBEDDING_SIZE + len(NUMBERS), 32),
            torch.nn.ReLU(),
            torch.nn.Linear(32, 1),
        )

    def forward(self, features: dict[str, torch.Tensor]) -> torch.Tensor:
        embedded = [embedding(features[name]) for name, embedding in self.embeddings.items()]
        numbers = [features[name][:, None] for name in NUMBERS]
        return self.layers(torch.cat(embedded + numbers, dim=1))[:, 0]


def split(archive: Path, folder: Path) -> dict[str, Path]:
    """Writes every tenth flight to one file, and the rest to another."""
    with zipfile.ZipFile(archive) as zipped:
        header, *flights = zipped.read("flights.csv").splitlines(keepends=True)
    held_out = flights[::10]
    del flights[::10]
    folder.mkdir(parents=True, exist_ok=True)
    paths = {"train": folder / "train.csv", "eval": folder / "eval.csv"}
    paths["train"].write_bytes(b"".join([header, *flights]))
    paths["eval"].write_bytes(b"".join([header, *held_out]))
    return paths


def main(archive: Path, output: Path) -> None:
    raw = split(archive, output)
    report = fp.run(
        preprocessing_fn, analyze=raw["train"], output=output / "features", overwrite=True
    )
    torch.manual_seed(0)
    model = Model(report.transform)
    optimizer = torch.optim.Adam(model.parameters(), lr=0.01)

    # The flights are in order of date, so the buffer is large enough to mix the seasons.
    train = fp.read(output / "features/transformed_examples/Split-train").batches(
        1024, num_epochs=1, shuffle_buffer_size=500_000, shuffle_seed=0, label_key="late"
    )
    loader = torch.utils.data.DataLoader(train.to_torch(), batch_size=None)
    for epoch in range(2):
        loader.dataset.set_epoch(epoch)
        for features, late in loader:
            loss = torch.nn.functional.binary_cross_entropy_with_logits(
                model(features), late.float()
            )
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()

    # The flights that were held out are transformed as they are read.
    held_out = fp.read(raw["eval"]).batches(
        4096, num_epochs=1, shuffle=False, label_key="late", transform=report.transform
    )
    right = on_time = 0
    with torch.no_grad():
        for features, late in held_out.to_torch():
            right += int(((model(features) > 0) == late).sum())
            on_time += int((~late).sum())
    print(f"Right about {right / held_out.num_rows:.1%} of {held_out.num_rows:,} unseen flights.")
    print(f"Always saying 'on time' is right about {on_time / held_out.num_rows:.1%}.")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), Path(sys.argv[2]))
