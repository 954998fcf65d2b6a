"""tf.Transform's mappers that turn tokens into ids."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import Any

from fullpass._column import Column
from fullpass._errors import TraceError
from fullpass._functions.vocabulary import unknown
from fullpass._native import Expr
from fullpass._trace import call
from fullpass.compat._assets import TokenFile, note_use, token_file
from fullpass.compat._registry import export
from fullpass.compat._scopes import name_scope
from fullpass.compat._tensors import DType, constant_expr, convert, dtypes, elementwise, known
from fullpass.compat._tf.lookup import parsed
from fullpass.compat._tft.vocabulary import approximate_vocabulary, vocabulary


@export("tft.apply_vocabulary")
def apply_vocabulary(
    x: Any,
    deferred_vocab_filename_tensor: Any,
    *,
    default_value: Any = -1,
    num_oov_buckets: int = 0,
    lookup_fn: Callable[[Any, Any], tuple[Any, Any]] | None = None,
    file_format: str = "text",
    name: str | None = None,
) -> Any:
    source = deferred_vocab_filename_tensor
    with name_scope("apply_vocab" if name is None else name):
        if lookup_fn is None:
            tokens = _tokens(source, file_format, convert(x).dtype)
            return _ids(x, tokens, default_value, num_oov_buckets)
        ids, size = lookup_fn(x, source)
    default = None if num_oov_buckets > 0 else _integer(default_value, "default_value")
    return _declared(ids, _integer(size, "the size that lookup_fn returns"), default)


@export("tft.compute_and_apply_vocabulary")
def compute_and_apply_vocabulary(
    x: Any,
    *,
    default_value: Any = -1,
    top_k: int | None = None,
    frequency_threshold: float | None = None,
    num_oov_buckets: int = 0,
    vocab_filename: str | None = None,
    weights: Any = None,
    labels: Any = None,
    use_adjusted_mutual_info: bool = False,
    min_diff_from_avg: float | None = 0.0,
    coverage_top_k: int | None = None,
    coverage_frequency_threshold: float | None = None,
    key_fn: Callable[[bytes], Hashable] | None = None,
    fingerprint_shuffle: bool = False,
    file_format: str = "text",
    store_frequency: bool = False,
    reserved_tokens: Any = None,
    name: str | None = None,
) -> Any:
    x = _without_spaces(x) if store_frequency and file_format == "text" else x
    with name_scope("compute_and_apply_vocabulary" if name is None else name):
        file = vocabulary(
            x,
            top_k=top_k,
            frequency_threshold=frequency_threshold,
            vocab_filename=vocab_filename,
            store_frequency=store_frequency,
            reserved_tokens=reserved_tokens,
            weights=weights,
            labels=labels,
            use_adjusted_mutual_info=use_adjusted_mutual_info,
            min_diff_from_avg=min_diff_from_avg,
            coverage_top_k=coverage_top_k,
            coverage_frequency_threshold=coverage_frequency_threshold,
            key_fn=key_fn,
            fingerprint_shuffle=fingerprint_shuffle,
            file_format=file_format,
        )
    return _ids(x, file.tokens, default_value, num_oov_buckets)


@export("tft.experimental.compute_and_apply_approximate_vocabulary")
def compute_and_apply_approximate_vocabulary(
    x: Any,
    *,
    default_value: Any = -1,
    top_k: Any = None,
    num_oov_buckets: int = 0,
    vocab_filename: str | None = None,
    weights: Any = None,
    file_format: str = "text",
    store_frequency: bool = False,
    reserved_tokens: Any = None,
    name: str | None = None,
) -> Any:
    x = _without_spaces(x) if store_frequency and file_format == "text" else x
    with name_scope("compute_and_apply_approximate_vocabulary" if name is None else name):
        file = approximate_vocabulary(
            x,
            top_k,
            vocab_filename=vocab_filename,
            store_frequency=store_frequency,
            reserved_tokens=reserved_tokens,
            weights=weights,
            file_format=file_format,
            name=name,
        )
    return _ids(x, file.tokens, default_value, num_oov_buckets)


def _tokens(source: Any, file_format: str, dtype: DType) -> Expr:
    """The tokens of a vocabulary of either dialect, or of the user's file."""
    if isinstance(source, Column):
        return call("expr", source)
    file = token_file(source, file_format)
    if file.scores is not None:
        raise TraceError(
            f"{file.name} has a count on each line, so no token would be found in it; compute "
            "the vocabulary without store_frequency, or use tft.compute_and_apply_vocabulary"
        )
    if isinstance(source, TokenFile):
        return file.tokens
    note_use(file)
    is_text = file_format == "text"
    lines = call("text_column", file.tokens, {"file": file.name}) if is_text else file.tokens
    return parsed(lines, dtypes.int64, file.name) if dtype.is_integer else lines


def _ids(x: Any, tokens: Expr, default_value: Any, num_oov_buckets: int) -> Any:
    buckets = max(known(num_oov_buckets, "num_oov_buckets"), 0)
    default = _integer(-1 if buckets else default_value, "default_value")
    if default.is_known:
        others = unknown(default.value, buckets)
        return elementwise(lambda x: call("apply_vocabulary", x, tokens, others), x, keep_ids=True)
    positions = call("positions", tokens, 0)
    ids = elementwise(lambda x: call("table_get", tokens, positions, x, default), x)
    return _declared(ids, call("lengths", tokens, 0), default)


def _declared(ids: Any, size: Expr, default: Expr | None) -> Any:
    """`ids`, declaring that each is below `size` or is the `default`."""
    least, most = call("expr", 0), call("binary", size, "subtract", 1, "fail")
    if default is not None:
        least = call("binary", least, "minimum", default, "fail")
        most = call("binary", most, "maximum", default, "fail")
    return elementwise(lambda ids: ids.with_ids(least, most), ids, keep_ids=True)


def _integer(value: Any, what: str) -> Expr:
    expr = constant_expr(value, what, dtypes.int64)
    if expr.dims or not convert(expr).dtype.is_integer:
        raise TraceError(f"{what} must be one integer, not {expr}")
    return call("cast_with", expr, "int64", "fail")


def _without_spaces(x: Any) -> Any:
    """In a file with counts, a space ends the count, so tf.Transform spells out the others."""
    if convert(x).dtype is not dtypes.string:
        return x
    return elementwise(lambda x: call("regex_replace", x, " ", "__SPACE__", True), x)
