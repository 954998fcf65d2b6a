"""Totals of lists. Floats are totalled in `float64` and in order, as the engine totals them."""

from __future__ import annotations

import math
from collections.abc import Callable

import tensorflow as tf

from fullpass._export._graph import integer_range
from fullpass._export._saved_model.column import Axis, Column, Tensor
from fullpass._export._saved_model.dtypes import held, wide
from fullpass._export._saved_model.items import padded
from fullpass._export._saved_model.rules.floats import opaque
from fullpass._export._saved_model.step import RULES, Step
from fullpass._export._saved_model.vectors import either, flat, replaced, unless


def totalled(step: Step, overflow: str, of: Callable[..., Tensor], *vectors: Tensor) -> Tensor:
    """A sum or product `of` some vectors, in their dtype."""

    def in_floats() -> Tensor:
        return of(*map(wide, vectors))

    if vectors[0].dtype.is_floating:
        return tf.cast(in_floats(), vectors[0].dtype)
    return held(step.guard, of(*vectors), step.node.type.dtype, overflow, in_floats)


@RULES.rule("reduce")
def reduce(step: Step) -> Column:
    x, function = step.input(0), step.params["function"]
    lists, depth = x.axes[-1], x.shape.rank - 1
    # Segment ops skip a negative id.
    owners, count = replaced(lists.owners, x.nulls, -1), lists.lists
    present, nulls = lists.lengths, x.absent_at(depth)
    if x.nulls is not None:
        present = lists.count(~x.nulls)
        nulls = either(nulls, tf.equal(present, 0) & (lists.lengths > 0))

    def total(terms: Tensor) -> Tensor:
        combine = "prod" if function == "product" else "sum"
        result = getattr(tf.math, f"unsorted_segment_{combine}")(terms, owners, count)
        return result / opaque(wide(present)) if function == "mean" else result

    if function in ("sum", "product", "mean"):
        values = totalled(step, step.params["overflow"], total, x.values)
    elif function in ("min", "max"):
        values = _extreme(step, x, owners, present)
    else:
        is_empty = unless(tf.equal(present, 0), nulls)
        problem = "an empty list has no smallest or largest element"
        values = step.guard(_first_extreme(x, function, owners), is_empty, problem)
    return Column(values, x.shape.outer(depth), nulls)


def _best(values: Tensor, function: str, owners: Tensor, lists: Axis) -> Tensor:
    """The element of each list that is smallest or largest. Of no element, it is arbitrary."""
    seek = (
        tf.math.unsorted_segment_max if function.endswith("max") else tf.math.unsorted_segment_min
    )
    best = seek(values, owners, lists.lists)
    if not values.dtype.is_floating:
        return best
    # TensorFlow starts from the farthest finite value, which an infinity cannot displace.
    farthest = -math.inf if function.endswith("max") else math.inf
    is_other = tf.not_equal(values, farthest) & (owners >= 0)
    return replaced(best, tf.equal(lists.count(is_other), 0), farthest)


def _extreme(step: Step, x: Column, owners: Tensor, present: Tensor) -> Tensor:
    function, dtype, lists = step.params["function"], step.node.type.dtype, x.axes[-1]
    if dtype == "bool":
        trues = lists.count(x.filled(False))
        return trues > 0 if function == "max" else tf.equal(trues, present)
    best = _best(x.values, function, owners, lists)
    if x.values.dtype.is_floating:
        best = replaced(best, lists.count(tf.math.is_nan(x.filled(0))) > 0, math.nan)
        limit = x.values.dtype.max if lists.size is None else math.inf
        of_nothing = -limit if function == "max" else limit
    else:
        of_nothing = integer_range(dtype)[0 if function == "max" else 1]
    return best if lists.size else replaced(best, tf.equal(present, 0), of_nothing)


def _first_extreme(x: Column, function: str, owners: Tensor) -> Tensor:
    lists, values = x.axes[-1], x.values
    if values.dtype == tf.bool:
        values = tf.cast(values, tf.int64)
    is_nan = tf.not_equal(values, values)
    best = _best(values, function, replaced(owners, is_nan, -1), lists)
    only_nan = tf.equal(lists.count(unless(~is_nan, x.nulls)), 0)
    is_best = tf.equal(values, lists.spread(best)) | lists.spread(only_nan)
    return tf.math.unsorted_segment_min(
        lists.positions, replaced(owners, ~is_best, -1), lists.lists
    )


_SCANS = {
    "sum": (tf.cumsum, 0),
    "product": (tf.math.cumprod, 1),
    "logsumexp": (tf.math.cumulative_logsumexp, -math.inf),
}


@RULES.rule("scan")
def scan(step: Step) -> Column:
    x, options = step.input(0), step.params["options"]
    (accumulate, neutral), lists = _SCANS[step.params["function"]], x.axes[-1]

    def running(terms: Tensor) -> Tensor:
        matrix = padded(terms, lists, tf.constant(neutral, terms.dtype))
        totals = accumulate(matrix, 1, options["exclusive"], options["reverse"])
        if lists.size is not None:
            return flat(totals)
        return tf.gather_nd(totals, tf.stack([lists.owners, lists.positions], 1))

    return x.with_values(totalled(step, options["overflow"], running, x.filled(neutral)))
