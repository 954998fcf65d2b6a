"""Vocabularies, which turn tokens into ids."""

from __future__ import annotations

from typing import Any

from fullpass._column import Column, Operand, column
from fullpass._trace import call_many, current_trace


def vocabulary(
    x: Operand,
    *,
    top_k: int | None = None,
    frequency_threshold: float | None = None,
    vocab_filename: str | None = None,
    weights: Operand = None,
) -> Column:
    """The distinct tokens of `x` as a constant list, by falling count and then falling bytes."""
    options = {"top_k": top_k, "frequency_threshold": frequency_threshold}
    tokens, _ = call_many("vocabulary", x, weights, options)
    if vocab_filename is not None:
        current_trace().pipeline.vocabulary(vocab_filename, tokens, None, "text")
    return Column(tokens)


def apply_vocabulary(
    x: Operand, vocabulary: Operand, *, default_value: int = -1, num_oov_buckets: int = 0
) -> Column:
    """The position of each token of `x` in `vocabulary`. A null token stays null."""
    return column("apply_vocabulary", x, vocabulary, unknown(default_value, num_oov_buckets))


def compute_and_apply_vocabulary(
    x: Operand, *, default_value: int = -1, num_oov_buckets: int = 0, **options: Any
) -> Column:
    """`apply_vocabulary` with the `vocabulary` of `x`, which takes the other `options`."""
    return apply_vocabulary(
        x, vocabulary(x, **options), default_value=default_value, num_oov_buckets=num_oov_buckets
    )


def unknown(default_value: int, num_oov_buckets: int) -> dict[str, int]:
    """What becomes of a token that is not listed, as the core reads it."""
    return {"buckets": num_oov_buckets} if num_oov_buckets else {"value": default_value}
