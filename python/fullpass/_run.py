"""The `run` command as a function."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any

from fullpass import _native, _sources
from fullpass._dataset import open_source
from fullpass._errors import UsageError
from fullpass._fitted import FittedTransform
from fullpass._loading import tracer_for
from fullpass._sources import PathLike, SchemaLike, Source
from fullpass._tracer import PreprocessingFn


class Report:
    """What a job did. It prints as the command's closing summary.

    Attributes:
        transform: The fitted transform.
        output: The output folder.
        rows: The number of rows written for each split.
        passes: How many passes the fit took.
        cache: With a cache, the counts `files`, `files_read`, `states_reused` and
            `states_computed`. There is one state for each file and analyzer.
        warnings: The message of each `DataWarning` that the job issued.
    """

    def __init__(self, fitted: _native.Fitted, summary: str, as_json: str) -> None:
        import json

        facts = json.loads(as_json)
        self.transform = FittedTransform(fitted)
        self.output: str = facts["output"]
        self.rows: dict[str, int] = dict(facts["rows"])
        self.passes: int = facts["passes"]
        self.cache: dict[str, int] | None = facts["cache"]
        self.warnings: list[str] = facts["warnings"]
        self._summary = summary

    def __repr__(self) -> str:
        return self._summary


def run(
    preprocessing_fn: PreprocessingFn | PathLike | None = None,
    *,
    module_file: PreprocessingFn | PathLike | None = None,
    analyze: Source,
    transform: Source = None,
    output: PathLike,
    schema: SchemaLike = None,
    custom_config: object = None,
    **flags: Any,
) -> Report:
    """Fits a function, and writes the transform and the transformed rows, as `fullpass run` does.

    Args:
        preprocessing_fn: The function to fit.
        module_file: In its place, a file that defines it.
        analyze: The splits to fit on and transform: a dict from each name to its data, or data
            alone, which is called `train`. A string may be `NAME=GLOB`.
        transform: The splits that are only transformed, in the same way.
        output: The folder or URL to write.
        schema: As for `analyze`. By default the types are inferred.
        custom_config: Passed to a function that has a parameter of this name.
        **flags: Any other flag of the command, with `_` for `-`, such as `format="tfrecord"`,
            `overwrite=True`, `materialize=False` or `memory_limit="512MB"`. A list repeats a flag.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"fare": fp.scale_to_0_1(inputs["fare"])}
        >>> fp.run(preprocessing_fn, analyze=[{"fare": 4}, {"fare": 12}], output="fares")
        wrote fares (train: 2 rows)
          fitted in 1 pass
    """
    function = module_file if preprocessing_fn is None else preprocessing_fn
    if function is None or (preprocessing_fn is not None and module_file is not None):
        raise UsageError("give either a preprocessing function or module_file")
    tracer = tracer_for(function, custom_config)
    analyzed, only_transformed = _Splits(analyze), _Splits(transform)
    if isinstance(schema, str | os.PathLike):
        given, flags["schema"] = None, schema
    else:
        given = analyzed.schema if schema is None else _sources.to_schema(schema)
    flags.update(analyze=analyzed.globs, transform=only_transformed.globs, output=output)
    keywords = [(name, _spell(value)) for name, value in flags.items() if value is not None]
    return Report(*_native.run(tracer, keywords, analyzed.opened, only_transformed.opened, given))


class _Splits:
    """Splits, sorted into those that a flag can name and those that Python must open."""

    def __init__(self, splits: Source) -> None:
        self.globs: list[str] = []
        self.opened: list[tuple[str, _native.Data]] = []
        self.schema: _native.Schema | None = None
        if splits is None or (isinstance(splits, Mapping | list | tuple) and not splits):
            return
        if _sources.patterns(splits):
            for glob in splits if isinstance(splits, list | tuple) else [splits]:
                self.globs.append(_text(glob) if isinstance(glob, str) else f"train={_text(glob)}")
            return
        for name, source in (splits if _is_by_name(splits) else {"train": splits}).items():
            self._add(name, source)

    def _add(self, name: str, source: Source) -> None:
        # Opened, a split with an odd name is refused for it; in a flag, it would pass for a path.
        is_plain = name.replace("_", "").replace("-", "").isalnum()
        if is_plain and (globs := _sources.patterns(source)):
            self.globs += [f"{name}={glob}" for glob in globs]
        else:
            data, schema = open_source(source, None)
            self.opened.append((name, data))
            self.schema = self.schema or schema


def _is_by_name(splits: Source) -> bool:
    """Whether this is a dict of splits, and not a table that is a dict of columns."""
    return isinstance(splits, Mapping) and not any(map(_is_column, splits.values()))


def _is_column(value: object) -> bool:
    """A list of dicts or of paths is a split; a list of anything else is a column."""
    if isinstance(value, list | tuple) and value:
        return not isinstance(value[0], Mapping | str | os.PathLike)
    return _sources.is_instance(value, "numpy", "ndarray")


def _spell(value: object) -> bool | list[str]:
    """A keyword's value, as what would follow the flag each time that it is written."""
    if isinstance(value, bool):
        return value
    if isinstance(value, Mapping):
        return [f"{key}={item}" for key, item in value.items()]
    return [_text(item) for item in (value if isinstance(value, list | tuple) else [value])]


def _text(value: object) -> str:
    return os.path.expanduser(str(os.fspath(value) if isinstance(value, os.PathLike) else value))
