"""Functions of each row's list of tokens."""

from __future__ import annotations

from collections.abc import Sequence

from fullpass._column import Column, Operand, column
from fullpass._functions.text import hash_key
from fullpass._trace import call_many


def ngrams(tokens: Operand, ngram_range: tuple[int, int], separator: str = " ") -> Column:
    """Neighbouring tokens joined, for each length in `ngram_range`; by start, then by length.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.ngrams(fp.split(inputs["text"]), (1, 2))}
        >>> fp.fit_transform(preprocessing_fn, [{"text": "to be or"}])[1]
        [{'y': ['to', 'to be', 'be', 'be or', 'or']}]
    """
    return column("ngrams", tokens, ngram_range, separator)


def bag_of_words(
    tokens: Operand, ngram_range: tuple[int, int] = (1, 1), separator: str = " "
) -> Column:
    """The first appearance of each of a row's `ngrams`.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.bag_of_words(fp.split(inputs["text"]))}
        >>> fp.fit_transform(preprocessing_fn, [{"text": "to be or not to be"}])[1]
        [{'y': ['to', 'be', 'or', 'not']}]
    """
    return column("bag_of_words", tokens, ngram_range, separator)


def deduplicate_tensor_per_row(input_tensor: Operand) -> Column:
    """The first appearance of each value in a row.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.deduplicate_tensor_per_row(inputs["x"])}
        >>> fp.fit_transform(preprocessing_fn, [{"x": ["b", "a", "b"]}])[1]
        [{'y': ['b', 'a']}]
    """
    return column("deduplicate_tensor_per_row", input_tensor)


def word_count(tokens: Operand) -> Column:
    """The number of tokens in each row.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.word_count(inputs["x"])}
        >>> fp.fit_transform(preprocessing_fn, [{"x": ["to", "be"]}, {"x": []}])[1]
        [{'y': 2}, {'y': 0}]
    """
    return column("word_count", tokens)


def tfidf(x: Operand, vocab_size: Operand, *, smooth: bool = True) -> tuple[Column, Column]:
    """Each row's distinct ids, rising, and for each its share of the row times its `idf`.

    Ids are taken modulo `vocab_size`, so with one more than the vocabulary's size the last collects
    the unknown tokens.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     ids = fp.compute_and_apply_vocabulary(fp.split(inputs["text"]), top_k=100)
        ...     terms, weights = fp.tfidf(ids, 101)
        ...     return {"terms": terms, "weights": weights}
        >>> fitted = fp.analyze(preprocessing_fn, [{"text": "a b"}, {"text": "a"}])
        >>> fitted.transform_row({"text": "a b"})
        {'terms': [0, 1], 'weights': [0.5, 0.7027325630187988]}
    """
    terms, weights = call_many("tfidf", x, vocab_size, smooth)
    return Column(terms), Column(weights)


def idf(
    x: Operand, vocab_size: Operand, *, smooth: bool = True, add_baseline: bool = True
) -> Column:
    """For each id, `1 + ln((rows + 1) / (rows that hold it + 1))`.

    `add_baseline` gives the leading 1 and `smooth` the others. Ids are taken modulo `vocab_size`,
    so -1 is the last. A row whose list is missing is not counted.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.idf(inputs["ids"], 2)}
        >>> fp.fit_transform(preprocessing_fn, [{"ids": [0, 1]}, {"ids": [0]}])[1]
        [{'y': [1.0, 1.4054651260375977]}, {'y': [1.0]}]
    """
    return column("idf", x, vocab_size, {"smooth": smooth, "add_baseline": add_baseline})


def document_frequency(x: Operand, vocab_size: Operand) -> Column:
    """For each id, modulo `vocab_size`, the number of rows that hold it.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.document_frequency(inputs["ids"], 2)}
        >>> fp.fit_transform(preprocessing_fn, [{"ids": [0, 1]}, {"ids": [0]}])[1]
        [{'y': [2, 1]}, {'y': [2]}]
    """
    return column("document_frequency", x, vocab_size)


def cross(inputs: Sequence[Operand], separator: str = "_X_") -> Column:
    """Each combination of one string, integer or bool from each input, joined by `separator`.

    The last input varies fastest. The result is a list, unless every input is a scalar. Choose a
    separator that the values do not hold, or two combinations may come out alike.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.cross([inputs["car"], inputs["hours"]])}
        >>> fp.fit_transform(preprocessing_fn, [{"car": "cab", "hours": [8, 9]}])[1]
        [{'y': ['cab_X_8', 'cab_X_9']}]
    """
    return column("crossed_tokens", inputs, separator)


def cross_hashed(inputs: Sequence[Operand], num_buckets: int, key: int | None = None) -> Column:
    """A bucket for each combination of `cross`, without making the strings.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.cross_hashed([inputs["car"], inputs["hour"]], 100)}
        >>> fp.fit_transform(preprocessing_fn, [{"car": "cab", "hour": 8}])[1]
        [{'y': 4}]
    """
    options = {"buckets": num_buckets, "key": None if key is None else hash_key(key)}
    return column("crossed_ids", inputs, options)
