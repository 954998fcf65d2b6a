"""Analyzers that are Beam transforms of the user's own."""

from __future__ import annotations

import abc
import functools
import json
from typing import Any, NamedTuple

from fullpass._errors import TraceError
from fullpass.compat import _real
from fullpass.compat._assets import TokenFile
from fullpass.compat._registry import export
from fullpass.compat._tensors import Dense, Lead, Tensor, TensorShape, analyzed, as_dtype, convert


@export("tft.experimental.PTransformAnalyzerCacheCoder")
class PTransformAnalyzerCacheCoder(abc.ABC):
    """Turns a cacheable analyzer's accumulators into bytes, and back."""

    @abc.abstractmethod
    def encode_cache(self, cache: Any) -> bytes: ...

    @abc.abstractmethod
    def decode_cache(self, encoded_cache: bytes) -> Any: ...


@export("tft.experimental.SimpleJsonPTransformAnalyzerCacheCoder")
class SimpleJsonPTransformAnalyzerCacheCoder(PTransformAnalyzerCacheCoder):
    """Writes numbers, lists and arrays as JSON, and reads them as one array."""

    def __init__(self, np_dtype: Any = None) -> None:
        self._dtype = np_dtype

    def encode_cache(self, cache: Any) -> bytes:
        return json.dumps(cache, default=lambda array: array.tolist()).encode()

    def decode_cache(self, encoded_cache: bytes) -> Any:
        import numpy as np

        values = json.loads(encoded_cache)
        try:
            return np.array(values, self._dtype)
        except ValueError:  # lists of unequal lengths
            return np.array(values, object)


@export("tft.experimental.CacheablePTransformAnalyzer")
class CacheablePTransformAnalyzer(NamedTuple):
    """An analyzer in three stages, so that what it finds in each file can be kept."""

    make_accumulators_ptransform: Any
    merge_accumulators_ptransform: Any
    extract_output_ptransform: Any
    cache_coder: PTransformAnalyzerCacheCoder


class WithTempDir:
    """A transform that is given a folder for its files before it runs."""

    base_temp_dir: str | None = None


class _PTransformAnalyzer:
    """Becomes a subclass of `beam.PTransform` when it is inherited from, as Beam loads slowly."""

    def __mro_entries__(self, bases: object) -> tuple[type, ...]:
        if not _real.is_installed("apache_beam"):
            return (WithTempDir,)
        return (WithTempDir, _real.real("apache_beam.PTransform"))

    def __instancecheck__(self, instance: object) -> bool:
        return isinstance(instance, WithTempDir)


export("tft.beam.experimental.PTransformAnalyzer")(_PTransformAnalyzer())


@export("tft.experimental.ptransform_analyzer")
def ptransform_analyzer(
    inputs: Any,
    ptransform: Any,
    output_dtypes: Any,
    output_shapes: Any,
    output_asset_default_values: Any = None,
    name: str | None = None,
) -> tuple[Any, ...]:
    if not _real.is_installed("apache_beam"):
        raise TraceError(
            "it runs the transform on Apache Beam, which is not installed; install apache-beam, "
            "or write the analyzer with fullpass.combine"
        )
    from fullpass.compat._beam_analyzer import BeamAnalyzer

    tensors = [convert(x) for x in inputs]
    if not all(isinstance(tensor, Tensor) for tensor in tensors):
        raise TraceError("the inputs must be dense; give a sparse or ragged tensor's values")
    for tensor in tensors:
        analyzed(tensor)
    defaults = output_asset_default_values or [None] * len(output_dtypes)
    if not len(output_dtypes) == len(output_shapes) == len(defaults):
        raise TraceError("output_dtypes, output_shapes and any default values differ in length")

    is_file = [default is not None for default in defaults]
    analyzer = BeamAnalyzer(ptransform, tensors, is_file, name)
    shapes = [
        [None] if lines else TensorShape(shape).as_list()
        for shape, lines in zip(output_shapes, is_file, strict=True)
    ]
    dtypes = [as_dtype(dtype).name for dtype in output_dtypes]
    dtypes = ["bytes" if dtype == "string" else dtype for dtype in dtypes]
    results = analyzer.results(dtypes, shapes, analyzer.cache_key())
    as_file = functools.partial(TokenFile, analyzer.name, "text")
    return tuple(
        as_file(result) if lines else Dense(result, Lead.NONE)
        for result, lines in zip(results, is_file, strict=True)
    )
