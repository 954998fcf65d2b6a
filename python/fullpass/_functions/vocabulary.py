"""Vocabularies, which turn tokens into ids, and tables, which turn keys into values."""

from __future__ import annotations

import os
from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import Any, Literal

from fullpass._column import Column, Operand, column
from fullpass._errors import TraceError
from fullpass._native import Expr
from fullpass._python_call import PythonCall, Rows, Sizes, run_on_data
from fullpass._strata import Unseen, policy
from fullpass._trace import call, call_many, current_trace


def vocabulary(
    x: Operand,
    *,
    top_k: int | None = None,
    frequency_threshold: float | None = None,
    vocab_filename: str | None = None,
    store_frequency: bool = False,
    reserved_tokens: Operand = None,
    weights: Operand = None,
    labels: Operand = None,
    use_adjusted_mutual_info: bool = False,
    min_diff_from_avg: float = 0.0,
    coverage_top_k: int | None = None,
    coverage_frequency_threshold: float | None = None,
    key_fn: Callable[[Any], Hashable] | None = None,
    fingerprint_shuffle: bool = False,
    file_format: Literal["text", "tfrecord_gzip"] = "text",
) -> Column:
    r"""The distinct tokens of `x` as a constant list, by falling score and then by falling bytes.

    A token's id is its position in the list. Nulls are skipped, and the list may be empty.

    - Each token gets a score: its count, its total of `weights`, or its mutual information with
      `labels`. In a tie, integers compare as their digits.
    - `top_k` and `frequency_threshold` then cut the list, and with a `key_fn` the `coverage_*`
      limits add the best tokens of each key.
    - `fingerprint_shuffle` sorts what is left.
    - `reserved_tokens` go in front, and leave the rest.

    With labels, let `n` be the weight of all rows, `x` a token's, `y` a label's and `c` that of
    both together. The score is the sum over labels of `c * log2(c * n / (x * y))`. A row with
    several labels counts once in `n` and `x`, and once under each label. Give each token once in a
    row, as `deduplicate_tensor_per_row` does.

    The file is written to `transform_fn/assets/` for trainers to read, and the transform keeps its
    own copy of the tokens. In a text file, a token's line breaks are written as `\n` and `\r`, so
    that line numbers stay ids; `"tfrecord_gzip"` holds any token as it is.

    Args:
        x: Strings or integers, in any shape.
        top_k: Keeps at most this many of the best tokens.
        frequency_threshold: Keeps only tokens whose score is at least this.
        vocab_filename: Names the vocabulary for `fitted.vocabulary`, and writes a file of that
            name beside the saved transform.
        store_frequency: Puts each token's score and a space before it in that file.
        reserved_tokens: Tokens that come first, as given, whether or not the data has them.
        weights: What each row or token counts for, in place of 1.
        labels: An integer or a list of them for each row. Tokens are then scored by their mutual
            information with it, and a row with a null label is left out.
        use_adjusted_mutual_info: Takes from that score what chance alone would give.
        min_diff_from_avg: A label adds to a token's score only if they meet at least this much
            more or less often than chance would have it.
        coverage_top_k: Also keeps this many of the best tokens of each key.
        coverage_frequency_threshold: The least score of a token that is kept for its key's sake.
        key_fn: Gives the key of a token. It runs while fitting, and is not needed afterwards.
        fingerprint_shuffle: Orders the tokens that are kept by their SHA-1.
        file_format: A token on each line, or in each record of a gzipped TFRecord file.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     words = fp.vocabulary(inputs["words"], reserved_tokens=["?"], vocab_filename="v")
        ...     return {"ids": fp.apply_vocabulary(inputs["words"], words, default_value=0)}
        >>> fp.analyze(preprocessing_fn, [{"words": ["to", "be", "to"]}]).vocabulary("v")
        ['?', 'to', 'be']
    """
    options = {
        "top_k": top_k,
        "frequency_threshold": frequency_threshold,
        "coverage_top_k": coverage_top_k,
        "coverage_frequency_threshold": coverage_frequency_threshold,
        "fingerprint_shuffle": fingerprint_shuffle,
        "information": information(use_adjusted_mutual_info, min_diff_from_avg),
    }
    reserved = None if reserved_tokens is None else _token_list(reserved_tokens, like=x)
    tokens, scores = call_many("vocabulary", x, weights, labels, reserved, keys_of(key_fn), options)
    if vocab_filename is not None:
        stored = scores if store_frequency else None
        current_trace().pipeline.vocabulary(vocab_filename, tokens, stored, file_format)
    return Column(tokens)


