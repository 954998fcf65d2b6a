"""Functions of one string at a time, and between strings and numbers."""

from __future__ import annotations

from typing import Any

import tensorflow as tf

from fullpass._export._graph import integer_range
from fullpass._export._saved_model.column import Column, Tensor
from fullpass._export._saved_model.dtypes import held
from fullpass._export._saved_model.step import RULES, Elementwise, Step
from fullpass._export._saved_model.vectors import outside

# What Unicode counts as white space, in RE2's syntax.
SPACE = r"[\t-\r \x{85}\x{a0}\x{1680}\x{2000}-\x{200a}\x{2028}\x{2029}\x{202f}\x{205f}\x{3000}]"

_UNITS = {"byte": "BYTE", "character": "UTF8_CHAR"}
_BASE64 = r"(?:[\w-]{4})*(?:[\w-]{2}={0,2}|[\w-]{3}=?)?"
# TensorFlow's Unicode case mapping stops at a NUL, so that is spelled otherwise meanwhile.
_ESCAPES = [("\x01", "\x01\x03"), ("\x00", "\x01\x02")]


@RULES.rule("change_case")
def change_case(step: Step) -> Column:
    x, change = step.input(0), getattr(tf.strings, step.params["case"])
    if step.params["alphabet"] == "ascii":
        return x.with_values(change(x.values))
    text = x.values
    for plain, escaped in _ESCAPES:
        text = tf.strings.regex_replace(text, plain, escaped)
    text = change(text, "utf-8")
    for plain, escaped in reversed(_ESCAPES):
        text = tf.strings.regex_replace(text, escaped, plain)
    return x.with_values(text)


@RULES.rule("strip")
def strip(step: Step) -> Column:
    x = step.input(0)
    if step.params["alphabet"] == "ascii":
        return x.with_values(tf.strings.strip(x.values))
    return x.with_values(tf.strings.regex_replace(x.values, f"^{SPACE}+|{SPACE}+$", ""))


@RULES.rule("regex_full_match")
def regex_full_match(step: Step) -> Column:
    x = step.input(0)
    return x.with_values(tf.strings.regex_full_match(x.values, step.params["pattern"]))


@RULES.rule("regex_replace")
def regex_replace(step: Step) -> Column:
    x, arguments = step.input(0), (step.params[key] for key in ("pattern", "rewrite", "all"))
    return x.with_values(tf.strings.regex_replace(x.values, *arguments))


@RULES.rule("string_length")
def string_length(step: Step) -> Column:
    x = step.input(0)
    return x.with_values(_length(x.values, step.params["unit"]))


def _length(text: Tensor, unit: str) -> Tensor:
    return tf.cast(tf.strings.length(text, _UNITS[unit]), tf.int64)


@RULES.rule("substr")
def substr(step: Step) -> Column:
    each, unit = Elementwise(step), step.params["unit"]
    text, start, length = each.spread(each.values[0]), *each.values[1:]
    size = most = _length(text, "byte")
    if unit == "character":
        # Continuation bytes at the very start count as a character here, though not in a length.
        size = _length(tf.strings.regex_replace(text, r"^\C", "-", replace_global=False), unit)
    first = tf.where(start < 0, start + size, start)
    if step.params["strict"]:
        first = each.guard(first, outside(first, 0, size), "the start is outside the string")
    first = tf.minimum(tf.maximum(first, 0), size)
    length = tf.where(length < 0, most, tf.minimum(length, most))
    return each.result(tf.strings.substr(text, first, length, unit=_UNITS[unit]))


@RULES.rule("base64")
def base64(step: Step) -> Column:
    each, direction = Elementwise(step), step.params["direction"]
    if direction != "decode":
        return each.result(tf.io.encode_base64(each.values[0], direction["encode"]["pad"]))
    text = each.safe(each.values[0], "")
    text = each.guard(text, ~tf.strings.regex_full_match(text, _BASE64), "not web-safe base64")
    return each.result(tf.io.decode_base64(tf.strings.regex_replace(text, "=", "")))


@RULES.rule("to_number")
def to_number(step: Step) -> Column:
    each, ty = Elementwise(step), step.node.type
    text = tf.strings.strip(each.safe(each.values[0], "0"))
    if ty.is_float:
        # Older versions of TensorFlow know only `inf` and `nan`.
        text = tf.strings.regex_replace(text, r"(?i)(inf)inity$|(nan)\(\w*\)$", r"\1\2")
        return each.result(tf.strings.to_number(text, ty.dtype))
    unsigned = tf.strings.regex_replace(text, r"^\+(\d)", r"\1")
    return each.result(held(each.guard, tf.strings.to_number(unsigned, tf.int64), ty.dtype))


@RULES.rule("as_string")
def as_string(step: Step) -> Column:
    x, format, dtype = step.input(0), step.params["format"], step.node.inputs[0].type.dtype
    if x.values.dtype == tf.string:
        return x.with_values(_padded_text(x.values, format))
    if x.values.dtype == tf.bool:
        return x.with_values(tf.where(x.values, "true", "false"))
    options = {key: value for key, value in format.items() if value is not None}
    if (
        not x.values.dtype.is_floating
        and integer_range(dtype)[0] == 0
        and format["fill"] in ("+", " ")
    ):
        del options["fill"]
    return x.with_values(tf.as_string(x.values, **options))


def _padded_text(text: Tensor, format: dict[str, Any]) -> Tensor:
    if format["precision"] is not None:
        text = tf.strings.substr(text, 0, format["precision"])
    missing = tf.maximum(format["width"] - tf.strings.length(text), 0)
    spaces = tf.fill(tf.shape(text), " " * format["width"])
    spaces = tf.strings.substr(spaces, tf.zeros_like(missing), missing)
    return tf.strings.join([text, spaces] if format["fill"] == "-" else [spaces, text])
