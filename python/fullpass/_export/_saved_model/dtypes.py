"""How each dtype is held, and what becomes of a value that it cannot hold."""

from __future__ import annotations

from collections.abc import Callable

import tensorflow as tf

from fullpass._export._graph import integer_range
from fullpass._export._saved_model.column import Tensor
from fullpass._export._saved_model.vectors import outside

Guard = Callable[[Tensor, Tensor, str], Tensor]

_STORAGE = {
    "bool": tf.bool,
    "float32": tf.float32,
    "float64": tf.float64,
    "string": tf.string,
    "bytes": tf.string,
}


def storage(dtype: str) -> tf.DType:
    return _STORAGE.get(dtype, tf.int64)


def wide(values: Tensor) -> Tensor:
    return tf.cast(values, tf.float64)


def wrap(values: Tensor, dtype: str) -> Tensor:
    """The low bits that an integer of this width has."""
    return tf.cast(tf.cast(values, dtype), tf.int64)


def held(
    guard: Guard,
    values: Tensor,
    dtype: str,
    overflow: str = "fail",
    estimate: Callable[[], Tensor] | None = None,
) -> Tensor:
    """Integers as `dtype` holds them: wrapped, or else refused if they do not fit.

    `int64` arithmetic has already wrapped by a multiple of 2^64, which the same arithmetic in
    floats, the `estimate`, gives away.
    """
    if overflow == "wrap":
        return wrap(values, dtype)
    problem = f"a value does not fit in {dtype}"
    if estimate is not None:
        values = guard(values, tf.abs(estimate() - wide(values)) > 2.0**62, problem)
    if dtype != "int64":
        values = guard(values, outside(values, *integer_range(dtype)), problem)
    return values


def valid_text(guard: Guard, values: Tensor) -> Tensor:
    mended = tf.strings.unicode_transcode(values, "UTF-8", "UTF-8", errors="ignore")
    return guard(values, tf.not_equal(mended, values), "a value is not UTF-8")
