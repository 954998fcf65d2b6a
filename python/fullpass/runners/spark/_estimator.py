"""A preprocessing function as a stage of an ML pipeline."""

from __future__ import annotations

from typing import Any

from pyspark.ml import Estimator, Model
from pyspark.ml.util import DefaultParamsWriter, MLReadable, MLReader, MLWritable, MLWriter

from fullpass._analyze import analyze
from fullpass._fitted import FittedTransform, load
from fullpass._sources import PathLike
from fullpass._tracer import PreprocessingFn
from fullpass.runners.spark._frames import with_outputs

_GRAPH = "transform_graph"


class Preprocessor(Estimator):  # type: ignore[misc]
    """Fits a function, or a module file's, with the options of `fullpass.analyze`."""

    __module__ = "fullpass.runners.spark"

    def __init__(self, preprocessing_fn: PreprocessingFn | PathLike, **options: Any) -> None:
        super().__init__()
        self._function, self._options = preprocessing_fn, options

    def _fit(self, dataset: Any) -> PreprocessorModel:
        return PreprocessorModel(analyze(self._function, dataset, **self._options))


class PreprocessorModel(Model, MLReadable, MLWritable):  # type: ignore[misc]
    """Adds each output to a DataFrame, in place of any column of its name.

    It treats every row as a server would, so a filter drops none. It saves with its pipeline.

    Attributes:
        fitted: The fitted transform.
    """

    # A saved pipeline names the class of each stage.
    __module__ = "fullpass.runners.spark"

    def __init__(self, fitted: FittedTransform) -> None:
        super().__init__()
        self.fitted = fitted

    def _transform(self, dataset: Any) -> Any:
        return with_outputs(self.fitted, dataset)

    def write(self) -> Any:
        return _Writer(self)

    @classmethod
    def read(cls) -> Any:
        return _Reader()


class _Writer(MLWriter):  # type: ignore[misc]
    def __init__(self, model: PreprocessorModel) -> None:
        super().__init__()
        self._model = model

    def saveImpl(self, path: str) -> None:
        DefaultParamsWriter.saveMetadata(self._model, path, self.sc)
        self._model.fitted.save(_graph_in(path))


class _Reader(MLReader):  # type: ignore[misc]
    def load(self, path: str) -> PreprocessorModel:
        return PreprocessorModel(load(_graph_in(path)))


def _graph_in(path: str) -> str:
    """Hadoop has a scheme of its own for S3."""
    return f"{path.replace('s3a://', 's3://', 1)}/{_GRAPH}"
