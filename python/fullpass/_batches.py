"""A dataset as the batches that a model is trained on."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple, TypeAlias

from fullpass import _native, _pyarrow
from fullpass._errors import UsageError

#: What the rows are bound for, which decides the nulls that they may hold.
Form: TypeAlias = Literal["arrow", "numpy", "tensors"]


class Worker(NamedTuple):
    """One of the processes of a data loader, and a seed that they all have."""

    number: int
    workers: int
    seed: int


class Batches:
    """Batches to train on, which `Dataset.batches` makes. It pickles.

    Each loop over it is one pass of `num_epochs` epochs, and the next loop goes on to the next
    epochs, in other orders. A batch is a dict from each feature to a NumPy array, a `RaggedArray`
    or a `SparseArray`; with a `label_key`, it is that dict and the label.
    """

    def __init__(
        self,
        data: _native.Data,
        program: _native.Fitted,
        options: dict[str, Any],
        label_key: str | None,
    ) -> None:
        _native.Batches.require_readable(program)
        names = [name for name, *_ in program.features()]
        if label_key is not None and label_key not in names:
            raise UsageError(f"label_key {label_key!r} is none of the features: {', '.join(names)}")
        self._data, self._program, self._options = data, program, options
        self._label_key = label_key
        self._epoch = 0
        #: An epoch, and the batches that a pass which begins with it has given already.
        self._resumed = (0, 0)
        self._counted: tuple[int, str] | None = None
        self._check(0, 0)
        if options["world_size"] > 1:
            self._require_seed("ranks must agree on the order")

    def __iter__(self) -> Iterator[Any]:
        return map(self._with_label, self._begin("numpy"))

    def record_batches(self) -> Iterator[Any]:
        """One pass as `pyarrow.RecordBatch`es, which keep their nulls and their label.

        Example:
            >>> import fullpass as fp
            >>> data = fp.read([{"x": 1}, {"x": None}, {"x": 3}])
            >>> batches = data.batches(2, num_epochs=1, shuffle=False)
            >>> [batch.to_pydict() for batch in batches.record_batches()]
            [{'x': [1, None]}, {'x': [3]}]
        """
        return map(_pyarrow.record_batch, self._begin("arrow"))

    def to_torch(self) -> Any:
        """A PyTorch `IterableDataset` of tensors, for a `DataLoader` with `batch_size=None`.

        The loader's workers share the rows out. The dataset has `set_epoch` and `resume` too.

        Example:
            >>> import fullpass as fp
            >>> data = fp.read([{"x": 1}, {"x": 2}, {"x": 3}])
            >>> batches = data.batches(2, num_epochs=1, shuffle=False)
            >>> [batch["x"] for batch in batches.to_torch()]
            [tensor([1, 2]), tensor([3])]
        """
        from fullpass._adapters.torch import TorchBatches

        return TorchBatches(self)

    def to_tensorflow(self) -> Any:
        """A `tf.data.Dataset` of the tensors that TFXIO gives: dense, sparse and ragged.

        Example:
            >>> import fullpass as fp
            >>> data = fp.read([{"x": 1}, {"x": 2}, {"x": 3}])
            >>> batches = data.batches(2, num_epochs=1, shuffle=False)
            >>> [batch["x"].numpy().tolist() for batch in batches.to_tensorflow()]
            [[1, 2], [3]]
        """
        from fullpass._adapters.tensorflow import to_dataset

        return to_dataset(self)

    @property
    def arrow_schema(self) -> Any:
        """The `pyarrow.Schema` of `record_batches`.

        Example:
            >>> import fullpass as fp
            >>> data = fp.read([{"x": 1}, {"x": 2}, {"x": 3}])
            >>> data.batches(2).arrow_schema
            x: int64
        """
        return _pyarrow.schema(self._program.arrow_schema())

    @property
    def num_rows(self) -> int:
        """The rows of one epoch, over all ranks. They are counted once, when first needed.

        Example:
            >>> import fullpass as fp
            >>> data = fp.read([{"x": 1}, {"x": 2}, {"x": 3}])
            >>> data.batches(2).num_rows
            3
        """
        return self._count()[0]

    def set_epoch(self, epoch: int) -> None:
        """Has the next pass begin with this epoch, counted from 0, which decides its order.

        Example:
            >>> import fullpass as fp
            >>> data = fp.read([{"x": n} for n in range(6)])
            >>> batches = data.batches(6, num_epochs=1, shuffle_seed=0)
            >>> list(batches), list(batches)
            ([{'x': array([1, 3, 0, 4, 5, 2])}], [{'x': array([0, 1, 4, 5, 3, 2])}])
            >>> batches.set_epoch(1)
            >>> list(batches)
            [{'x': array([0, 1, 4, 5, 3, 2])}]
        """
        self._check(epoch, 0)
        self._epoch = epoch

    def resume(self, batch: int, *, epoch: int = 0) -> None:
        """Has the next pass go on where an earlier one with the same options stopped.

        Args:
            batch: How many batches of that pass this rank has had. They are not read again.
            epoch: The epoch that it began with.

        Example:
            >>> import fullpass as fp
            >>> data = fp.read([{"x": 1}, {"x": 2}, {"x": 3}])
            >>> batches = data.batches(2, num_epochs=1, shuffle=False)
            >>> batches.resume(1)
            >>> list(batches)
            [{'x': array([3])}]
        """
        self._require_seed("to resume, the order must be the same again")
        self._check(epoch, batch)
        self._epoch, self._resumed = epoch, (epoch, batch)

    def _begin(self, form: Form, worker: Worker | None = None) -> _native.Batches:
        batch = self._resumed[1] if self._resumed[0] == self._epoch else 0
        options = self._spelled(self._epoch, batch, form, worker)
        counts = self._count()[1] if _native.Batches.needs_counts(options) else None
        begun = _native.Batches(self._data, self._program, options, counts)
        self._epoch += self._options["num_epochs"] or 1
        self._resumed = (0, 0)
        return begun

    def _spelled(
        self, epoch: int, batch: int, form: Form = "numpy", worker: Worker | None = None
    ) -> dict[str, object]:
        """The options of one pass, as the extension takes them."""
        number, workers, seed = worker or (0, 1, int.from_bytes(os.urandom(8), "little"))
        place = {"epoch": epoch, "batch": batch, "worker": number, "workers": workers}
        unseeded = {"shuffle_seed": seed} if self._options["shuffle_seed"] is None else {}
        return self._options | place | unseeded | {"form": form}

    def _check(self, epoch: int, batch: int) -> None:
        _native.Batches.needs_counts(self._spelled(epoch, batch))

    def _count(self) -> tuple[int, str]:
        if self._counted is None:
            self._counted = _native.Batches.count(self._data, self._program, (None, None))
        return self._counted

    def _with_label(self, features: dict[str, Any]) -> Any:
        if self._label_key is None:
            return features
        return features, features.pop(self._label_key)

    def _require_seed(self, reason: str) -> None:
        if self._options["shuffle"] and self._options["shuffle_seed"] is None:
            raise UsageError(f"{reason}, so give a shuffle_seed")

    def __repr__(self) -> str:
        features = len(self._program.features())
        return f"<Batches of {self._options['batch_size']} rows and {features} features>"
