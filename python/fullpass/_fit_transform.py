"""Fitting a preprocessing function, and transforming the same rows for training."""

from __future__ import annotations

from typing import Any

from fullpass import _sources
from fullpass._analyze import analyze
from fullpass._dataset import Dataset
from fullpass._fitted import FittedTransform
from fullpass._sources import PathLike, Source
from fullpass._tracer import PreprocessingFn


def fit_transform(
    preprocessing_fn: PreprocessingFn | PathLike, data: Source, **options: Any
) -> tuple[FittedTransform, Any]:
    """Fits a preprocessing function, and gives the transform and the rows to train on.

    The rows are of the same kind as `data`. They are those of `fitted.transform(data)`, except
    that a target encoding is out of fold. The `options` are those of `analyze`.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"fare": fp.scale_to_0_1(inputs["fare"])}
        >>> fitted, rows = fp.fit_transform(preprocessing_fn, [{"fare": 4}, {"fare": 12}])
        >>> rows
        [{'fare': 0.0}, {'fare': 1.0}]
    """
    held = Dataset(_sources.to_data(data)) if _may_run_out(data) else data
    fitted, training = fit_both_forms(preprocessing_fn, held, **options)
    allowed = {name: options.get(name) for name in ("threads", "memory_limit")}
    rows = training.transform(held, **allowed)
    return fitted, rows if held is data else _sources.like(rows._collect(), data)


def fit_both_forms(
    preprocessing_fn: PreprocessingFn | PathLike, data: Source, **options: Any
) -> tuple[FittedTransform, FittedTransform]:
    """The fitted transform, and its form for the very rows that it was fitted on."""
    fitted = analyze(preprocessing_fn, data, **options)
    return fitted, FittedTransform(fitted._native.training_form())


def _may_run_out(data: Source) -> bool:
    """Whether `data` is an Arrow stream that might be read only once."""
    is_table = (
        isinstance(data, Dataset) or hasattr(data, "__len__") or _sources.is_spark_frame(data)
    )
    return hasattr(data, "__arrow_c_stream__") and not is_table
