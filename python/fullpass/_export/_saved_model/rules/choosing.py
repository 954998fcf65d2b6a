"""Nulls, conditions, and stretching one value over many."""

from __future__ import annotations

import tensorflow as tf

from fullpass._export._saved_model.column import Axis, Column, Shape
from fullpass._export._saved_model.items import Cursor, null_masks, take
from fullpass._export._saved_model.step import (
    RULES,
    UNEQUAL_LENGTHS,
    Elementwise,
    Step,
    mismatch,
)
from fullpass._export._saved_model.vectors import either, flat, unless


@RULES.rule("choose")
def choose(step: Step) -> Column:
    each = Elementwise(step)
    condition, a, b = each.inputs
    masks = null_masks([a, b])
    nulls = either(condition.nulls, masks and tf.where(condition.values, *masks))
    return Column(tf.where(*each.values), each.shape, each.spread(nulls))


@RULES.rule("fill_missing")
def fill_missing(step: Step) -> Column:
    each = Elementwise(step)
    x, fill = each.inputs
    if x.nulls is None:
        return Column(each.spread(x.values), each.shape)
    nulls = None if fill.nulls is None else x.nulls & fill.nulls
    return Column(x.filled(fill.values), each.shape, nulls)


@RULES.rule("is_missing")
def is_missing(step: Step) -> Column:
    (x,) = step.inputs
    return Column(tf.zeros_like(x.values, tf.bool) if x.nulls is None else x.nulls, x.shape)


@RULES.rule("require")
def require(step: Step) -> Column:
    each = Elementwise(step)
    x, condition = each.inputs
    fails = each.spread(unless(~condition.values, condition.nulls))
    values = step.guard(each.spread(x.values), fails, step.params["message"])
    return Column(values, each.shape, each.spread(x.nulls))


@RULES.rule("per_row")
def per_row(step: Step) -> Column:
    """It stays one row until a step needs it beside a column."""
    return step.input(0)


@RULES.rule("broadcast")
def broadcast(step: Step) -> Column:
    (x, like), dims = step.inputs, step.node.type.dims
    shape = Shape((like if x.is_shared else x).shape.rows)
    if not step.node.type.is_ragged:
        return _dense(x, shape.then_fixed(size or 0 for size in dims))
    mine, theirs, differs = Cursor.at_rows(x), Cursor.at_rows(like), None
    for below in reversed(range(len(dims))):
        own, other, count = _axis(x, below), _axis(like, below), shape.count()
        given = [at.lists(axis, count) for at, axis in [(mine, own), (theirs, other)] if axis]
        out = min(given, key=lambda axis: axis.size is not None) if given else Axis(count, 1)
        differs = either(differs, mismatch(*given) if len(given) == 2 else None)
        mine = mine.into(own, out) if own else mine.beside(out)
        theirs = theirs.into(other, out) if other else theirs.beside(out)
        shape = shape.then(out)
    items = step.guard(mine.indices(shape.count()), differs, UNEQUAL_LENGTHS)
    return take(x, x.shape.rank, items, shape)


def _axis(x: Column, below: int) -> Axis | None:
    """The axis that has so many below it, unless `x` stretches there."""
    if below >= x.shape.rank or x.axes[-1 - below].size == 1:
        return None
    return x.axes[-1 - below]


def _dense(x: Column, shape: Shape) -> Column:
    own, sizes = x.shape.sizes() or [], shape.sizes() or []
    before, after = [x.shape.rows, *[1] * (len(sizes) - len(own)), *own], [shape.rows, *sizes]
    values, nulls = (
        None if vector is None else flat(tf.broadcast_to(tf.reshape(vector, before), after))
        for vector in (x.values, x.nulls)
    )
    return Column(values, shape, nulls)
