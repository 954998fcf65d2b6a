"""Functions of each row's list of tokens."""

from __future__ import annotations

from collections.abc import Sequence

from fullpass._column import Column, Operand, column
from fullpass._functions.text import hash_key
from fullpass._trace import call_many


def ngrams(tokens: Operand, ngram_range: tuple[int, int], separator: str = " ") -> Column:
    """Neighbouring tokens joined, for each length in `ngram_range`; by start, then by length."""
    return column("ngrams", tokens, ngram_range, separator)


def bag_of_words(
    tokens: Operand, ngram_range: tuple[int, int] = (1, 1), separator: str = " "
) -> Column:
    """The first appearance of each of a row's `ngrams`."""
    return column("bag_of_words", tokens, ngram_range, separator)


def deduplicate_tensor_per_row(input_tensor: Operand) -> Column:
    """The first appearance of each value in a row."""
    return column("deduplicate_tensor_per_row", input_tensor)


def word_count(tokens: Operand) -> Column:
    """The number of tokens in each row."""
    return column("word_count", tokens)


def tfidf(x: Operand, vocab_size: Operand, *, smooth: bool = True) -> tuple[Column, Column]:
    """Each row's distinct ids, rising, and for each its share of the row times its `idf`."""
    terms, weights = call_many("tfidf", x, vocab_size, smooth)
    return Column(terms), Column(weights)


def idf(
    x: Operand, vocab_size: Operand, *, smooth: bool = True, add_baseline: bool = True
) -> Column:
    """For each id, `1 + ln((rows + 1) / (rows that hold it + 1))`.

    `add_baseline` gives the leading 1 and `smooth` the others. Ids are taken modulo `vocab_size`,
    so -1 is the last. A row whose list is missing is not counted.
    """
    return column("idf", x, vocab_size, {"smooth": smooth, "add_baseline": add_baseline})


def document_frequency(x: Operand, vocab_size: Operand) -> Column:
    """For each id, modulo `vocab_size`, the number of rows that hold it."""
    return column("document_frequency", x, vocab_size)


def cross(inputs: Sequence[Operand], separator: str = "_X_") -> Column:
    """Each combination of one string, integer or bool from each input, joined by `separator`.

    The last input varies fastest. The result is a list, unless every input is a scalar. Choose a
    separator that the values do not hold, or two combinations may come out alike.
    """
    return column("crossed_tokens", inputs, separator)


def cross_hashed(inputs: Sequence[Operand], num_buckets: int, key: int | None = None) -> Column:
    """A bucket for each combination of `cross`, without making the strings."""
    options = {"buckets": num_buckets, "key": None if key is None else hash_key(key)}
    return column("crossed_ids", inputs, options)
