"""Functions that move elements about within a row. Axes count within the row, from 0."""

from __future__ import annotations

import builtins
from collections.abc import Sequence
from typing import Literal

from fullpass._column import Column, Operand, column
from fullpass._functions.math import DTypeLike, cast, constant
from fullpass._trace import call_many


def reshape(x: Operand, shape: Sequence[Operand]) -> Column:
    """Gives each row the axes of `shape`. One size may be -1, and any may come from an analyzer.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.reshape(inputs["x"], [2, 2])}
        >>> fp.fit_transform(preprocessing_fn, [{"x": [1, 2, 3, 4]}])[1]
        [{'y': [[1, 2], [3, 4]]}]
    """
    return column("reshape", x, list(shape))


def expand_dims(x: Operand, axis: int = -1) -> Column:
    """Inserts an axis of length 1.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.expand_dims(inputs["x"])}
        >>> fp.fit_transform(preprocessing_fn, [{"x": 7}])[1]
        [{'y': [7]}]
    """
    return column("expand_dims", x, axis)


def squeeze(x: Operand, axis: int = -1) -> Column:
    """Removes an axis that has length 1 in every row.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.squeeze(inputs["x"])}
        >>> fp.fit_transform(preprocessing_fn, [{"x": [7]}])[1]
        [{'y': 7}]
    """
    return column("squeeze", x, axis)


def flatten(x: Operand, first_axis: int = 0, last_axis: int = -1) -> Column:
    """Merges neighbouring axes, by default all of them. A scalar becomes a list of one.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.flatten(inputs["x"])}
        >>> fp.fit_transform(preprocessing_fn, [{"x": [[1, 2], [3]]}])[1]
        [{'y': [1, 2, 3]}]
    """
    return column("flatten", x, first_axis, last_axis)


def as_list(x: Operand) -> Column:
    """Makes the first axis ragged. A scalar becomes a list of one, or of none if it is null.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.as_list(inputs["x"])}
        >>> fp.fit_transform(preprocessing_fn, [{"x": 7}, {"x": None}])[1]
        [{'y': [7]}, {'y': []}]
    """
    return column("as_list", x)


def resize(
    x: Operand, size: Operand, fill: Operand = None, *, axis: int = 0, truncate: bool = True
) -> Column:
    """Makes every list `size` long, padding it at its end with `fill` or cutting it short.

    A short list is an error without a `fill`, and a long one is unless `truncate`.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.resize(inputs["x"], 2, fill=0)}
        >>> fp.fit_transform(preprocessing_fn, [{"x": [1]}, {"x": [1, 2, 3]}])[1]
        [{'y': [1, 0]}, {'y': [1, 2]}]
    """
    return column("resize", x, axis, size, fill, "truncate" if truncate else "fail")


def pad_or_truncate(
    x: Operand,
    length: Operand = None,
    fill: Operand = None,
    *,
    padding: Literal["start", "end"] = "end",
    truncating: Literal["start", "end"] = "end",
) -> Column:
    """Each row's list at one length. A missing list is all `fill`.

    Args:
        x: A list in each row. If it holds ids, their range carries over, widened to hold `fill`.
        length: By default, that of the longest list in the fit.
        fill: By default zero, false or the empty string.
        padding: Where a short list is filled.
        truncating: Where a long list loses items; `"start"` keeps the latest of a history.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.pad_or_truncate(inputs["x"], 2, -1, truncating="start")}
        >>> fp.fit_transform(preprocessing_fn, [{"x": [1]}, {"x": [1, 2, 3]}])[1]
        [{'y': [1, -1]}, {'y': [2, 3]}]
    """
    ends = {"padding": padding, "truncating": truncating}
    return column("pad_or_truncate", x, length, zero_like(x) if fill is None else fill, ends)


def pad(
    x: Operand,
    before: Operand = 0,
    after: Operand = 0,
    fill: Operand = None,
    *,
    axis: int = 0,
    mode: Literal["constant", "reflect", "symmetric"] = "constant",
) -> Column:
    """Adds items at the ends of each list: `fill` (zero by default), or its mirror image.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.pad(inputs["x"], before=1, after=2)}
        >>> fp.fit_transform(preprocessing_fn, [{"x": [7, 8]}])[1]
        [{'y': [0, 7, 8, 0, 0]}]
    """
    return column("pad", x, axis, before, after, mode, zero_like(x) if fill is None else fill)


