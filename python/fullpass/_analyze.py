"""Fitting a preprocessing function."""

from __future__ import annotations

from fullpass import _native, _sources
from fullpass._dataset import open_source
from fullpass._errors import DataError, Error
from fullpass._explanation import Explanation
from fullpass._fitted import FittedTransform
from fullpass._loading import tracer_for
from fullpass._refit import refit
from fullpass._sources import PathLike, SchemaLike, Source, resources, to_schema, without_column
from fullpass._tracer import PreprocessingFn


def analyze(
    preprocessing_fn: PreprocessingFn | PathLike,
    data: Source,
    *,
    schema: SchemaLike = None,
    cache: PathLike | None = None,
    cache_from: PathLike | None = None,
    previous: FittedTransform | PathLike | None = None,
    threads: int | None = None,
    memory_limit: int | str | None = None,
    custom_config: object = None,
) -> FittedTransform:
    """Fits a preprocessing function on a whole dataset.

    Args:
        preprocessing_fn: A function from a dict of columns to a dict of columns, or the path of
            a module file that defines one as `preprocessing_fn`.
        data: A path, folder or glob, or a list of them; a `Dataset`; a pyarrow, Polars or pandas
            table, or any Arrow stream; a dict of NumPy arrays; a list of dicts; or a Spark
            DataFrame, which is fitted on its cluster.
        schema: The path of a `schema.pbtxt`, or a dict such as `{"fare": "float32?"}`. By
            default the types are inferred, and every column is optional.
        cache: A folder or URL in which to keep what each file gave, so that a refit reads only
            the files that are new. It changes no result.
        cache_from: An earlier cache, which is only read. What is still in use goes into `cache`.
        previous: An earlier fit, or the folder of one by fullpass or tf.Transform. Its tokens and
            OOV buckets keep their ids, and new tokens come after them.
        threads: How many threads to use. It changes no result. By default, one for each core.
        memory_limit: The memory that data may take, in bytes or as in `"512MB"`. It changes no
            result. By default, half of what the machine or its container allows.
        custom_config: Passed to a function that has a parameter of this name.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"fare": fp.scale_to_0_1(inputs["fare"])}
        >>> fitted = fp.analyze(preprocessing_fn, [{"fare": 4}, {"fare": 12}])
        >>> fitted.transform_row({"fare": 6})
        {'fare': 0.25}
    """
    tracer = tracer_for(preprocessing_fn, custom_config)
    allowed = resources(threads, memory_limit)
    earlier = refit(cache, cache_from, previous)
    if _sources.is_spark_frame(data):
        from fullpass.runners.spark._frames import analyze_frame

        return analyze_frame(tracer, data, schema, allowed, earlier)
    opened, given, unreadable = _open_readable(data, schema)
    tracer.set_aside(unreadable, add=given is None)
    fitted = FittedTransform(_native.analyze(tracer, opened, given, allowed, earlier))
    # A schema may build an input from raw columns of other names.
    for name in unreadable.keys() & fitted.inputs.keys():
        raise unreadable[name]
    return fitted


def _open_readable(
    data: Source, schema: SchemaLike
) -> tuple[_native.Data, _native.Schema | None, dict[str, Error]]:
    """Opens `data` without the columns that cannot be converted, and gives the reason for each."""
    unreadable: dict[str, Error] = {}
    while True:
        try:
            return *open_source(data, schema), unreadable
        except DataError as error:
            name = error.column
            if name is None or name in unreadable or (data := without_column(data, name)) is None:
                raise
            unreadable[name] = error


def explain(
    preprocessing_fn: PreprocessingFn | PathLike,
    schema: SchemaLike,
    *,
    custom_config: object = None,
) -> Explanation:
    """Describes the passes, analyzers and outputs of a function, without reading any data.

    For the `schema` of data that has none, give `read(data).types`.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"fare": fp.scale_to_0_1(inputs["fare"]), "tipped": inputs["tip"] > 0}
        >>> plan = fp.explain(preprocessing_fn, {"fare": "float32", "tip": "float32?"})
        >>> len(plan.passes), plan.analyze_columns, plan.transform_columns
        (1, ['fare'], ['fare', 'tip'])
    """
    tracer = tracer_for(preprocessing_fn, custom_config)
    return Explanation(*_native.explain(tracer, to_schema(schema)))
