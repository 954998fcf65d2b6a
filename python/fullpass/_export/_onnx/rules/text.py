"""Joining, matching, writing and reading strings."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import reduce

import numpy as np
from onnx import TensorProto, helper

from fullpass._export._onnx.rules.splitting import pieces
from fullpass._export._onnx.step import RULES, Step, outside
from fullpass._export._onnx.tensor import Tensor, concat, either, replacing, tensor, where
from fullpass._export._onnx.value import Value, each_row

_SPACE = r"[\t-\r ]*"
_INTEGER = r"[+-]?[0-9]+"
_FLOAT = (
    r"(?i:[+-]?(([0-9]+\.?[0-9]*|\.[0-9]+)(e[+-]?[0-9]+)?|inf|infinity|nan(\(\w*\))?"
    r"|0x([0-9a-f]+\.?[0-9a-f]*|\.[0-9a-f]+)(p[+-]?[0-9]+)?))"
)
# So few digits cannot come within a float64's rounding of the middle of two float32s.
_SHORT_DECIMAL = r"[+-]?[0-9.]{1,13}"

# No character has a special meaning, unless a backslash takes it away.
_PLAIN_PATTERN = re.compile(r"([^\\.+*?()|\[\]{}^$]|\\[ -/:-@\[-`{-~])+")

_SO_FAR, _NEXT, _LONGER = (
    helper.make_tensor_value_info(f"fullpass/{name}", TensorProto.STRING, [None])
    for name in ("so_far", "next", "longer")
)
_APPEND = helper.make_graph(
    [
        helper.make_node("StringConcat", [_SO_FAR.name, _NEXT.name], ["fullpass/both"]),
        # ONNX Runtime's Scan reuses its buffers, and StringConcat would add to what they hold.
        helper.make_node("Concat", ["fullpass/both"], [_LONGER.name], axis=0),
    ],
    "append",
    [_SO_FAR, _NEXT],
    [_LONGER],
)


def _joined(parts: Sequence[Tensor], separator: str) -> Tensor:
    return reduce(lambda a, b: (a + separator.encode() if separator else a) + b, parts)


def _matches(x: Tensor, pattern: str) -> Tensor:
    return x.giving(bool, "RegexFullMatch", pattern=pattern)


@RULES.rule("join")
def join(step: Step, *parts: Value) -> Value:
    return step.each(_joined([part.data for part in parts], step.params["separator"]))


@RULES.rule("reduce_join")
def reduce_join(step: Step, x: Value) -> Value:
    joined = _each_joined(x, step.params["separator"], step.params["skip_leading_blanks"])
    has_null = x.nulls and replacing(x.padding, False, x.nulls).count(-1) > 0
    result = Value(joined, step.dims, None, x.lengths)
    nulls = either(has_null, x.absent and result.full(each_row(x.absent, x.rank - 1)))
    return replace(result, nulls=nulls)


def _each_joined(x: Value, separator: str, skips_leading_blanks: bool = False) -> Tensor:
    """Each list along the last axis as one string."""
    x = x.with_size(x.rank - 1, 1) if x.dims[-1] == 0 else x
    counted = ~x.data.equals(b"") if skips_leading_blanks else ~x.full(None)
    follows_text = counted.cast(np.int64).indexed("CumSum", -1, exclusive=1) > 0
    parts = where(follows_text, tensor(separator.encode(), object) + x.data, x.data)
    parts = replacing(x.padding, b"", parts)
    # One more list is added, since Scan cannot take an empty batch.
    count = parts.shape(0, -1).apply("ReduceProd", keepdims=1)
    blanks = tensor(b"", object).expand([1], parts.size(-1))
    lists = concat([parts.reshape(count, parts.size(-1)), blanks], 0)
    start = tensor(b"", object).expand(lists.size(0))
    joined = start.apply("Scan", lists, body=_APPEND, num_scan_inputs=1, scan_input_axes=[1])
    return joined.first(count, 0).reshape(parts.shape(0, -1))


@RULES.rule("regex_replace", limits="All but plain text replaced by plain text")
def regex_replace(step: Step, x: Value) -> Value:
    pattern, rewrite = step.params["pattern"], step.params["rewrite"]
    if not _PLAIN_PATTERN.fullmatch(pattern) or "\\" in rewrite:
        step.refuse("ONNX can replace plain text, but not a pattern; do this before the transform")
    texts, limit = x.data.merged_from(0), None if step.params["all"] else 1
    between = pieces(texts, re.sub(r"\\(.)", r"\1", pattern), limit)
    return step.each(_each_joined(between, rewrite).reshape(x.data.shape()))


@RULES.rule("cross", limits="Hashed crosses")
def cross(step: Step, *parts: Value) -> Value:
    separator = step.params["combine"].get("join")
    if separator is None:
        step.refuse("ONNX cannot hash; cross the strings, and give the result a vocabulary")
    if not step.dims:
        return step.each(_joined([part.data for part in parts], separator))
    lists = [x if x.dims else x.moved(lambda part: part.unsqueeze(1), (1,)) for x in parts]
    lists = [x.with_lengths(0, x.lengths_along(0)) if x.dims == (0,) else x for x in lists]

    def on_own_axis(position: int, part: Tensor) -> Tensor:
        return part.unsqueeze(*(axis + 1 for axis in range(len(lists)) if axis != position))

    joined = _joined([on_own_axis(at, x.data) for at, x in enumerate(lists)], separator)
    nulls = either(*(x.nulls and on_own_axis(at, x.nulls) for at, x in enumerate(lists)))
    within = [on_own_axis(at, x.is_within(0)) for at, x in enumerate(lists)]
    grid = Value(joined, (), nulls and nulls.expand(joined.shape()))
    flat = grid.moved(lambda part: part.merged_from(1), step.dims)
    return flat.keeping(0, reduce(Tensor.__and__, within).merged_from(1))


@RULES.rule("regex_full_match")
def regex_full_match(step: Step, x: Value) -> Value:
    # Both read RE2's syntax.
    return step.each(_matches(x.data, step.params["pattern"]))


@RULES.rule("change_case", limits="Unicode's cases, but not ASCII's")
def change_case(step: Step, x: Value) -> Value:
    if step.params["alphabet"] != "ascii":
        step.refuse(
            "beyond ASCII, ONNX changes case by the machine's locale rather than by Unicode; "
            "change it before the transform, or use tf.strings.lower, which keeps to ASCII"
        )
    # The operator takes one flat list, which may not be empty.
    flat = concat([x.data.merged_from(0), tensor(np.array([b"a"], object), object)], 0)
    action = step.params["case"].upper()
    changed = flat.apply(
        "StringNormalizer", case_change_action=action, is_case_sensitive=1, locale="C"
    )
    return step.each(changed.first([-1], 0).reshape(x.data.shape()))


@RULES.rule("as_string", limits="Floats, and any width or fill")
def as_string(step: Step, x: Value) -> Value:
    style = step.params["format"]
    if x.data.dtype == bool:
        return step.each(where(x.data, b"true", tensor(b"false", object)))
    if x.data.dtype != np.int64 or style["width"] is not None or style["fill"] is not None:
        step.refuse("ONNX can write only plain integers; cast to one, and give no width or fill")
    return step.each(x.data.cast(object))


@RULES.rule("to_number")
def to_number(step: Step, x: Value) -> Value:
    is_float = step.node.type.is_float
    # Cast alone would read "1.5 kg" as 1.5.
    text = replacing(x.gaps, b"0", x.data)
    is_number = _matches(text, _SPACE + (_FLOAT if is_float else _INTEGER) + _SPACE)
    problem = f"cannot read a string as {step.dtype}"
    text = step.check(text, ~is_number, problem, None)
    number = text.cast(np.float64 if is_float else np.int64)
    if step.dtype == "float32":
        is_unsure = _is_tie(number) & ~_matches(text, _SPACE + _SHORT_DECIMAL + _SPACE)
        problem = "a string has too many digits to be rounded twice"
        number = step.check(number, is_unsure, problem, None).cast(np.float32)
    elif not is_float and step.dtype != "int64":
        number = step.check(number, outside(step.dtype, number), problem, None)
    return replace(x, data=number)


def _is_tie(x: Tensor) -> Tensor:
    """Whether a float64 lies midway between two float32s."""
    nearest = x.cast(np.float32).cast(np.float64)
    other = x + (x - nearest)
    is_between = ~nearest.equals(x) & ~nearest.is_inf()
    return is_between & other.cast(np.float32).cast(np.float64).equals(other)