def partition(x: Operand, lengths: Operand) -> Column:
    """Cuts each row's list into consecutive lists of the given `lengths`.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.partition(inputs["x"], inputs["lengths"])}
        >>> fp.fit_transform(preprocessing_fn, [{"x": [1, 2, 3], "lengths": [2, 1]}])[1]
        [{'y': [[1, 2], [3]]}]
    """
    return column("partition", x, lengths)


def lengths(x: Operand, axis: int = 0) -> Column:
    """The number of items in each list; null for a missing list.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.lengths(inputs["x"])}
        >>> fp.fit_transform(preprocessing_fn, [{"x": [5, 6]}, {"x": []}, {"x": None}])[1]
        [{'y': 2}, {'y': 0}, {'y': None}]
    """
    return column("lengths", x, axis)


def positions(x: Operand, axis: int = 0) -> Column:
    """0, 1, 2, ... along each list.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.positions(inputs["x"])}
        >>> fp.fit_transform(preprocessing_fn, [{"x": ["a", "b", "c"]}])[1]
        [{'y': [0, 1, 2]}]
    """
    return column("positions", x, axis)


def concat(values: Sequence[Operand], axis: int = 0) -> Column:
    """Joins lists end to end. For scalars, see `stack`.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.concat([inputs["a"], inputs["b"]])}
        >>> fp.fit_transform(preprocessing_fn, [{"a": [1, 2], "b": [3]}])[1]
        [{'y': [1, 2, 3]}]
    """
    return column("concat", list(values), axis)


def stack(values: Sequence[Operand], axis: int = 0) -> Column:
    """Puts values side by side along a new axis, so that scalars make a vector.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.stack([inputs["a"], inputs["b"]])}
        >>> fp.fit_transform(preprocessing_fn, [{"a": 1, "b": 2}])[1]
        [{'y': [1, 2]}]
    """
    return column("stack", list(values), axis)


def unstack(x: Operand, axis: int = 0) -> list[Column]:
    """Each item of a fixed axis as a column of its own.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     x, y = fp.unstack(inputs["point"])
        ...     return {"x": x, "y": y}
        >>> fp.fit_transform(preprocessing_fn, [{"point": [3, 4]}], schema={"point": "int64[2]"})[1]
        [{'x': 3, 'y': 4}]
    """
    return [Column(item) for item in call_many("unstack", x, axis)]


def split_axis(x: Operand, parts: int | Sequence[int], axis: int = 0) -> list[Column]:
    """Cuts an axis into so many equal `parts`, or into parts of these sizes (one may be -1).

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     head, rest = fp.split_axis(inputs["x"], [1, -1])
        ...     return {"head": head, "rest": rest}
        >>> fp.fit_transform(preprocessing_fn, [{"x": [1, 2, 3]}], schema={"x": "int64[3]"})[1]
        [{'head': [1], 'rest': [2, 3]}]
    """
    function = "split_sizes" if isinstance(parts, Sequence) else "split_evenly"
    return [Column(part) for part in call_many(function, x, axis, parts)]


def gather(x: Operand, indices: Operand, axis: int = 0, *, batch_dims: int = 0) -> Column:
    """The items of `x`, a constant table or a column, at `indices`.

    A null index gives null, and one that is negative or past the end is an error. The first
    `batch_dims` axes of both are matched list for list.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.gather(["low", "mid", "high"], inputs["i"])}
        >>> fp.fit_transform(preprocessing_fn, [{"i": [2, 0]}])[1]
        [{'y': ['high', 'low']}]
    """
    return column("gather_with", x, indices, {"axis": axis, "batch_dims": batch_dims})


def boolean_mask(x: Operand, mask: Operand, axis: int | None = None) -> Column:
    """Keeps the items for which `mask` is true, along `axis` or else the mask's last axis.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.boolean_mask(inputs["x"], inputs["x"] > 0)}
        >>> fp.fit_transform(preprocessing_fn, [{"x": [3, -1, 4]}])[1]
        [{'y': [3, 4]}]
    """
    return column("boolean_mask", x, mask, axis)


def repeat(x: Operand, counts: Operand, axis: int = 0) -> Column:
    """Repeats each item: `counts` is one number for all, or one for each.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.repeat(inputs["x"], 2)}
        >>> fp.fit_transform(preprocessing_fn, [{"x": [1, 2]}])[1]
        [{'y': [1, 1, 2, 2]}]
    """
    return column("repeat", x, axis, counts)


