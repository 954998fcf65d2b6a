"""Joining strings."""

from __future__ import annotations

from typing import Any

import tensorflow as tf

from fullpass._export._saved_model.column import Axis, Column, Tensor
from fullpass._export._saved_model.items import join_lists, keep
from fullpass._export._saved_model.step import RULES, Elementwise, Step
from fullpass._export._saved_model.vectors import iota, pick, replaced


@RULES.rule("join")
def join(step: Step) -> Column:
    each = Elementwise(step)
    return each.result(tf.strings.join([*map(each.spread, each.values)], step.params["separator"]))


@RULES.rule("reduce_join")
def reduce_join(step: Step) -> Column:
    return joined(step.input(0), step.params["separator"], step.params["skip_leading_blanks"])


def joined(x: Column, separator: str = "", skip_leading_blanks: bool = False) -> Column:
    """One string for each innermost list. It is null if the list is missing or holds a null."""
    lists, depth, parts = x.axes[-1], x.shape.rank - 1, x.values
    if separator and not skip_leading_blanks:
        # The op itself writes no separator until there is some text before it.
        parts, separator = tf.where(lists.positions > 0, separator + parts, parts), ""
    text = tf.strings.unsorted_segment_join(parts, lists.owners, lists.lists, separator)
    return Column(text, x.shape.outer(depth), x.lists_with_nulls())


@RULES.rule("ngrams")
def ngrams(step: Step) -> Column:
    x, options = step.input(0), step.params
    depth = x.shape.rank - 1
    parts = [_windows(x, width, options) for width in options["widths"]]
    if options["keep_short"] or not parts:
        parts.append(_short(x, parts, options))
    if len(parts) == 1:
        return parts[0]
    starts = tf.concat([part.axes[-1].positions for part in parts], 0)
    return join_lists(parts, depth, None if options["group_by_width"] else starts)


def _windows(x: Column, width: int, options: dict[str, Any]) -> Column:
    lists, padding = x.axes[-1], options["padding"]
    margin = min(padding["width"] or width, width - 1) if padding else 0
    out = Axis.of_lengths(lists.lists, tf.maximum(lists.lengths + (2 * margin + 1 - width), 0))
    offsets = tf.expand_dims(out.positions - margin, 1) + iota(width)
    elements = tf.expand_dims(out.spread(lists.starts), 1) + offsets
    if margin:
        is_after = offsets >= tf.expand_dims(out.spread(lists.lengths), 1)
        elements = replaced(elements, (offsets < 0) | is_after, -1)
        ends = tf.where(is_after, padding["right"], padding["left"])
        tokens = tf.where(elements < 0, ends, pick(x.values, elements))
    else:
        tokens = tf.gather(x.values, elements)
    nulls: Tensor = None
    if x.nulls is not None:
        nulls = tf.reduce_any(pick(x.nulls, elements) & (elements >= 0), 1)
    text = tf.strings.reduce_join(tokens, 1, separator=options["separator"])
    return Column(text, x.shape.outer(x.shape.rank - 1).then(out), nulls)


def _short(x: Column, regular: list[Column], options: dict[str, Any]) -> Column:
    """One n-gram of each list that has tokens but has given none, if such are wanted."""
    separator, padding = options["separator"], options["padding"]
    whole = joined(x, separator)
    margin = (padding["width"] or 0) if padding else 0
    if margin:
        parts = [padding["left"]] * margin + [whole.values] + [padding["right"]] * margin
        whole = whole.with_values(tf.strings.join(parts, separator))
    is_short = (x.axes[-1].lengths > 0) & options["keep_short"]
    for part in regular:
        is_short &= tf.equal(part.axes[-1].lengths, 0)
    return keep(whole.with_shape(whole.shape.then_fixed([1])), whole.shape.rank, is_short)
