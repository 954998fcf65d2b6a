"""A preprocessing function as a step of a scikit-learn `Pipeline`."""

from __future__ import annotations

import itertools
import math
import sys
from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from fullpass import _native, _pyarrow, _sources
from fullpass._arrays import Feature
from fullpass._dataset import Dataset
from fullpass._errors import UsageError
from fullpass._fit_transform import fit_both_forms
from fullpass._fitted import FittedTransform
from fullpass._sources import PathLike, SchemaLike, Source
from fullpass._tracer import PreprocessingFn

__all__ = ["Transformer"]


class Transformer(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Fits a preprocessing function, and gives its outputs side by side as one matrix of floats.

    `X` is a table in memory, or a matrix whose columns are then called `x0`, `x1` and so on. A null
    becomes NaN. The matrix is a SciPy sparse one if any output is sparse. A `filter` keeps rows out
    of the fit, and never out of the matrix, whose rows must match those of `y`.

    Args:
        preprocessing_fn: The function, or the path of a module file that defines it.
        label_key: The name under which the function sees `y`, as a target encoding needs to.
            Outputs that cannot be computed without it are left out of the matrix.
        schema: As for `fullpass.analyze`, as are `custom_config`, `threads` and `memory_limit`.

    Attributes:
        fitted_: The `FittedTransform`, to save or to serve.

    Example:
        >>> import fullpass as fp
        >>> from fullpass.sklearn import Transformer
        >>> def preprocessing_fn(inputs):
        ...     return {"fare": fp.scale_to_0_1(inputs["fare"])}
        >>> Transformer(preprocessing_fn).fit_transform([{"fare": 4}, {"fare": 12}]).tolist()
        [[0.0], [1.0]]
    """

    def __init__(
        self,
        preprocessing_fn: PreprocessingFn | PathLike,
        *,
        label_key: str | None = None,
        schema: SchemaLike = None,
        custom_config: object = None,
        threads: int | None = None,
        memory_limit: int | str | None = None,
    ) -> None:
        self.preprocessing_fn = preprocessing_fn
        self.label_key = label_key
        self.schema = schema
        self.custom_config = custom_config
        self.threads = threads
        self.memory_limit = memory_limit

    def fit(self, X: Source, y: Any = None) -> Transformer:
        """Fits the function on `X`, and on `y` if there is a `label_key`."""
        self._fit(X, y)
        return self

    def fit_transform(self, X: Source, y: Any = None) -> Any:
        """Fits, and gives the rows to train on, in which a target encoding is out of fold."""
        return self._matrix(*self._fit(X, y))

    def transform(self, X: Source) -> Any:
        """The matrix of outputs, with a row for each row of `X`."""
        check_is_fitted(self)
        table = _as_table(X)
        if table is not X and len(table) != getattr(self, "n_features_in_", len(table)):
            raise UsageError(f"X has {len(table)} columns, but the fit had {self.n_features_in_}")
        return self._matrix(self.fitted_, table)

    def get_feature_names_out(self, input_features: object = None) -> Any:
        """The name of each column of the matrix: `name`, or `name_0`, `name_1`... for a vector."""
        check_is_fitted(self)
        names = [
            "_".join([name, *map(str, position)])
            for name, _, _, sizes in self.fitted_._native.features()
            for position in itertools.product(*(range(size or 0) for size in sizes))
        ]
        return np.array(names, object)

    def _fit(self, X: Source, y: Any) -> tuple[FittedTransform, Source]:
        """Gives the transform for the rows that were fitted on, and those rows."""
        table = _as_table(X)
        self._note_columns(X, table)
        if self.label_key is not None:
            table = _with_column(table, self.label_key, y)
        options = self.get_params(deep=False)
        del options["preprocessing_fn"], options["label_key"]
        fitted, training = fit_both_forms(self.preprocessing_fn, table, **options)
        if self.label_key in fitted.inputs:
            fitted = fitted.without(self.label_key)
        fitted._native.require_row_wise("a scikit-learn transformer")
        features = fitted._native.features()
        for feature in features:
            _require_numbers(feature)
        self.fitted_ = fitted
        return FittedTransform(training._native.select([name for name, *_ in features])), table

    def _note_columns(self, X: Source, table: Source) -> None:
        """Sets the attributes by which scikit-learn knows the columns of `X`, if it has any."""
        for name in ("n_features_in_", "feature_names_in_"):
            if hasattr(self, name):
                delattr(self, name)
        if table is not X:
            self.n_features_in_ = len(table)
        elif (names := getattr(X, "column_names", getattr(X, "columns", None))) is not None:
            self.n_features_in_ = len(names)
            self.feature_names_in_ = np.array([str(name) for name in names], object)

    def _matrix(self, fitted: FittedTransform, table: Source) -> Any:
        program = fitted._native.unfiltered()
        allowed = _sources.resources(self.threads, self.memory_limit)
        if isinstance(table, list | tuple):
            rows = program.transform_data(_native.Data.rows(table), allowed)
        else:
            rows = program.transform_table(_sources.to_arrow(table, fitted.inputs), allowed)
        arrays = _native.arrays_of_table(rows, True)
        blocks = [_block(feature, arrays) for feature in program.features()]
        if any(map(sparse.issparse, blocks)):
            return sparse.hstack([sparse.csr_matrix(block) for block in blocks], format="csr")
        return np.hstack(blocks)


def _as_table(X: Source) -> Source:
    """A matrix as a dict of its columns, and a table as it is."""
    if sparse.issparse(X) or _sources.patterns(X) or isinstance(X, Dataset):
        raise UsageError(f"X must be a table or a dense matrix in memory, not {type(X).__name__}")
    is_rows = isinstance(X, list | tuple) and X and not isinstance(X[0], Mapping)
    if not (is_rows or isinstance(X, np.ndarray)):
        return X
    # A list of lists may mix numbers and text, which NumPy would make all text.
    matrix = np.asarray(X, object if is_rows else None)
    if matrix.ndim != 2:
        raise UsageError(f"X must have rows and columns, not the shape {matrix.shape}")
    return {f"x{at}": column for at, column in enumerate(matrix.T)}


def _with_column(table: Source, name: str, y: Any) -> Source:
    """`table` with the label, which takes the place of any column of its name."""
    if y is None:
        raise UsageError(f"label_key is {name!r}, so fit needs y")
    labels = np.asarray(y)
    labels = labels[:, 0] if labels.shape[1:] == (1,) else labels
    if isinstance(table, Mapping):
        return {**table, name: labels}
    if len(labels) != len(table) or labels.ndim != 1:
        raise UsageError(f"y must have one value for each of {len(table)} rows, not {labels.shape}")
    if isinstance(table, list | tuple):
        return [{**row, name: label} for row, label in zip(table, labels.tolist(), strict=True)]
    if _sources.is_instance(table, "pandas", "DataFrame"):
        return table.assign(**{name: labels})
    if _sources.is_instance(table, "polars", "DataFrame"):
        return table.with_columns(sys.modules["polars"].Series(name, labels))
    import pyarrow

    table = _pyarrow.table(table)
    others = table.select([at for at, other in enumerate(table.column_names) if other != name])
    return others.append_column(name, pyarrow.array(labels, from_pandas=True))


def _require_numbers(feature: Feature) -> None:
    name, dtype, _, sizes = feature
    if dtype in ("string", "bytes", "timestamp"):
        raise UsageError(f"output '{name}' is {dtype}, and a matrix holds only numbers; encode it")
    if None in sizes:
        raise UsageError(
            f"output '{name}' varies in length, and a matrix cannot; give it a size, as "
            "pad_or_truncate and multi_hot do"
        )


def _block(feature: Feature, arrays: dict[str, Any]) -> Any:
    """The columns of the matrix that one output makes."""
    name, _, kind, sizes = feature
    shape = [size or 0 for size in sizes]
    if kind == "dense":
        return arrays[name].reshape(len(arrays[name]), math.prod(shape))
    values, offsets = arrays[f"{name}$sparse_values"]
    axes = [
        arrays[f"{name}$sparse_indices_{at}"].values.astype("int64") for at in range(len(shape))
    ]
    parts = (values, np.ravel_multi_index(axes, shape), offsets)
    return sparse.csr_matrix(parts, shape=(len(offsets) - 1, math.prod(shape)))
