"""Functions that count how a column's values are spread over categories or bins."""

from __future__ import annotations

from fullpass._column import Column, Operand, column
from fullpass._functions.analyzers import named
from fullpass._functions.math import constant
from fullpass._strata import strata
from fullpass._trace import call_many, current_trace


def count_per_key(
    key: Operand, *, key_vocabulary_filename: str | None = None, name: str | None = None
) -> tuple[Column, Column]:
    """The distinct strings or integers of `key` in rising order, and how often each occurs.

    Args:
        key: Strings or integers, in any shape.
        key_vocabulary_filename: Also writes `count key` lines, as tf.Transform does, to a file of
            this name beside the saved transform.
        name: Keeps the counts under this name in `fitted.values`, and the keys under `name_keys`.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     fp.count_per_key(inputs["car"], name="cars")
        ...     return {"car": inputs["car"]}
        >>> fp.analyze(preprocessing_fn, [{"car": "van"}, {"car": "cab"}, {"car": "van"}]).values
        {'cars': [1, 2], 'cars_keys': ['cab', 'van']}
    """
    if key_vocabulary_filename is not None:
        counts, keys = call_many("size_by", *strata(key, key, for_file=True))
        current_trace().pipeline.vocabulary(key_vocabulary_filename, keys, counts, "text")
    counts, keys = call_many("size_by", *strata(key, key))
    return named(Column(keys), name and f"{name}_keys"), named(Column(counts), name)


def histogram(
    x: Operand, boundaries: Operand = None, *, categorical: bool = False, name: str | None = None
) -> tuple[Column, Column]:
    """The number of values in each bin, over the whole dataset, and the bins' edges.

    A value on an edge counts to its right. Outliers count in the end bins, and NaN in none.

    Args:
        x: Numbers, in any shape.
        boundaries: A rising list of edges, or how many to space evenly over the finite values.
            By default they are 0, 0.1, ... 1.
        categorical: Gives the counts and keys of `count_per_key` instead.
        name: Keeps the counts under this name in `fitted.values`, and the edges under `name_edges`.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     fp.histogram(inputs["x"], [0, 10, 20], name="bins")
        ...     return {"x": inputs["x"]}
        >>> fp.analyze(preprocessing_fn, [{"x": 1}, {"x": 10}, {"x": 15}, {"x": 99}]).values
        {'bins': [1, 3], 'bins_edges': [0, 10, 20]}
    """
    if categorical:
        keys, counts = count_per_key(x, name=name)
        return counts, keys
    edges = edges_of(x, boundaries)
    return named(column("histogram", x, edges, 0.0), name), named(edges, name and f"{name}_edges")


def estimated_probability_density(
    x: Operand, boundaries: Operand = None, *, categorical: bool = False
) -> Column:
    """For each value, its bin's share of the `histogram` over that bin's width. NaN gives null.

    A bin with no width counts as 1 wide. If it is `categorical`, the result is the share of the
    dataset that equals the value.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.estimated_probability_density(inputs["x"], [0, 1, 2])}
        >>> fp.fit_transform(preprocessing_fn, [{"x": 0.1}, {"x": 0.2}, {"x": 0.3}, {"x": 1.5}])[1]
        [{'y': 0.75}, {'y': 0.75}, {'y': 0.75}, {'y': 0.25}]
    """
    if categorical:
        return column("category_share", x)
    return column("estimated_probability_density", x, edges_of(x, boundaries), 0.0, 1.0)


def edges_of(x: Operand, boundaries: Operand) -> Column:
    """The edges that a histogram's `boundaries` argument stands for."""
    given = constant([tenths / 10 for tenths in range(11)] if boundaries is None else boundaries)
    return given if given.shape else column("even_edges", x, given)
