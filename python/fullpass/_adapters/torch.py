"""Batches as a PyTorch dataset."""

from __future__ import annotations

import copy
from collections.abc import Iterator
from typing import Any

import torch

from fullpass._arrays import RaggedArray, SparseArray
from fullpass._batches import Batches, Worker


class TorchBatches(torch.utils.data.IterableDataset):  # type: ignore[misc]
    """Tensors from `Batches`, shared out among the workers of a `DataLoader`."""

    def __init__(self, batches: Batches) -> None:
        # Or else every worker would count the rows, in every epoch.
        batches._count()
        self._batches = copy.copy(batches)

    def set_epoch(self, epoch: int) -> None:
        """As `Batches.set_epoch`. Workers that do not persist know the epoch only by this."""
        self._batches.set_epoch(epoch)

    def resume(self, batch: int, *, epoch: int = 0) -> None:
        """As `Batches.resume`, given how many batches the loader had given."""
        self._batches.resume(batch, epoch=epoch)

    def __iter__(self) -> Iterator[Any]:
        about = torch.utils.data.get_worker_info()
        # A worker's seed is its number plus one that the loader draws for each pass.
        worker = about and Worker(about.id, about.num_workers, about.seed - about.id)
        return map(self._convert, self._batches._begin("tensors", worker))

    def _convert(self, arrays: dict[str, Any]) -> Any:
        return self._batches._with_label({name: _tensor(a) for name, a in arrays.items()})


def _tensor(array: Any) -> Any:
    if isinstance(array, RaggedArray):
        return RaggedArray(*map(_tensor, array))
    if isinstance(array, SparseArray):
        values, offsets, indices = map(_tensor, array[:-1])
        return SparseArray(values, offsets, indices, array.sizes)
    if array.dtype.kind == "O":  # PyTorch has no strings
        return array
    return torch.from_numpy(array.view("int64") if array.dtype.kind == "M" else array)
