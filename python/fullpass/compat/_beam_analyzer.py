"""Running the user's `PTransform` over a pass's batches, on Beam's local runner.

The batches wait in temporary files until the pass ends. A cacheable analyzer can also reduce
those of one input file to accumulators, which is what the cache keeps.
"""

from __future__ import annotations

import importlib
import os
import pickle
import tempfile
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from fullpass._combining import Combiner
from fullpass._errors import DataError, TraceError
from fullpass._native import Expr, Scratch
from fullpass._python_call import name_of, run_on_data
from fullpass._trace import call
from fullpass.compat._fingerprint import fingerprint
from fullpass.compat._tensors import AnyTensor, Lead, blank, dtypes
from fullpass.compat._tft.ptransform import CacheablePTransformAnalyzer, WithTempDir

beam: Any = importlib.import_module("apache_beam")

#: A transform object is not made to be in two pipelines at once.
_one_pipeline = threading.Lock()


@dataclass
class _Rows:
    """Some of the rows: the files of their batches, and the accumulators of others."""

    files: list[str] = field(default_factory=list)
    accumulators: list[object] = field(default_factory=list)


class BeamAnalyzer(Combiner):
    """A `PTransform`, or the three of a cacheable analyzer, as its own combiner."""

    def __init__(
        self,
        ptransform: Any,
        tensors: Sequence[AnyTensor],
        is_file: Sequence[bool],
        name: str | None,
    ) -> None:
        self._ptransform = ptransform
        self._is_staged = isinstance(ptransform, CacheablePTransformAnalyzer)
        for stage in ptransform[:3] if self._is_staged else [ptransform]:
            if not isinstance(stage, beam.PTransform):
                raise TraceError(f"expected a beam.PTransform, not {stage!r}")
        self._is_flat = [tensor.lead is not Lead.ROWS for tensor in tensors]
        self._is_file = is_file
        super().__init__(self, list(map(_operand, tensors)), name or name_of(ptransform))

    def cache_key(self) -> str | None:
        """A digest of the stages' code and parameters, if there is one to be had."""
        return fingerprint(self._ptransform) if self._is_staged else None

    def setup(self) -> None:
        self._folder = Scratch()

    def teardown(self) -> None:
        self._folder.close()

    def create_accumulator(self) -> _Rows:
        return _Rows()

    def add_input(self, rows: _Rows, batches: Sequence[Any]) -> _Rows:
        import numpy as np

        batch = tuple(
            np.concatenate(list(array)) if is_flat else array
            for array, is_flat in zip(batches, self._is_flat, strict=True)
        )
        rows.files.append(_store(batch, self._folder.path))
        return rows

    def merge_accumulators(self, parts: Sequence[_Rows]) -> _Rows:
        first, *later = parts
        for part in later:
            first.files += part.files
            first.accumulators += part.accumulators
        return first

    def extract_output(self, rows: _Rows) -> list[object]:
        def analyze(pipeline: Any) -> Any:
            if not self._is_staged:
                return self._apply(_batches(pipeline, rows), "Analyze", self._ptransform)
            return self._apply(self._merged(pipeline, rows), "Extract", self._ptransform[2])

        outputs = self._run(analyze)
        if len(outputs) != len(self._is_file):
            raise DataError(f"{self.name} gave {len(outputs)} outputs, not {len(self._is_file)}")
        for number, elements in enumerate(outputs, 1):
            if len(elements) != 1:
                raise DataError(
                    f"output {number} of {self.name} must have one element, not {len(elements)}"
                )
        return [
            _lines(value) if is_file else value
            for [value], is_file in zip(outputs, self._is_file, strict=True)
        ]

    def encode(self, accumulator: Any) -> bytes:
        if not self._is_staged:
            return pickle.dumps([_load(file) for file in accumulator.files])
        with self.importable():
            [merged] = run_on_data(self._run, lambda root: self._merged(root, accumulator))
        coder = self._ptransform.cache_coder
        parts = [coder.encode_cache(part) for part in merged]
        # This fit goes on from what the next will read, and does not reduce the batches again.
        accumulator.files, accumulator.accumulators = [], list(map(coder.decode_cache, parts))
        return pickle.dumps(parts)

    def decode(self, encoded: bytes) -> object:
        rows, parts = self.call("create_accumulator"), pickle.loads(encoded)
        if self._is_staged:
            rows.accumulators += map(self._ptransform.cache_coder.decode_cache, parts)
        else:
            rows.files += (_store(batch, self._folder.path) for batch in parts)
        return rows

    def _merged(self, pipeline: Any, rows: _Rows) -> Any:
        make, merge = self._ptransform[:2]
        parts = []
        if rows.files or not rows.accumulators:
            made = self._apply(_batches(pipeline, rows), "Make", make)
            parts.append(self._apply(made, "MergeNew", merge))
        if rows.accumulators:
            kept = [_store(accumulator, self._folder.path) for accumulator in rows.accumulators]
            parts.append(_read(pipeline, "Kept", kept))
        return self._apply(parts | "Together" >> beam.Flatten(), "MergeAll", merge)

    def _apply(self, elements: Any, label: str, ptransform: Any) -> Any:
        if isinstance(ptransform, WithTempDir):
            ptransform.base_temp_dir = tempfile.mkdtemp(dir=self._folder.path)
        return elements | label >> ptransform

    def _run(self, build: Callable[[Any], Any]) -> list[list[Any]]:
        """The elements of each collection that `build` gives."""
        options = beam.options.pipeline_options.PipelineOptions([], runner="FnApiRunner")
        with _one_pipeline:
            pipeline = beam.Pipeline(options=options)
            built = build(pipeline)
            outputs = [built] if isinstance(built, beam.PCollection) else list(built)
            folders = [tempfile.mkdtemp(dir=self._folder.path) for _ in outputs]
            for number, (output, folder) in enumerate(zip(outputs, folders, strict=True)):
                _ = output | f"Collect{number}" >> beam.Map(_store, folder)
            pipeline.run().wait_until_finish()
        return [[_load(file) for file in Path(folder).iterdir()] for folder in folders]


def _operand(tensor: AnyTensor) -> Expr:
    """What Beam is given. Flat values lose their own nulls, and so cost no other input its row."""
    x = tensor.expr
    if tensor.lead is not Lead.ROWS and x.nullable and x.dims[-1] == "ragged":
        present = call("boolean_mask", x, call("logical_not", call("is_missing", x)), None)
        x = call("fill_missing", present, blank(tensor.dtype))
    return call("cast_with", x, "bytes", "fail") if tensor.dtype is dtypes.string else x


def _batches(pipeline: Any, rows: _Rows) -> Any:
    return _read(pipeline, "Batches", rows.files)


def _read(pipeline: Any, label: str, files: list[str]) -> Any:
    names = pipeline | f"List{label}" >> beam.Create(files, reshuffle=False)
    return names | f"Read{label}" >> beam.Map(_load)


def _store(value: Any, folder: str) -> str:
    with tempfile.NamedTemporaryFile(dir=folder, delete=False) as file:
        pickle.dump(value, file, protocol=5)
    return file.name


def _load(path: Any) -> Any:
    return pickle.loads(Path(path).read_bytes())


def _lines(path: Any) -> list[bytes]:
    """The lines of the file that an output names."""
    path = path.item() if hasattr(path, "item") else path
    content = Path(os.fsdecode(path)).read_bytes()
    return content.removesuffix(b"\n").split(b"\n") if content else []
