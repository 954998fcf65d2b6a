"""tf.Transform's scalers."""

from __future__ import annotations

from typing import Any

from fullpass._strata import write_bounds, write_moments
from fullpass._trace import call
from fullpass.compat._fitting import by_key, by_position, float_dtype
from fullpass.compat._registry import export
from fullpass.compat._scopes import name_scope
from fullpass.compat._tensors import AnyTensor, convert, known
from fullpass.compat._tft.distributions import key_file_name


@export("tft.scale_to_z_score")
def scale_to_z_score(
    x: Any, elementwise: bool = False, name: str | None = None, output_dtype: Any = None
) -> AnyTensor:
    with name_scope(name or "scale_to_z_score"):
        dtype = float_dtype(x, output_dtype)
        scaled = call("scale_to_z_score_by", *by_position(x, elementwise, dtype), dtype)
        return convert(x).with_elements(scaled)


@export("tft.scale_to_z_score_per_key")
def scale_to_z_score_per_key(
    x: Any,
    key: Any,
    elementwise: bool = False,
    key_vocabulary_filename: str | None = None,
    name: str | None = None,
    output_dtype: Any = None,
) -> AnyTensor:
    with name_scope(name or "scale_to_z_score_per_key"):
        dtype, for_file = float_dtype(x, output_dtype), key_vocabulary_filename is not None
        parts = by_key(x, key, dtype, elementwise=elementwise, for_file=for_file)
        if key_vocabulary_filename is not None:
            write_moments(parts, key_file_name(key_vocabulary_filename), dtype)
        return convert(x).with_elements(call("scale_to_z_score_by", *parts, dtype))


@export("tft.scale_by_min_max")
def scale_by_min_max(
    x: Any,
    output_min: float = 0.0,
    output_max: float = 1.0,
    elementwise: bool = False,
    name: str | None = None,
) -> AnyTensor:
    with name_scope(name or "scale_by_min_max"):
        bounds = known([output_min, output_max], "the output range")
        scaled = call("scale_by_min_max_by", *by_position(x, elementwise, "float32"), *bounds)
        return convert(x).with_elements(scaled)


@export("tft.scale_by_min_max_per_key")
def scale_by_min_max_per_key(
    x: Any,
    key: Any,
    output_min: float = 0.0,
    output_max: float = 1.0,
    elementwise: bool = False,
    key_vocabulary_filename: str | None = None,
    name: str | None = None,
) -> AnyTensor:
    with name_scope(name or "scale_by_min_max_per_key"):
        for_file = key_vocabulary_filename is not None
        parts = by_key(x, key, "float32", elementwise=elementwise, for_file=for_file)
        if key_vocabulary_filename is not None:
            with name_scope("min_and_max_per_key"):
                write_bounds(parts, key_file_name(key_vocabulary_filename))
        bounds = known([output_min, output_max], "the output range")
        return convert(x).with_elements(call("scale_by_min_max_by", *parts, *bounds))


@export("tft.scale_to_0_1")
def scale_to_0_1(x: Any, elementwise: bool = False, name: str | None = None) -> AnyTensor:
    return scale_by_min_max(x, 0.0, 1.0, elementwise, name or "scale_to_0_1")


@export("tft.scale_to_0_1_per_key")
def scale_to_0_1_per_key(
    x: Any,
    key: Any,
    elementwise: bool = False,
    key_vocabulary_filename: str | None = None,
    name: str | None = None,
) -> AnyTensor:
    scope = name or "scale_to_0_1_per_key"
    return scale_by_min_max_per_key(x, key, 0.0, 1.0, elementwise, key_vocabulary_filename, scope)


@export("tft.scale_to_gaussian")
def scale_to_gaussian(
    x: Any, elementwise: bool = False, name: str | None = None, output_dtype: Any = None
) -> AnyTensor:
    with name_scope(name or "scale_to_gaussian"):
        dtype = float_dtype(x, output_dtype)
        scaled = call("scale_to_gaussian_by", *by_position(x, elementwise, dtype), "coarse", dtype)
        return convert(x).with_elements(scaled)
