"""A preprocessing function with its analyzers' results in place."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from fullpass import _inverse, _native, _pyarrow, _sources, _whole
from fullpass._dataset import Dataset, open_source
from fullpass._errors import UsageError, warn
from fullpass._explanation import Explanation
from fullpass._loading import tracer_for
from fullpass._sources import PathLike, Source
from fullpass._tracer import PreprocessingFn


class FittedTransform:
    """A pure function of one row, which gives the same bits alone and in any batch.

    `analyze` and `load` make one. It is immutable and pickles, and threads may share it. A notebook
    displays it as a table of its outputs, and one of what each analyzer found.
    """

    def __init__(self, native: _native.Fitted) -> None:
        self._native = native
        self._whole = _native.Whole.of(native)
        self._last_inverse: tuple[object, FittedTransform] | None = None

    def transform(
        self, data: Source, *, threads: int | None = None, memory_limit: int | str | None = None
    ) -> Any:
        """Transforms any data that `analyze` takes, and returns the same kind.

        Files give a `Dataset`, which does the work when it is read or written. Filters, groups and
        per-dataset values apply to all of `data` together.

        Example:
            >>> import fullpass as fp
            >>> def preprocessing_fn(inputs):
            ...     return {"fare": fp.scale_to_0_1(inputs["fare"])}
            >>> fitted = fp.analyze(preprocessing_fn, [{"fare": 4}, {"fare": 12}])
            >>> fitted.transform([{"fare": 6}, {"fare": None}])
            [{'fare': 0.25}, {'fare': None}]
        """
        if self._whole is None and _sources.is_instance(data, "pyarrow", "RecordBatch"):
            return _pyarrow.record_batch(self._native.transform_batch(_pyarrow.exportable(data)))
        allowed = _sources.resources(threads, memory_limit)
        if _sources.is_spark_frame(data):
            from fullpass.runners.spark._frames import transform_frame

            return transform_frame(self, data, allowed)
        if isinstance(data, Dataset) or _sources.patterns(data):
            opened = open_source(data, None, later=True)[0]
            return Dataset(opened, transform=self._native, resources=allowed)
        if self._whole is not None:
            return _whole.transform(self._native, self._whole, data, allowed)
        if isinstance(data, list | tuple):
            return self._native.transform_rows(data)
        table = _sources.to_arrow(data, self.inputs)
        return _sources.like(self._native.transform_table(table, allowed), data)

    def transform_row(self, row: Mapping[str, Any] | bytes) -> dict[str, Any]:
        """Transforms one dict of plain values, or one serialized tf.Example, into a dict.

        `None` and an absent key both mean missing. Keys that the transform does not read are
        ignored, unless one looks like a misspelling of an input that is absent.

        Example:
            >>> import fullpass as fp
            >>> def preprocessing_fn(inputs):
            ...     return {"fare": fp.scale_to_0_1(inputs["fare"])}
            >>> fitted = fp.analyze(preprocessing_fn, [{"fare": 4}, {"fare": 12}])
            >>> fitted.transform_row({"fare": 6, "note": "ignored"})
            {'fare': 0.25}
            >>> fitted.transform_row({})
            {'fare': None}
        """
        return self._native.transform_row(row)

    def inverse(self, outputs: Any, values: Any = None, given: Any = None) -> Any:
        """Takes outputs, or predictions of them, back to raw values, in the form that they came.

        An output that cannot be undone is an error that names the step in the way.

        Values may be one row's, or a list, array or series of rows. These steps are undone:

        - z-score, min-max, robust and power scaling, also by key or position. A prediction for an
          integer column is a float, and is not rounded;
        - `+`, `-`, `*`, `/` and powers other than even ones, if the other operand is constant or
          given;
        - `log`, `exp`, `sqrt`, `sigmoid` and other monotone functions, with NaN where no value
          gives the prediction;
        - two pieces, as with `where` or `sign(x) * log1p(abs(x))`, unless both lead back;
        - vocabulary ids, and tables with distinct values, with null if out of vocabulary;
        - `one_hot`, as the position with the highest score, or null if none is marked;
        - casts that lose nothing, and changes of shape. A bool that was cast is true above 0.5;
        - `impute` and `fill_missing`, whose gaps stay filled.

        Buckets, hashes, clipping, rounding, `pad_or_truncate`, text operations, quantile and
        Gaussian scaling, Python functions and values that need a whole dataset are not.

        Args:
            outputs: One output's name; or a dict, a list of dicts or a table of several, which may
                also hold any raw column that a step needs, such as the key of a per-key scaler.
            values: For a name, one row's value, or a list, array or series of them.
            given: For a name, a dict or table with any raw column that a step needs.

        Example:
            >>> import fullpass as fp
            >>> def preprocessing_fn(inputs):
            ...     return {"label": fp.scale_to_0_1(inputs["fare"])}
            >>> fitted = fp.analyze(preprocessing_fn, [{"fare": 4}, {"fare": 12}])
            >>> fitted.inverse("label", [0.25, 0.5])
            [6.0, 8.0]
            >>> fitted.inverse({"label": 0.25})
            {'label': 6.0}
        """
        if isinstance(outputs, str):
            names = () if given is None else _inverse.column_names(given)
            inverse = self._inverse_of((outputs,), names)
            raw = {name: given[name] for name in inverse.inputs if name != outputs}
            return _inverse.undo(inverse, {outputs: values, **raw})[outputs]
        if values is not None or given is not None:
            raise UsageError("values and given go with one output's name; put them in the table")
        names, known = _inverse.column_names(outputs), self.outputs
        inverse = self._inverse_of(tuple(n for n in names if n in known) or names, names)
        is_dict = isinstance(outputs, Mapping)
        return _inverse.undo(inverse, outputs) if is_dict else inverse.transform(outputs)

    def _inverse_of(self, outputs: tuple[str, ...], given: tuple[str, ...]) -> FittedTransform:
        """The last one is kept, since a server asks for the same with every request."""
        last = self._last_inverse
        if last is None or last[0] != (outputs, given):
            inverse = FittedTransform(self._native.inverse(outputs, given))
            last = self._last_inverse = (outputs, given), inverse
        return last[1]

    def without(self, *inputs: str) -> FittedTransform:
        """The same transform, less the outputs that need any of these inputs, such as a label.

        It takes the names of raw columns, and not of outputs.

        Example:
            >>> import fullpass as fp
            >>> def preprocessing_fn(inputs):
            ...     return {"fare": fp.scale_to_0_1(inputs["fare"]), "tipped": inputs["tip"] > 0}
            >>> rows = [{"fare": 4, "tip": 0}, {"fare": 12, "tip": 2}]
            >>> fitted = fp.analyze(preprocessing_fn, rows)
            >>> fitted.without("tip").transform_row({"fare": 6})
            {'fare': 0.25}
        """
        return FittedTransform(self._native.without(inputs))

    def save(self, folder: PathLike) -> None:
        """Saves the transform as a folder that can be moved, replacing an earlier one there.

        Example:
            >>> import fullpass as fp
            >>> def preprocessing_fn(inputs):
            ...     return {"fare": fp.scale_to_0_1(inputs["fare"])}
            >>> fitted = fp.analyze(preprocessing_fn, [{"fare": 4}, {"fare": 12}])
            >>> fitted.save("graph")
            >>> fp.load("graph").outputs
            {'fare': 'float32?'}
        """
        self._native.save(folder)

    def export(self, folder: PathLike, to: str | Sequence[str]) -> None:
        """Saves the transform as `save` does, with a `"saved-model"`, an `"onnx"` model, or both.

        Each is checked against this transform before it is written. What a format cannot express
        exactly is an `ExportError`.

        Like `save`, it replaces a transform that is there, with its statistics and its other
        exports. To keep those, use `run(..., export=)` or `fullpass export`.

        Example:
            >>> import os
            >>> import fullpass as fp
            >>> def preprocessing_fn(inputs):
            ...     return {"fare": fp.scale_to_0_1(inputs["fare"])}
            >>> fp.analyze(preprocessing_fn, [{"fare": 4}, {"fare": 12}]).export("graph", "onnx")
            >>> os.path.exists("graph/transform_fn/model.onnx")
            True
        """
        _native.export(self._native, folder, [to] if isinstance(to, str) else to)

    @property
    def inputs(self) -> dict[str, str]:
        """The type of each raw column that the transform reads.

        Example:
            >>> import fullpass as fp
            >>> def preprocessing_fn(inputs):
            ...     return {"fare": fp.scale_to_0_1(inputs["fare"])}
            >>> fitted = fp.analyze(preprocessing_fn, [{"fare": 4}, {"fare": 12}])
            >>> fitted.inputs
            {'fare': 'int64?'}
        """
        return dict(self._native.inputs())

    @property
    def outputs(self) -> dict[str, str]:
        """The type of each transformed column.

        Example:
            >>> import fullpass as fp
            >>> def preprocessing_fn(inputs):
            ...     return {"fare": fp.scale_to_0_1(inputs["fare"])}
            >>> fitted = fp.analyze(preprocessing_fn, [{"fare": 4}, {"fare": 12}])
            >>> fitted.outputs
            {'fare': 'float32?'}
        """
        return dict(self._native.outputs())

    @property
    def values(self) -> dict[str, Any]:
        """The result of each analyzer that was given a `name`.

        Example:
            >>> import fullpass as fp
            >>> def preprocessing_fn(inputs):
            ...     return {"fare": inputs["fare"] - fp.mean(inputs["fare"], name="usual")}
            >>> fitted = fp.analyze(preprocessing_fn, [{"fare": 4}, {"fare": 12}])
            >>> fitted.values
            {'usual': 8.0}
        """
        return dict(self._native.values())

    @property
    def vocabulary_names(self) -> list[str]:
        """The names that `vocabulary` knows.

        Example:
            >>> import fullpass as fp
            >>> def preprocessing_fn(inputs):
            ...     car = inputs["car"]
            ...     return {"id": fp.compute_and_apply_vocabulary(car, vocab_filename="cars")}
            >>> fitted = fp.analyze(preprocessing_fn, [{"car": "van"}])
            >>> fitted.vocabulary_names
            ['cars']
        """
        return self._native.vocabulary_names()

    def vocabulary(self, name: str) -> list[Any]:
        """The tokens of the vocabulary whose `vocab_filename` is `name`, in order of id.

        Example:
            >>> import fullpass as fp
            >>> def preprocessing_fn(inputs):
            ...     car = inputs["car"]
            ...     return {"id": fp.compute_and_apply_vocabulary(car, vocab_filename="cars")}
            >>> rows = [{"car": "van"}, {"car": "cab"}, {"car": "van"}]
            >>> fitted = fp.analyze(preprocessing_fn, rows)
            >>> fitted.vocabulary("cars")
            ['van', 'cab']
        """
        return self._native.vocabulary(name)

    def cardinality(self, output: str) -> int:
        """How many rows an embedding of the ids in `output` needs: one more than the largest.

        It warns if an id can be negative, as that of an unseen token is without OOV buckets.

        Example:
            >>> import fullpass as fp
            >>> def preprocessing_fn(inputs):
            ...     return {"id": fp.compute_and_apply_vocabulary(inputs["x"], num_oov_buckets=2)}
            >>> fp.analyze(preprocessing_fn, [{"x": "a"}, {"x": "b"}]).cardinality("id")
            4
        """
        smallest, largest = self._native.ids(output)
        if smallest < 0:
            warn(
                f"output '{output}' can be {smallest}, which no embedding has a row for; give its "
                "vocabulary num_oov_buckets, or mask those ids"
            )
        return max(largest + 1, 0)

    def explain(self) -> Explanation:
        """The passes that fitting took, what each analyzer found, and the outputs' types.

        Example:
            >>> import fullpass as fp
            >>> def preprocessing_fn(inputs):
            ...     return {"fare": fp.scale_to_0_1(inputs["fare"])}
            >>> fitted = fp.analyze(preprocessing_fn, [{"fare": 4}, {"fare": 12}])
            >>> fitted.explain().analyze_columns
            ['fare']
        """
        return Explanation(*self._native.explain())

    def _repr_html_(self) -> str:
        return self._native.summary_html()

    def __getstate__(self) -> dict[str, Any]:
        # A saved format: these keys stay, and the manifest holds the version.
        manifest, constants, tracer = self._native.pack()
        return {"manifest": manifest, "constants": constants, "tracer": tracer}

    def __setstate__(self, state: dict[str, Any]) -> None:
        native = _native.Fitted.unpack(state["manifest"], state["constants"], state["tracer"])
        FittedTransform.__init__(self, native)

    def __repr__(self) -> str:
        return f"<FittedTransform of {len(self.inputs)} inputs and {len(self.outputs)} outputs>"


def load(
    folder: PathLike,
    *,
    module_file: PathLike | PreprocessingFn | None = None,
    custom_config: object = None,
) -> FittedTransform:
    """Loads a saved transform, from its own folder or from a job's output folder.

    Args:
        folder: Where it was saved.
        module_file: For a transform that calls Python functions, which are never saved: the
            module file, or the preprocessing function itself, that it was fitted from.
        custom_config: What that function was given when it was fitted.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"fare": fp.scale_to_0_1(inputs["fare"])}
        >>> fitted = fp.analyze(preprocessing_fn, [{"fare": 4}, {"fare": 12}])
        >>> fitted.save("graph")
        >>> fp.load("graph").transform_row({"fare": 6})
        {'fare': 0.25}
    """
    tracer = None if module_file is None else tracer_for(module_file, custom_config)
    return FittedTransform(_native.Fitted.load(folder, tracer))