def apply_vocabulary(
    x: Operand, vocabulary: Operand, *, default_value: int = -1, num_oov_buckets: int = 0
) -> Column:
    """The position of each token of `x` in `vocabulary`. A null token stays null.

    A text file is read as TensorFlow reads it: a line ends with LF, CRLF or the end of the file, an
    empty line is an error, and a byte order mark is part of the first token.

    Args:
        x: Strings or integers, in any shape. An integer equals the string of its digits.
        vocabulary: The result of `fp.vocabulary`, a list of tokens, or the path of a file with a
            token on each line (or in each record, if its name ends with `.tfrecord.gz`). The file
            is read now, and the fitted transform does not need it.
        default_value: The id of a token that is not listed.
        num_oov_buckets: Gives such a token, by its hash, one of this many further ids instead.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.apply_vocabulary(inputs["size"], ["S", "M", "L"])}
        >>> fp.fit_transform(preprocessing_fn, [{"size": "L"}, {"size": "XL"}])[1]
        [{'y': 2}, {'y': -1}]
    """
    if isinstance(vocabulary, str | os.PathLike):
        path = os.fsdecode(vocabulary)
        if path.endswith(".tfrecord.gz"):
            vocabulary = call("read_vocabulary_file", path, "tfrecord_gzip")
        else:
            lines = call("read_vocabulary_file", path, "text")
            vocabulary = call("text_column", lines, {"file": path})
    tokens = _token_list(vocabulary, like=x)
    return column("apply_vocabulary", x, tokens, unknown(default_value, num_oov_buckets))


def compute_and_apply_vocabulary(
    x: Operand, *, default_value: int = -1, num_oov_buckets: int = 0, **options: Any
) -> Column:
    """`apply_vocabulary` with the `vocabulary` of `x`, which takes the other `options`.

    A null token stays null, and goes to no OOV bucket: `impute` it first to give it an id. Give a
    `vocab_filename` to read the tokens back with `fitted.vocabulary`.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.compute_and_apply_vocabulary(inputs["car"], num_oov_buckets=1)}
        >>> fitted = fp.analyze(preprocessing_fn, [{"car": "van"}, {"car": "cab"}, {"car": "van"}])
        >>> fitted.transform([{"car": "van"}, {"car": "cab"}, {"car": "bus"}, {"car": None}])
        [{'y': 0}, {'y': 1}, {'y': 2}, {'y': None}]
    """
    return apply_vocabulary(
        x, vocabulary(x, **options), default_value=default_value, num_oov_buckets=num_oov_buckets
    )


def lookup(
    x: Operand,
    mapping: Mapping[Any, Any] | tuple[Operand, Operand],
    default: Operand = None,
    *,
    unseen: Unseen = "null",
) -> Column:
    """The value of each key of `x`. A null key stays null.

    Args:
        x: Strings or integers, in any shape.
        mapping: A dict, or a list of keys and a list of values, which may come from analyzers.
        default: The value of a key that is not listed, as in `dict.get`.
        unseen: Without a `default`, what such a key gives: `"null"`, `"error"` or a value. With
            `unseen=x`, only the listed values are replaced.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"litres": fp.lookup(inputs["size"], {"S": 0.25, "L": 0.75}, default=0.5)}
        >>> fp.analyze(preprocessing_fn, [{"size": "S"}]).transform_row({"size": "M"})
        {'litres': 0.5}
    """
    if isinstance(mapping, Mapping):
        mapping = (list(mapping), list(mapping.values()))
    if not isinstance(mapping, tuple) or len(mapping) != 2:
        raise TraceError("the mapping must be a dict, or a pair of its keys and its values")
    keys, values = call_many("table_entries", _token_list(mapping[0], like=x), mapping[1])
    otherwise = policy(unseen) if default is None else call("expr", default)
    return column("table_get_or", keys, values, x, otherwise)


def unknown(default_value: int, num_oov_buckets: int) -> dict[str, int]:
    """What becomes of a token that is not listed, as the core reads it."""
    if num_oov_buckets < 0:
        raise TraceError(f"num_oov_buckets cannot be negative, but is {num_oov_buckets}")
    return {"buckets": num_oov_buckets} if num_oov_buckets else {"value": default_value}


def information(adjusted: bool, min_difference: float | None) -> dict[str, object]:
    """How tokens are scored against labels, as the core reads it."""
    least = "by_size" if min_difference is None else {"fixed": min_difference}
    return {"adjusted": bool(adjusted), "min_difference": least}


def keys_of(
    key_fn: Callable[[Any], Hashable] | None, present: Callable[[Any], Any] = lambda token: token
) -> Callable[[Expr], Expr] | None:
    """`key_fn` as a function from a constant list of tokens to a number for each one's key."""
    if key_fn is None:
        return None

    def number_keys(tokens: Iterable[Any]) -> list[int]:
        numbers: dict[Hashable, int] = {}
        return [numbers.setdefault(key_fn(present(token)), len(numbers)) for token in tokens]

    def kernel(inputs: list[Rows], rows: int, sizes: Sizes) -> list[list[int]]:
        [([tokens], _)] = inputs
        return [run_on_data(number_keys, tokens)]

    def keys(tokens: Expr) -> Expr:
        return PythonCall(key_fn, [tokens]).result(kernel, "int64", [call("lengths", tokens, 0)])

    return keys


def _token_list(tokens: Operand, like: Operand) -> Expr:
    """A list of tokens as a constant. An empty one has no dtype of its own."""
    listed = call("expr", tokens)
    return call("constant", [], call("expr", like).dtype) if listed.dims == [0] else listed
