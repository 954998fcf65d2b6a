"""tf.Transform's mappers for strings and lists of tokens."""

from __future__ import annotations

from typing import Any

from fullpass._errors import TraceError
from fullpass._trace import call, call_many
from fullpass.compat._registry import export
from fullpass.compat._tensors import (
    AnyTensor,
    Dense,
    Indices,
    Partition,
    RaggedTensor,
    SparseTensor,
    as_rows,
    constant_expr,
    convert,
    known,
)
from fullpass.compat._tf.sparse import sparse_argument
from fullpass.compat._tf.strings import text_argument, to_hash_bucket_fast, to_hash_bucket_strong


@export("tft.hash_strings")
def hash_strings(strings: Any, hash_buckets: Any, key: Any = None, name: str | None = None) -> Any:
    if key is None:
        return to_hash_bucket_fast(strings, hash_buckets)
    return to_hash_bucket_strong(strings, hash_buckets, key)


def _of_ngrams(function: str, tokens: Any, ngram_range: Any, separator: Any) -> SparseTensor:
    options = known(ngram_range, "ngram_range"), text_argument(separator, "the separator")
    return SparseTensor.of(call(function, sparse_argument(tokens).expr, *options))


@export("tft.ngrams")
def ngrams(tokens: Any, ngram_range: Any, separator: str, name: str | None = None) -> SparseTensor:
    return _of_ngrams("ngrams", tokens, ngram_range, separator)


@export("tft.bag_of_words")
def bag_of_words(
    tokens: Any, ngram_range: Any, separator: str, name: str | None = None
) -> SparseTensor:
    return _of_ngrams("bag_of_words", tokens, ngram_range, separator)


@export("tft.deduplicate_tensor_per_row")
def deduplicate_tensor_per_row(input_tensor: Any, name: str | None = None) -> SparseTensor:
    x = as_rows(convert(input_tensor))
    return SparseTensor.of(call("deduplicate_tensor_per_row", x.expr), x.lead)


@export("tft.word_count")
def word_count(tokens: Any, name: str | None = None) -> AnyTensor:
    x = convert(tokens)
    if isinstance(x, RaggedTensor):
        return x.row_lengths()
    if not isinstance(x, SparseTensor):
        raise TraceError(f"expected a sparse or ragged tensor, found {x!r}")
    return Dense(call("word_count", x.expr), x.lead)


@export("tft.tfidf")
def tfidf(
    x: Any, vocab_size: Any, smooth: bool = True, name: str | None = None
) -> tuple[SparseTensor, SparseTensor]:
    size = constant_expr(vocab_size, "vocab_size")
    terms, weights = call_many("tfidf", sparse_argument(x).expr, size, smooth)
    ids = SparseTensor.of(terms)
    return ids, ids.with_elements(weights)


def _for_each_token(function: str, x: Any, vocab_size: Any, *options: object) -> SparseTensor:
    ids = sparse_argument(x)
    result = call(function, ids.expr, constant_expr(vocab_size, "vocab_size"), *options)
    if ids.is_optional:
        return SparseTensor.of_parts(result, Indices(Partition(ids.expr)), ids.row_sizes)
    return ids.with_elements(result)


@export("tft.experimental.idf")
def idf(
    x: Any, vocab_size: Any, smooth: bool = True, add_baseline: bool = True, name: str | None = None
) -> SparseTensor:
    return _for_each_token("idf", x, vocab_size, {"smooth": smooth, "add_baseline": add_baseline})


@export("tft.experimental.document_frequency")
def document_frequency(x: Any, vocab_size: Any, name: str | None = None) -> SparseTensor:
    return _for_each_token("document_frequency", x, vocab_size)