def tile(x: Operand, times: Operand, axis: int = 0) -> Column:
    """Repeats each whole list.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.tile(inputs["x"], 2)}
        >>> fp.fit_transform(preprocessing_fn, [{"x": [1, 2]}])[1]
        [{'y': [1, 2, 1, 2]}]
    """
    return column("tile", x, axis, times)


def reverse(x: Operand, axis: int = 0) -> Column:
    """Each list, backwards.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.reverse(inputs["x"])}
        >>> fp.fit_transform(preprocessing_fn, [{"x": [1, 2, 3]}])[1]
        [{'y': [3, 2, 1]}]
    """
    return column("reverse", x, axis)


def roll(x: Operand, shift: Operand, axis: int = 0) -> Column:
    """Moves each item `shift` places on; those that fall off the end come round to the front.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.roll(inputs["x"], 1)}
        >>> fp.fit_transform(preprocessing_fn, [{"x": [1, 2, 3]}])[1]
        [{'y': [3, 1, 2]}]
    """
    return column("roll", x, axis, shift)


def transpose(x: Operand, axes: Sequence[int] | None = None) -> Column:
    """Puts the axes in the given order, by default the reverse.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.transpose(inputs["x"])}
        >>> rows = [{"x": [[1, 2], [3, 4]]}]
        >>> fp.fit_transform(preprocessing_fn, rows, schema={"x": "int64[2, 2]"})[1]
        [{'y': [[1, 3], [2, 4]]}]
    """
    backwards = builtins.range(len(constant(x).shape))[::-1]
    return column("transpose", x, list(backwards if axes is None else axes))


def broadcast_to(x: Operand, shape: Sequence[Operand]) -> Column:
    """Stretches each row to `shape`, as NumPy would.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.broadcast_to(inputs["x"], [3])}
        >>> fp.fit_transform(preprocessing_fn, [{"x": 7}])[1]
        [{'y': [7, 7, 7]}]
    """
    return column("broadcast_to", x, list(shape))


def range(start: Operand, stop: Operand = None, step: Operand = 1) -> Column:
    """Python's `range` as a list, of floats too. It is ragged if a bound is a column.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.range(inputs["n"])}
        >>> fp.fit_transform(preprocessing_fn, [{"n": 3}, {"n": 0}])[1]
        [{'y': [0, 1, 2]}, {'y': []}]
    """
    return column("range", *((0, start) if stop is None else (start, stop)), step)


def sequence_mask(lengths: Operand, size: Operand) -> Column:
    """`size` bools for each of `lengths`, of which that many, the first, are true.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.sequence_mask(inputs["n"], 3)}
        >>> fp.fit_transform(preprocessing_fn, [{"n": 2}])[1]
        [{'y': [True, True, False]}]
    """
    return column("sequence_mask", lengths, size)


def one_hot(
    ids: Operand,
    depth: Operand = None,
    *,
    on: Operand = 1,
    off: Operand = None,
    axis: int = -1,
    dtype: DTypeLike = "float32",
) -> Column:
    """For each id, `depth` values that are `on` at its position and `off` (zero) elsewhere.

    An id out of range, such as the -1 of an unseen token, is `off` everywhere. By default `depth`
    is the number of ids of the vocabulary, buckets or hash that gave them.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.one_hot(fp.compute_and_apply_vocabulary(inputs["car"]))}
        >>> fitted = fp.analyze(preprocessing_fn, [{"car": "van"}, {"car": "cab"}, {"car": "van"}])
        >>> fitted.transform([{"car": "cab"}, {"car": "bus"}])
        [{'y': [0.0, 1.0]}, {'y': [0.0, 0.0]}]
    """
    marked = cast(on, dtype)
    unmarked = zero_like(marked) if off is None else cast(off, dtype)
    return column("one_hot", ids, given_or_fitted(depth, ids), marked, unmarked, axis)


def given_or_fitted(size: Operand, ids: Operand) -> Operand:
    """`size`, or without one the number of ids that the mapper behind `ids` can give."""
    return column("id_count", ids) if size is None else size


def zero_like(x: Operand) -> object:
    """The plain zero, false or empty string that suits the elements of `x`."""
    return {"string": "", "bytes": b"", "bool": False}.get(constant(x).dtype, 0)
