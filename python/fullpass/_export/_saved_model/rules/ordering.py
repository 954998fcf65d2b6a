"""Searching and sorting."""

from __future__ import annotations

import math

import tensorflow as tf

from fullpass._export._saved_model.column import Axis, Column, Tensor
from fullpass._export._saved_model.items import keep, padded, without_nulls
from fullpass._export._saved_model.step import RULES, Step
from fullpass._export._saved_model.vectors import (
    comparable,
    either,
    flat,
    iota,
    pick,
    replaced,
    search,
    search_rows,
    size_of,
    stable_order,
)


@RULES.rule("search_sorted")
def search_sorted(step: Step) -> Column:
    edges, side = step.input(0), step.params["side"]
    lists, depth = edges.axes[-1], edges.shape.rank - 1
    x = step.aligned([step.input(1), edges], depth)
    sorted_, values = comparable(edges.values, x.values)
    is_null = edges.lists_with_nulls()
    if edges.is_shared and depth == 0:
        nulls = None if is_null is None else tf.broadcast_to(is_null, [x.shape.count()])
        return Column(search(sorted_, values, side), x.shape, either(x.nulls, nulls))
    served = x.shape.merged(depth)
    highest = math.inf if values.dtype.is_floating else values.dtype.max
    rows = padded(sorted_, lists, tf.constant(highest, values.dtype))
    if served.size is None:
        found = search_rows(served.spread(rows), tf.expand_dims(values, 1), side)
    else:
        found = search_rows(rows, tf.reshape(values, [served.lists, served.size]), side)
    found = tf.minimum(flat(found), served.spread(lists.lengths))
    return Column(found, x.shape, either(x.nulls, served.spread(is_null)))


def _order(keys: Tensor, groups: Tensor) -> Tensor:
    """The positions that sort by `groups`, and within them by `keys`."""
    by_key = stable_order(keys)
    return tf.gather(by_key, stable_order(tf.gather(groups, by_key)))


@RULES.rule("argsort")
def argsort(step: Step) -> Column:
    x, descending = step.input(0), step.params["descending"]
    lists, (keys,) = x.axes[-1], comparable(x.values)
    # Within a list come four groups: NaN if it leads, numbers, NaN if it trails, and nulls.
    is_nan = tf.math.is_nan(keys) if keys.dtype.is_floating else None
    groups = replaced(tf.ones_like(lists.owners), is_nan, 0 if descending else 2)
    groups = 4 * lists.owners + replaced(groups, x.nulls, 3)
    keys = replaced(keys, either(is_nan, x.nulls), 0)
    if descending:
        keys = -keys if keys.dtype.is_floating else tf.bitwise.invert(keys)
    return Column(tf.gather(lists.positions, _order(keys, groups)), x.shape)


@RULES.rule("sort_ids")
def sort_ids(step: Step) -> Column:
    x = without_nulls(step.input(0))
    return x.with_values(tf.gather(x.values, _order(x.values, x.axes[-1].owners)))


@RULES.rule("runs")
def runs(step: Step) -> Column:
    x = without_nulls(step.input(0))
    lists, depth = x.axes[-1], x.shape.rank - 1
    before = pick(x.values, iota(lists.items) - 1)
    is_first = tf.equal(lists.positions, 0) | tf.not_equal(x.values, before)
    firsts = keep(x, depth, is_first)
    if not step.params["lengths"]:
        return firsts
    splits = tf.concat([flat(tf.where(is_first)), [size_of(x.values)]], 0)
    return firsts.with_values(Axis(firsts.shape.count(), splits=splits).lengths)


@RULES.rule("deduplicate")
def deduplicate(step: Step) -> Column:
    x = step.input(0)
    values, count = x.values, size_of(x.values)
    places = iota(count)
    if values.dtype.is_floating:
        is_nan = tf.math.is_nan(values)
        _, ids = tf.unique(replaced(values, is_nan | tf.equal(values, 0), 0), tf.int64)
        ids = tf.where(is_nan, count + places, ids)
    else:
        _, ids = tf.unique(values, tf.int64)
    keys = x.axes[-1].owners * (2 * count + 1) + replaced(ids, x.nulls, 2 * count)
    _, groups = tf.unique(keys, tf.int64)
    firsts = tf.math.unsorted_segment_min(places, groups, count)
    return keep(x, x.shape.rank - 1, tf.equal(tf.gather(firsts, groups), places))
