"""tf.Transform's vocabularies."""

from __future__ import annotations

import re
from typing import Any

from fullpass._functions.vocabulary import unknown
from fullpass._native import Expr
from fullpass._trace import call, call_many, current_trace
from fullpass.compat._registry import export
from fullpass.compat._scopes import name_scope, scope_path
from fullpass.compat._tensors import analyzed, elementwise, known


@export("tft.vocabulary")
def vocabulary(
    x: Any,
    *,
    top_k: int | None = None,
    frequency_threshold: float | None = None,
    vocab_filename: str | None = None,
    store_frequency: bool = False,
    weights: Any = None,
    file_format: str = "text",
    name: str | None = None,
) -> Expr:
    options = {
        "top_k": None if top_k is None else int(top_k),
        "frequency_threshold": frequency_threshold,
        "lines_only": file_format == "text",
        "placeholder": True,
    }
    weights = None if weights is None else analyzed(weights)
    tokens, scores = call_many("vocabulary", analyzed(x), weights, options)
    with name_scope("vocabulary" if name is None else name):
        if vocab_filename is None:
            vocab_filename = ("vocab_frequency_" if store_frequency else "vocab_") + scope_path()
    file_name = re.sub(r"[-\s]+", "-", re.sub(r"[^\w\s-]", "_", vocab_filename).strip())
    stored = scores if store_frequency else None
    current_trace().pipeline.vocabulary(file_name, tokens, stored, file_format)
    return tokens


@export("tft.apply_vocabulary")
def apply_vocabulary(
    x: Any,
    deferred_vocab_filename_tensor: Any,
    *,
    default_value: Any = -1,
    num_oov_buckets: int = 0,
    file_format: str = "text",
    name: str | None = None,
) -> Any:
    others = unknown(known(default_value, "default_value"), max(num_oov_buckets, 0))
    return elementwise(
        lambda tokens: call("apply_vocabulary", tokens, deferred_vocab_filename_tensor, others),
        x,
        keep_ids=True,
    )


@export("tft.compute_and_apply_vocabulary")
def compute_and_apply_vocabulary(
    x: Any,
    *,
    default_value: Any = -1,
    num_oov_buckets: int = 0,
    name: str | None = None,
    **options: Any,
) -> Any:
    with name_scope("compute_and_apply_vocabulary" if name is None else name):
        tokens = vocabulary(x, **options)
    return apply_vocabulary(x, tokens, default_value=default_value, num_oov_buckets=num_oov_buckets)
