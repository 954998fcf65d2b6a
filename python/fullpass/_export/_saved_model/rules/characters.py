"""Between text and code points."""

from __future__ import annotations

import tensorflow as tf

from fullpass._export._saved_model.column import Axis, Column, Tensor
from fullpass._export._saved_model.rules.joining import joined
from fullpass._export._saved_model.step import RULES, Step
from fullpass._export._saved_model.vectors import iota, outside, replaced, search, unless

_ENCODINGS = {
    "utf8": "UTF-8",
    "utf16_be": "UTF-16BE",
    "utf16_le": "UTF-16LE",
    "utf32_be": "UTF-32BE",
    "utf32_le": "UTF-32LE",
    "latin1": "ISO-8859-1",
    "ascii": "US-ASCII",
}


@RULES.rule("unicode_decode")
def unicode_decode(step: Step) -> Column:
    x, options = step.input(0), step.params["options"]
    splits, points, offsets = tf.raw_ops.UnicodeDecodeWithOffsets(
        input=x.filled(""),
        input_encoding=_ENCODINGS[options["encoding"]],
        errors=options["errors"],
        replacement_char=ord(options["replacement"]),
        replace_control_characters=options["replace_controls"],
    )
    values = offsets if step.params["offsets"] else tf.cast(points, tf.int64)
    return Column(values, x.shape.then(Axis(x.shape.count(), splits=splits)))


@RULES.rule("unicode_encode")
def unicode_encode(step: Step) -> Column:
    """TensorFlow's own op has no little-endian forms, and rejects valid code points like U+FFFF."""
    x, errors = step.input(0), step.params["errors"]
    points = x.filled(0)
    is_bad = outside(points, 0, 0x10FFFF) | ~outside(points, 0xD800, 0xDFFF)
    if errors == "strict":
        is_fatal = unless(is_bad, x.axes[-1].spread(x.lists_with_nulls()))
        points = step.guard(points, is_fatal, "a value is not the code point of a character")
    points = replaced(points, is_bad, ord(step.params["replacement"]))
    numbers, widths = _spelled(points, step.params["encoding"])
    if errors == "ignore":
        widths = replaced(widths, is_bad, 0)
    bytes_ = tf.gather(tf.constant([bytes([number]) for number in range(256)]), numbers % 256)
    used = replaced(bytes_, iota(4) >= tf.expand_dims(widths, 1), "")
    return joined(x.with_values(tf.strings.reduce_join(used, 1)))


def _spelled(points: Tensor, encoding: str) -> tuple[Tensor, Tensor]:
    """Four numbers for each code point whose low bits are its bytes, and how many it needs."""
    shifted = tf.bitwise.right_shift
    if encoding == "utf8":
        extra = search(tf.constant([0x80, 0x800, 0x10000], tf.int64), points, "right")
        groups = shifted(tf.expand_dims(points, 1), 6 * (tf.expand_dims(extra, 1) - iota(4)))
        marks = tf.gather(tf.constant([0, 0xC0, 0xE0, 0xF0], tf.int64), tf.expand_dims(extra, 1))
        return tf.where(iota(4) > 0, 0x80 + groups % 64, marks + groups), extra + 1
    is_big_endian, widths = encoding.endswith("be"), tf.zeros_like(points) + 4
    if encoding.startswith("utf32"):
        shifts = [24, 16, 8, 0] if is_big_endian else [0, 8, 16, 24]
        return shifted(tf.expand_dims(points, 1), shifts), widths
    is_single, above = points < 0x10000, points - 0x10000
    first, second = tf.where(is_single, points, 0xD800 + above // 1024), 0xDC00 + above % 1024
    shifts = [8, 0, 8, 0] if is_big_endian else [0, 8, 0, 8]
    return shifted(tf.stack([first, first, second, second], 1), shifts), replaced(
        widths, is_single, 2
    )
