"""How features enter and leave the model, which has neither nulls nor ragged axes.

Each dtype has one *marker*, which stands for a null and pads a list. docs/exports.md promises this.
"""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace
from typing import Any

import numpy as np

from fullpass._export._graph import Node, Output, Type
from fullpass._export._onnx.model import Port
from fullpass._export._onnx.step import NESTED_LISTS, outside
from fullpass._export._onnx.tensor import Tensor, replacing, unless
from fullpass._export._onnx.value import Value, held_as

# What TFX puts after the name of a transformed feature.
_SUFFIX = "_xf"


def has_markers(ty: Type) -> bool:
    return ty.nullable or ty.is_ragged


def carried_as(ty: Type) -> np.dtype[Any]:
    """A narrow integer or a bool has no value to spare for a marker, and so becomes an int64."""
    if ty.is_text or ty.is_float:
        return held_as(ty)
    return np.dtype(np.int64 if has_markers(ty) or ty.dtype == "timestamp" else ty.dtype)


def marker(ty: Type) -> Any:
    return b"" if ty.is_text else np.nan if ty.is_float else np.iinfo(np.int64).min


def input_port(node: Node) -> Port:
    if None in node.type.dims[1:]:
        node.refuse(NESTED_LISTS.replace("with resize", "in the schema"))
    return Port(node.name, node.name, node.type.dims, Tensor("input", carried_as(node.type)))


def read(ty: Type, port: Port) -> Value:
    given = port.tensor
    value = Value(given, ty.dims)
    if has_markers(ty):
        marked = given.is_nan() if ty.is_float else given.equals(marker(ty))
        value = replace(value, nulls=marked if ty.nullable else None)
        if ty.is_ragged:
            value = value.with_lengths(0, _lengths(~marked, len(ty.dims)))
    data = value.data
    if given.dtype == np.int64 and ty.dtype != "int64":
        fails = replacing(value.gaps, False, outside(ty.dtype, data))
        data = unless(fails, f"input '{port.name}': a value does not fit in {ty.dtype}", data)
    return replace(value, data=data.cast(held_as(ty)))


def _lengths(is_present: Tensor, rank: int) -> Tensor:
    """Each list ends at its last item that holds anything but markers."""
    held = is_present.count(*range(2, rank + 1)) if rank > 1 else is_present.cast(np.int64)
    return (held.indexed("CumSum", 1, reverse=1) > 0).count(1)


def output_port(output: Output, value: Value, name: str) -> Port:
    ty = output.node.type
    data = replacing(value.gaps, marker(ty), value.data.cast(carried_as(ty)))
    return Port(name, output.name, ty.dims, data)


def output_names(outputs: list[str], inputs: Collection[str]) -> list[str]:
    """ONNX has one namespace for both, so an output with an input's name takes a suffix."""
    taken, names = {*inputs, *outputs}, []
    for name in outputs:
        if name in inputs:
            while name in taken:
                name += _SUFFIX
            taken.add(name)
        names.append(name)
    return names
