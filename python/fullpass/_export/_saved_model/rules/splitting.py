"""Cutting strings into lists of tokens."""

from __future__ import annotations

import tensorflow as tf

from fullpass._export._saved_model.column import Axis, Column, Shape, Tensor
from fullpass._export._saved_model.items import as_lists, join_lists, keep
from fullpass._export._saved_model.rules.strings import SPACE
from fullpass._export._saved_model.step import RULES, Step
from fullpass._export._saved_model.vectors import flat, iota, search, size_of

# RE2 repeats nothing more often.
_MOST_SPLITS = 1000


@RULES.rule("split", limits=f"More than {_MOST_SPLITS} splits at Unicode white space, if limited")
def split(step: Step) -> Column:
    x, delimiter, limit = step.input(0), step.params["delimiter"], step.params["max_splits"]
    text = x.filled("")
    if delimiter == "whitespace":
        if (limit or 0) > _MOST_SPLITS:
            step.node.refuse(f"its limit is above {_MOST_SPLITS} splits; slice the tokens instead")
        tokens = _at_unicode_spaces(text, x.shape, limit)
    elif limit == 0:
        tokens = _whole(text, x.shape, None)
    elif delimiter == "ascii_whitespace" or "text" in delimiter:
        separator = "" if delimiter == "ascii_whitespace" else delimiter["text"]
        parts = tf.raw_ops.StringSplitV2(
            input=text, sep=separator, maxsplit=min(limit or -1, 2**30)
        )
        tokens = _lists(parts, x.shape)
    elif "every" in delimiter:
        tokens = _at_bytes(text, x.shape, "", skip_empty=True)
        tokens = tokens if delimiter["every"] == "byte" else _characters(tokens)
    elif delimiter["any_byte"]["of"]:
        tokens = _at_bytes(text, x.shape, **delimiter["any_byte"])
    else:
        tokens = _whole(text, x.shape, tf.equal(text, ""))
    if x.nulls is None:
        return tokens
    return keep(tokens, x.shape.rank, tokens.axes[-1].spread(~x.nulls))


def _lists(parts: tuple[Tensor, Tensor, Tensor], shape: Shape) -> Column:
    indices, values, _ = parts
    splits = search(indices[:, 0], iota(shape.count() + 1), "left")
    return Column(values, shape.then(Axis(shape.count(), splits=splits)))


def _at_bytes(text: Tensor, shape: Shape, of: str, skip_empty: bool) -> Column:
    return _lists(tf.raw_ops.StringSplit(input=text, delimiter=of, skip_empty=skip_empty), shape)


def _whole(text: Tensor, shape: Shape, is_dropped: Tensor) -> Column:
    """Each string as its only token."""
    lists = as_lists(Column(text, Shape(shape.count()), is_dropped))
    return lists.with_shape(shape.then(*lists.axes))


def _at_unicode_spaces(text: Tensor, shape: Shape, limit: int | None) -> Column:
    tokens = _at_bytes(tf.strings.regex_replace(text, SPACE, " "), shape, " ", skip_empty=True)
    if limit is None:
        return tokens
    leading = rf"^{SPACE}*(?:\C+?(?:{SPACE}+|$)){{0,{limit}}}"
    rest = tf.strings.regex_replace(text, leading, "", replace_global=False)
    firsts = keep(tokens, shape.rank, tokens.axes[-1].positions < limit)
    return join_lists([firsts, _whole(rest, shape, tf.equal(rest, ""))], shape.rank)


def _characters(bytes_: Column) -> Column:
    """Each byte with the continuation bytes that follow it."""
    numbers = flat(tf.io.decode_raw(bytes_.values, tf.uint8))
    leads = (numbers < 0x80) | (numbers >= 0xC0) | tf.equal(bytes_.axes[-1].positions, 0)
    firsts = keep(bytes_, bytes_.shape.rank - 1, leads)
    owners = tf.cumsum(tf.cast(leads, tf.int64)) - 1
    count = size_of(firsts.values)
    return firsts.with_values(tf.strings.unsorted_segment_join(bytes_.values, owners, count))
