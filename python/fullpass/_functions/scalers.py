"""Functions that bring a column's numbers to a common scale.

A scaler gives `float32`. It leaves NaN and the infinities out of its fit with a warning, passes
them through, and never clips. With `elementwise=True` each position within the row is fitted on its
own, and one past the longest fitted list gets the statistics of the whole column.

A per-key form fits each key on its own. The key is a string or an integer for each row or for each
value. A null key gives null. `unseen` says what a key that was not fitted gives: by default it gets
the statistics of the whole column; otherwise `"null"`, `"error"` or a value.
`key_vocabulary_filename` changes no result: it also writes the statistics, as tf.Transform does, to
a file of that name beside the saved transform.
"""

from __future__ import annotations

from fullpass._column import Column, Operand, column
from fullpass._functions.math import DTypeLike, dtype_name
from fullpass._strata import Unseen, policy, required_key, strata, write_bounds, write_moments


def scale_to_z_score(
    x: Operand, *, elementwise: bool = False, output_dtype: DTypeLike = "float32"
) -> Column:
    """`x` less its mean, over its standard deviation. With no variance it is only centred.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.scale_to_z_score(inputs["x"])}
        >>> fp.fit_transform(preprocessing_fn, [{"x": 10}, {"x": 20}, {"x": None}])[1]
        [{'y': -1.0}, {'y': 1.0}, {'y': None}]
    """
    parts = strata(x, elementwise=elementwise)
    return column("scale_to_z_score_by", *parts, dtype_name(output_dtype))


def scale_to_z_score_per_key(
    x: Operand,
    key: Operand,
    *,
    elementwise: bool = False,
    key_vocabulary_filename: str | None = None,
    output_dtype: DTypeLike = "float32",
    unseen: Unseen = "global",
) -> Column:
    """`scale_to_z_score` among the values of each key.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.scale_to_z_score_per_key(inputs["x"], inputs["shop"])}
        >>> rows = [{"shop": "a", "x": 0}, {"shop": "a", "x": 10}, {"shop": "b", "x": 40}]
        >>> fitted = fp.analyze(preprocessing_fn, rows)
        >>> fitted.transform([{"shop": "a", "x": 10}, {"shop": "b", "x": 40}])
        [{'y': 1.0}, {'y': 0.0}]
    """
    for_file = key_vocabulary_filename is not None
    parts = strata(
        x, required_key(key), elementwise=elementwise, unseen=policy(unseen), for_file=for_file
    )
    if key_vocabulary_filename is not None:
        write_moments(parts, key_vocabulary_filename, dtype_name(output_dtype))
    return column("scale_to_z_score_by", *parts, dtype_name(output_dtype))


def scale_by_min_max(
    x: Operand, output_min: float = 0.0, output_max: float = 1.0, *, elementwise: bool = False
) -> Column:
    """`x` moved and stretched so that its fitted range becomes the one given.

    If there is no range to stretch, as in a constant column, the sigmoid of `x` is its place in it.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.scale_by_min_max(inputs["x"], -1, 1)}
        >>> fp.fit_transform(preprocessing_fn, [{"x": 0}, {"x": 5}, {"x": 20}])[1]
        [{'y': -1.0}, {'y': -0.5}, {'y': 1.0}]
    """
    parts = strata(x, elementwise=elementwise)
    return column("scale_by_min_max_by", *parts, output_min, output_max)


def scale_by_min_max_per_key(
    x: Operand,
    key: Operand,
    output_min: float = 0.0,
    output_max: float = 1.0,
    *,
    elementwise: bool = False,
    key_vocabulary_filename: str | None = None,
    unseen: Unseen = "global",
) -> Column:
    """`scale_by_min_max` among the values of each key.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.scale_by_min_max_per_key(inputs["x"], inputs["shop"], -1, 1)}
        >>> rows = [{"shop": "a", "x": 0}, {"shop": "a", "x": 10}, {"shop": "b", "x": 40}]
        >>> fitted = fp.analyze(preprocessing_fn, rows)
        >>> fitted.transform([{"shop": "a", "x": 5}])
        [{'y': 0.0}]
    """
    for_file = key_vocabulary_filename is not None
    parts = strata(
        x, required_key(key), elementwise=elementwise, unseen=policy(unseen), for_file=for_file
    )
    if key_vocabulary_filename is not None:
        write_bounds(parts, key_vocabulary_filename)
    return column("scale_by_min_max_by", *parts, output_min, output_max)


def scale_to_0_1(x: Operand, *, elementwise: bool = False) -> Column:
    """`scale_by_min_max` to the range from 0 to 1.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.scale_to_0_1(inputs["x"])}
        >>> fitted = fp.analyze(preprocessing_fn, [{"x": 4}, {"x": 12}])
        >>> fitted.transform([{"x": 6}, {"x": 20}])
        [{'y': 0.25}, {'y': 2.0}]
    """
    return scale_by_min_max(x, elementwise=elementwise)


def scale_to_0_1_per_key(
    x: Operand,
    key: Operand,
    *,
    elementwise: bool = False,
    key_vocabulary_filename: str | None = None,
    unseen: Unseen = "global",
) -> Column:
    """`scale_by_min_max_per_key` to the range from 0 to 1.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.scale_to_0_1_per_key(inputs["x"], inputs["shop"])}
        >>> rows = [{"shop": "a", "x": 0}, {"shop": "a", "x": 10}, {"shop": "b", "x": 40}]
        >>> fitted = fp.analyze(preprocessing_fn, rows)
        >>> fitted.transform([{"shop": "a", "x": 5}, {"shop": "new", "x": 5}])
        [{'y': 0.5}, {'y': 0.125}]
    """
    return scale_by_min_max_per_key(
        x,
        key,
        elementwise=elementwise,
        key_vocabulary_filename=key_vocabulary_filename,
        unseen=unseen,
    )


def scale_to_gaussian(
    x: Operand, *, elementwise: bool = False, output_dtype: DTypeLike = "float32"
) -> Column:
    """Pulls in heavy tails, by inverting the distribution that `tukey_location` describes.

    If neither tail is heavier than a normal's, this is the z-score.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     x = inputs["x"]
        ...     return {"gaussian": fp.scale_to_gaussian(x), "z": fp.scale_to_z_score(x)}
        >>> fitted = fp.analyze(preprocessing_fn, [{"x": 1.1**n} for n in range(50)])
        >>> {name: round(y, 1) for name, y in fitted.transform_row({"x": 1000}).items()}
        {'gaussian': 7.1, 'z': 35.2}
    """
    parts = strata(x, elementwise=elementwise)
    return column("scale_to_gaussian_by", *parts, "exact", dtype_name(output_dtype))
