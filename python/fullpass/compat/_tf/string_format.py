"""`tf.strings.format`, which prints whole tensors, and so only constants and single rows."""

from __future__ import annotations

from typing import Any

from fullpass._errors import TraceError
from fullpass._native import Expr
from fullpass._trace import call
from fullpass.compat._registry import export
from fullpass.compat._tensors import AnyTensor, Dense, Lead, convert

#: The digits that a float is printed with if they read back as it, and otherwise.
_DIGITS = {"float32": (6, 9), "float64": (15, 17)}


@export("tf.strings.format")
def string_format(
    template: str, inputs: Any, placeholder: str = "{}", summarize: int = 3, name: str | None = None
) -> Dense:
    tensors = [convert(x) for x in (inputs if isinstance(inputs, list | tuple) else [inputs])]
    first, *texts = template.split(placeholder)
    if len(texts) != len(tensors):
        raise TraceError(f"the template has {len(texts)} placeholders for {len(tensors)} inputs")
    parts: list[object] = [first]
    for x, text in zip(tensors, texts, strict=True):
        parts += [_printed(x, summarize), text]
    return Dense(call("join", parts, ""), Lead.NONE)


def _printed(x: AnyTensor, summarize: int) -> Expr:
    if x.lead is not Lead.NONE:
        raise TraceError("this prints a whole batch as one string; use tf.strings.join")
    if x.dtype == "string" or x.ndim > 1 or None in x.shape.as_list():
        raise TraceError("only numbers and fixed lists of them are supported; use tf.strings.join")
    items = _numbers(x.expr)
    if x.ndim == 0:
        return items
    if summarize >= 0 and len(x) > 2 * summarize:
        ends = [(0, summarize), (len(x) - summarize, len(x))]
        head, tail = (call("reduce_join", call("slice", items, 0, *end, 1), " ") for end in ends)
        return call("join", ["[", head, " ... " if summarize else " ...", tail, "]"], "")
    return call("join", ["[", call("reduce_join", items, " "), "]"], "")


def _numbers(x: Expr) -> Expr:
    if x.dtype not in _DIGITS:
        return call("as_string", call("cast_with", x, "int64", "fail"), {})
    short, long = (
        call("as_string", x, {"shortest": True, "precision": digits}) for digits in _DIGITS[x.dtype]
    )
    return call(
        "choose", call("compare", call("to_number", short, x.dtype), "equal", x), short, long
    )
