"""tf.Transform's counts of keys, histograms and densities."""

from __future__ import annotations

import math
from typing import Any

from fullpass._functions.distributions import edges_of
from fullpass._native import Expr
from fullpass._strata import strata
from fullpass._trace import call, call_many
from fullpass.compat._assets import TokenFile
from fullpass.compat._fitting import cast, result
from fullpass.compat._registry import export
from fullpass.compat._scopes import name_scope, scope_path
from fullpass.compat._tensors import AnyTensor, Dense, analyzed, constant_expr, convert
from fullpass.compat._tft.vocabulary import file_name

#: How far tf.Transform lowers every edge of a histogram.
_SLACK = 0.0001


def key_file_name(key_vocabulary_filename: str) -> str:
    """The name given, or for an empty one the default of the scope that is open."""
    return key_vocabulary_filename or file_name(f"vocab_{scope_path()}")


@export("tft.count_per_key")
def count_per_key(
    key: Any, key_vocabulary_filename: str | None = None, name: str | None = None
) -> Any:
    with name_scope(name or "count_per_key"):
        given = analyzed(key)
        # As text, integers come in tf.Transform's order: -3, 10, 100, 9.
        is_text = given.dtype in ("string", "bytes")
        text = given if is_text else call("as_string", given, {})
        parts = strata(text, text, for_file=key_vocabulary_filename is not None)
        counts, keys = call_many("size_by", *parts)
        if key_vocabulary_filename is not None:
            file = TokenFile(key_file_name(key_vocabulary_filename), "text", keys, counts)
            file.write()
            return file
        return result(keys if is_text else call("to_number", keys, given.dtype)), result(
            counts, name
        )


@export("tft.histogram")
def histogram(
    x: Any, boundaries: Any = None, categorical: bool = False, name: str | None = None
) -> tuple[Dense, Dense]:
    with name_scope(name or "histogram"):
        if categorical:
            keys, counts = count_per_key(x, name=name)
            return counts, keys
        values, edges = _values_and_edges(x, boundaries)
        lowered = call("expand_dims", call("binary", edges, "subtract", _SLACK, "fail"), 0)
        return result(call("histogram", values, edges, _SLACK), name), result(lowered)


@export("tft.estimated_probability_density")
def estimated_probability_density(
    x: Any, boundaries: Any = None, categorical: bool = False, name: str | None = None
) -> AnyTensor:
    with name_scope(name or "estimated_probability_density"):
        if categorical:
            return convert(x).with_elements(call("category_share", analyzed(x)))
        values, edges = _values_and_edges(x, boundaries)
        densities = call("estimated_probability_density", values, edges, _SLACK, 0.0)
        if not values.nullable:
            # No NaN is left to give a null, but the type does not know it.
            densities = call("fill_missing", densities, 0)
        return convert(x).with_elements(densities)


def _values_and_edges(x: Any, boundaries: Any) -> tuple[Expr, Expr]:
    """Both as float32, with each NaN put where tf.Transform counts it: in the first bin."""
    values = cast(analyzed(x), "float32")
    given = None if boundaries is None else constant_expr(boundaries, "boundaries")
    edges = call("cast_with", edges_of(values, given), "float32", "wrap")
    is_nan = call("unary", values, "is_nan", "fail")
    return call("choose", is_nan, -math.inf, values), edges
