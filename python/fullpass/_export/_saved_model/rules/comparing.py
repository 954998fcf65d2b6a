"""Comparisons and buckets."""

from __future__ import annotations

import numpy as np
import tensorflow as tf

from fullpass._export._saved_model.column import Column, Tensor
from fullpass._export._saved_model.edges import chain_before
from fullpass._export._saved_model.step import RULES, Elementwise, Step
from fullpass._export._saved_model.vectors import comparable, either, search


@RULES.rule("bucket")
def bucket(step: Step) -> Column:
    x, edges = step.inputs
    ids = search(edges.values, x.values, "right")
    if chain := chain_before(step.node):
        argument = step.column_of(chain.argument)
        firsts = chain.first_to(np.greater_equal, step.node.inputs[1].array())
        exact = search(tf.constant(firsts[~np.isnan(firsts)]), argument.values, "right")
        ids = tf.where(_is_off_the_chain(x, argument), ids, exact)
    is_nan = x.values.dtype.is_floating and step.params["nan"] == "null"
    return Column(ids, x.shape, either(x.nulls, tf.math.is_nan(x.values) if is_nan else None))


@RULES.rule("compare")
def compare(step: Step) -> Column:
    each, relation = Elementwise(step), step.params["relation"]
    a, b = each.values if relation in ("equal", "not_equal") else comparable(*each.values)
    holds = getattr(tf.math, relation)(a, b)
    if chain := chain_before(step.node):
        argument, edge = step.column_of(chain.argument), step.node.inputs[1].array().reshape(1)
        if relation in ("greater_equal", "less"):
            is_above = argument.values >= chain.first_to(np.greater_equal, edge)
        else:
            # The first above 0 may be subnormal, which TensorFlow would read as 0.
            first = chain.first_to(np.greater, edge)
            is_above = argument.values > np.nextafter(first, first.dtype.type(-np.inf))
        exact = is_above if relation.startswith("greater") else ~is_above
        holds = tf.where(_is_off_the_chain(each.inputs[0], argument), holds, exact)
    return each.result(holds)


def _is_off_the_chain(result: Column, argument: Column) -> Tensor:
    """A NaN has no order, and a null has been filled on the way."""
    return either(tf.math.is_nan(result.values), argument.nulls)
