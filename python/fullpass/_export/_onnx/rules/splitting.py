"""Cutting strings into lists of tokens.

ONNX cuts at one delimiter, and what ONNX Runtime takes for white space is the space alone. So the
batch's tokens, in one flat list, are cut at each delimiter in turn.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from fullpass._export._onnx.step import NESTED_LISTS, RULES, Step
from fullpass._export._onnx.tensor import Tensor, concat, counting, either, tensor, where
from fullpass._export._onnx.value import Value, each_row, width_for

# The commonest come last, so that most turns meet few tokens.
_ASCII_SPACES = "\v\f\r\n\t "
_UNICODE_SPACES = "\x85\u1680\u2028\u2029\u202f\u205f\u3000\xa0" + "".join(
    map(chr, range(0x2000, 0x200B))
)


def pieces(texts: Tensor, delimiter: str, limit: int | None) -> Value:
    """A list for each of a flat list of strings."""
    padded = texts.apply("StringSplit", delimiter=delimiter, maxsplit=limit)
    # An empty string has no pieces in ONNX, and one in the engine.
    counts = padded.result(1, np.int64)
    return Value(padded, (None,)).with_lengths(0, where(counts.equals(0), 1, counts))


class _Tokens(NamedTuple):
    """Each token, and the row that it is in."""

    texts: Tensor
    rows: Tensor

    def keeping(self, is_kept: Tensor) -> _Tokens:
        flags = is_kept.merged_from(0)
        return _Tokens(*(Tensor("Compress", part.dtype, (part, flags)) for part in self))

    def cut(self, delimiter: str, limit: int | None = None) -> _Tokens:
        lists = pieces(self.texts, delimiter, limit)
        rows = each_row(self.rows, 1).expand(lists.data.shape())
        return _Tokens(lists.data, rows).keeping(lists.is_within(0))

    def as_lists(self, batch: Tensor) -> Value:
        zeros, ones = tensor(0, np.int64).expand(batch), self.rows * 0 + 1
        lengths = zeros.apply("ScatterElements", self.rows, ones, reduction="add")
        starts = lengths.indexed("CumSum", 0, exclusive=1)
        steps = counting(width_for(lengths))
        at = where(steps < each_row(lengths, 1), each_row(starts, 1) + steps, -1)
        texts = concat([self.texts, tensor(np.array([b""]), object)], 0)
        return Value(texts.take(at, -1), (None,), None, lengths)


@RULES.rule("split", limits="Cutting into characters or bytes, and a limit on cuts at white space")
def split(step: Step, x: Value) -> Value:
    if any(size != 1 for size in x.dims):
        step.refuse(NESTED_LISTS)
    limit, texts = step.params["max_splits"], x.data.merged_from(0)
    blank = None
    match step.params["delimiter"]:
        case {"text": separator}:
            delimiters, skips_empty = [separator], False
        case {"any_byte": {"of": cuts, "skip_empty": skips_empty}} if cuts.isascii():
            delimiters, blank = list(cuts), texts.equals(b"")
        case "whitespace" | "ascii_whitespace" as kind if limit is None:
            spaces = _UNICODE_SPACES + _ASCII_SPACES if kind == "whitespace" else _ASCII_SPACES
            delimiters, skips_empty = list(spaces), True
        case _:
            step.refuse("ONNX cannot cut there; give a separator, or no limit for white space")

    tokens = _Tokens(texts, counting(step.batch))
    if skipped := either(blank, x.nulls and x.nulls.merged_from(0)):
        tokens = tokens.keeping(~skipped)
    for delimiter in delimiters:
        tokens = tokens.cut(delimiter, limit)
    if skips_empty:
        tokens = tokens.keeping(~tokens.texts.equals(b""))
    return tokens.as_lists(step.batch).moved(lambda part: part.unsqueeze(*range(1, x.rank + 1)))
