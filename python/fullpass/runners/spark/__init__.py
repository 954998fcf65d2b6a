"""fullpass in Spark's ML pipelines. `fullpass.analyze` and `transform` take DataFrames as well."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from fullpass.runners.spark._estimator import Preprocessor, PreprocessorModel

__all__ = ["Preprocessor", "PreprocessorModel"]


def __getattr__(name: str) -> Any:
    # `pyspark.ml` is slow to import, and no worker needs it.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from fullpass.runners.spark import _estimator

    return getattr(_estimator, name)


def __dir__() -> list[str]:
    return __all__
