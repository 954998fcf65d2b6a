"""tf.Transform's analyzers that make vocabularies."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Hashable
from typing import Any

from fullpass import _native
from fullpass._errors import TraceError
from fullpass._functions.vocabulary import information, keys_of
from fullpass._native import Expr
from fullpass._trace import call, call_many, current_trace
from fullpass.compat._assets import TokenFile
from fullpass.compat._registry import export
from fullpass.compat._scopes import name_scope, scope_path
from fullpass.compat._tensors import (
    AnyTensor,
    Dense,
    Lead,
    Padded,
    analyzed,
    as_rows,
    constant_expr,
    convert,
    dtypes,
    known,
    wrap,
)
from fullpass.compat._tensors.stacked import Stacked


class _Vocabularies(dict[str, TokenFile]):
    """A trace's vocabularies, by the `vocab_filename` that each was given."""


@export("tft.vocabulary")
def vocabulary(
    x: Any,
    *,
    top_k: int | None = None,
    frequency_threshold: float | None = None,
    vocab_filename: str | None = None,
    store_frequency: bool = False,
    reserved_tokens: Any = None,
    weights: Any = None,
    labels: Any = None,
    use_adjusted_mutual_info: bool = False,
    min_diff_from_avg: float | None = None,
    coverage_top_k: int | None = None,
    coverage_frequency_threshold: float | None = None,
    key_fn: Callable[[bytes], Hashable] | None = None,
    fingerprint_shuffle: bool = False,
    file_format: str = "text",
    name: str | None = None,
) -> TokenFile:
    if convert(x).dtype is dtypes.bool:
        raise TraceError("tokens must be strings or integers, not bool; use tf.cast")
    if weights is None and labels is None:
        x = _counted(convert(x), drops_blanks=file_format == "text")
    if labels is None:
        (tokens, weights), example_axes = _weighted(x, weights), 0
    else:
        tokens, weights, labels, example_axes = _labelled(x, weights, labels)
    options = {
        "top_k": _top_k(top_k),
        "frequency_threshold": _threshold(frequency_threshold),
        "coverage_top_k": _top_k(coverage_top_k),
        "coverage_frequency_threshold": _threshold(coverage_frequency_threshold),
        "fingerprint_shuffle": bool(fingerprint_shuffle),
        "information": information(use_adjusted_mutual_info, min_diff_from_avg)
        | {"example_axes": example_axes},
        "lines_only": file_format == "text",
        "placeholder": True,
    }
    if reserved_tokens is not None:
        reserved_tokens = constant_expr(reserved_tokens, "reserved_tokens", dtypes.string)
    keys = keys_of(key_fn, _as_bytes)
    tokens, scores = call_many(
        "vocabulary", tokens, weights, labels, reserved_tokens, keys, options
    )

    with name_scope("vocabulary" if name is None else name):
        default = ("vocab_frequency_" if store_frequency else "vocab_") + scope_path()
    key = file_name(default) if vocab_filename is None else vocab_filename
    file = TokenFile(file_name(key), file_format, tokens, scores if store_frequency else None)
    current_trace().pipeline.asset_key(os.path.basename(key), file.write())
    current_trace().state(_Vocabularies)[key] = file
    return file


@export("tft.experimental.approximate_vocabulary")
def approximate_vocabulary(
    x: Any,
    top_k: int,
    *,
    vocab_filename: str | None = None,
    store_frequency: bool = False,
    reserved_tokens: Any = None,
    weights: Any = None,
    file_format: str = "text",
    name: str | None = None,
) -> TokenFile:
    with name_scope("approximate_vocabulary" if name is None else name):
        # These prefixes look swapped, but trainers open the files by these names.
        default = ("approx_vocab_" if store_frequency else "approx_vocab_frequency_") + scope_path()
        return vocabulary(
            x,
            top_k=top_k,
            vocab_filename=file_name(default) if vocab_filename is None else vocab_filename,
            store_frequency=store_frequency,
            reserved_tokens=reserved_tokens,
            weights=weights,
            file_format=file_format,
        )


@export("tft.experimental.get_vocabulary_size_by_name")
def get_vocabulary_size_by_name(vocab_filename: str) -> Dense:
    files = current_trace().state(_Vocabularies)
    if vocab_filename not in files:
        missing = _native.no_such("vocabulary", str(vocab_filename), list(files))
        raise TraceError(f"{missing} (only those computed before this line count)")
    return Dense(call("lengths", files[vocab_filename].tokens, 0), Lead.NONE)


def file_name(name: str) -> str:
    """`name`, less what tf.Transform does not allow in the name of a file."""
    return re.sub(r"[-\s]+", "-", re.sub(r"[^\w\s-]", "_", name).strip())


def _top_k(given: Any) -> int | None:
    return None if given is None else int(given)


def _threshold(given: Any) -> float | None:
    threshold = None if given is None else float(known(given, "a frequency threshold"))
    if threshold is not None and threshold < 0:
        raise TraceError(f"a frequency threshold cannot be negative, but is {threshold}")
    return threshold


def _as_bytes(token: str | bytes | int) -> bytes:
    return token if isinstance(token, bytes) else str(token).encode()


def _counted(x: AnyTensor, *, drops_blanks: bool) -> AnyTensor:
    """The tokens of `x` that can enter a vocabulary, where those do not depend on the batch."""
    if isinstance(x, Stacked):
        return x.swapped
    if isinstance(x, Padded) and drops_blanks and x.pad is not None and x.pad.is_known:
        return wrap(x.lists, x.lead) if x.pad.value in ("", b"") else x
    return x


def _weighted(x: Any, weights: Any) -> tuple[Expr, Expr | None]:
    """The tokens and their weights, which pair up in order whatever their shapes."""
    if weights is None:
        return analyzed(x), None
    tokens, weights = analyzed(x), analyzed(weights)
    if tokens.dims and weights.dims:
        return call("flatten", tokens, 0, -1), call("flatten", weights, 0, -1)
    return tokens, weights


def _labelled(x: Any, weights: Any, labels: Any) -> tuple[Expr, Expr | None, Expr, int]:
    """The tokens, weights and labels, and the number of axes in a row that list its examples."""
    tensors = [convert(given) for given in (x, labels, weights) if given is not None]
    for tensor in tensors:
        analyzed(tensor)
    is_by_row = any(tensor.lead is Lead.ROWS for tensor in tensors)
    tokens, labels, *weights = [(as_rows(t) if is_by_row else t).expr for t in tensors]
    if not tensors[1].dtype.is_integer:
        raise TraceError(f"labels must be integers, not {labels.dtype}; use tf.cast")
    # To tf.Transform, the label -1 is no label.
    labels = call("expand_dims", call("cast_with", labels.without_sparse(), "int64", "fail"), -1)
    labels = call("boolean_mask", labels, call("compare", labels, "not_equal", -1), None)
    return tokens, weights[0] if weights else None, labels, int(not is_by_row)
