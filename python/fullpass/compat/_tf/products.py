"""Products of small matrices and tensors."""

from __future__ import annotations

import functools
import string
from collections.abc import Sequence
from typing import Any

from fullpass._errors import TraceError
from fullpass._native import Expr
from fullpass._trace import call
from fullpass.compat._registry import export
from fullpass.compat._tensors import (
    AnyTensor,
    Lead,
    as_rows,
    convert_alike,
    known,
    mixes_rows,
    row_axis,
    wrap,
)
from fullpass.compat._tensors.arguments import known_list, not_sparse, row_by_row
from fullpass.compat._tf.arithmetic import binary
from fullpass.compat._tf.rearranging import matrix_transpose
from fullpass.compat._tf.reshaping import expand_dims, squeeze


@export("tf.matmul", "tf.linalg.matmul")
def matmul(
    a: Any,
    b: Any,
    transpose_a: bool = False,
    transpose_b: bool = False,
    adjoint_a: bool = False,
    adjoint_b: bool = False,
    a_is_sparse: bool = False,
    b_is_sparse: bool = False,
    output_type: None = None,
    grad_a: bool = False,
    grad_b: bool = False,
    name: str | None = None,
) -> AnyTensor:
    left, right = map(not_sparse, convert_alike(a, b))
    if left.ndim < 2 or right.ndim < 2:
        raise TraceError(f"expected matrices, found the shapes {left.shape} and {right.shape}")
    row_axis(left, -2 if transpose_a or adjoint_a else -1, "tft.covariance")
    for axis in (-2, -1):
        row_axis(right, axis, "tft.covariance")
    left = matrix_transpose(left) if transpose_a or adjoint_a else left
    right = matrix_transpose(right) if transpose_b or adjoint_b else right
    columns = [x for x in (left, right) if x.lead is not Lead.NONE]
    if len(columns) == 2:
        left, right = columns = row_by_row(columns)
        if left.ndim != right.ndim:
            raise mixes_rows()
    elif columns and max(x.ndim for x in (left, right) if x.lead is Lead.NONE) >= max(
        3, columns[0].ndim
    ):
        raise mixes_rows()
    return wrap(call("matmul", left.expr, right.expr), columns[0].lead if columns else Lead.NONE)


@export("tf.linalg.matvec")
def matvec(
    a: Any,
    b: Any,
    transpose_a: bool = False,
    adjoint_a: bool = False,
    a_is_sparse: bool = False,
    b_is_sparse: bool = False,
    name: str | None = None,
) -> AnyTensor:
    matrix, vector = convert_alike(a, b)
    return squeeze(matmul(matrix, expand_dims(vector, -1), transpose_a or adjoint_a), -1)


@export("tf.tensordot", "tf.linalg.tensordot")
def tensordot(a: Any, b: Any, axes: Any, name: str | None = None) -> AnyTensor:
    left, right = map(not_sparse, convert_alike(a, b))
    axes = known(axes, "axes")
    pairs = axes if isinstance(axes, list) else [range(-axes, 0), range(axes)]
    if right.lead is not Lead.NONE:
        raise mixes_rows("tft.covariance")
    ours, theirs = (
        [row_axis(x, axis) for axis in known_list(listed, "axes")]
        for x, listed in zip((left, right), pairs, strict=True)
    )
    free, kept = _other_axes(left.expr, ours), _other_axes(right.expr, theirs)
    vectors = _merged(call("transpose", left.expr, free + ours), len(free), len(ours))
    matrix = _merged(call("transpose", right.expr, theirs + kept), 0, len(theirs))
    product = call("matmul", vectors, _merged(matrix, 1, len(kept)))
    sizes = [call("size_of_axis", right.expr, axis) for axis in kept]
    return wrap(call("reshape_axes", product, [len(free), len(free) + 1], sizes), left.lead)


def _other_axes(x: Expr, axes: Sequence[int]) -> list[int]:
    return [axis for axis in range(len(x.dims)) if axis not in axes]


def _merged(x: Expr, first: int, count: int) -> Expr:
    """`x` with `count` axes, or none, made one."""
    return call("reshape_axes", x, [first, first + count], [-1])


@export("tf.einsum", "tf.linalg.einsum")
def einsum(equation: str, *inputs: Any, optimize: str = "greedy", name: str | None = None) -> Any:
    tensors = [as_rows(not_sparse(x)) for x in convert_alike(*inputs)]
    terms, result = _parse(equation, tensors)
    batch = {term[0] for term, x in zip(terms, tensors, strict=True) if x.lead is Lead.ROWS}
    terms = [term[x.lead is Lead.ROWS :] for term, x in zip(terms, tensors, strict=True)]
    if batch and (batch != set(result[:1]) or result[0] in "".join(terms)):
        raise mixes_rows()
    kept = result[len(batch) :]
    letters = kept + "".join(sorted(set("".join(terms)) - set(kept)))

    def aligned(x: AnyTensor, term: str) -> Expr:
        expr = call("transpose", x.expr, [term.index(c) for c in letters if c in term])
        for axis, letter in enumerate(letters):
            expr = expr if letter in term else call("expand_dims", expr, axis)
        return expr

    product = functools.reduce(lambda a, b: binary(a, "multiply", b), map(aligned, tensors, terms))
    options = {"axes": list(range(len(kept), len(letters))), "overflow": "wrap"}
    return wrap(call("reduce", product, "sum", options), Lead.ROWS if batch else Lead.NONE)


def _parse(equation: str, tensors: Sequence[AnyTensor]) -> tuple[list[str], str]:
    """A letter for each axis of each operand and of the result, an ellipsis spelled out."""
    operands, arrow, result = equation.replace(" ", "").partition("->")
    terms = operands.split(",")
    if len(terms) != len(tensors):
        raise TraceError(f"{equation!r} does not have {len(tensors)} operands")
    counts = [x.ndim - len(t) + 3 if "..." in t else 0 for t, x in zip(terms, tensors, strict=True)]
    spare = "".join(c for c in string.ascii_letters if c not in equation)[: max(counts)]
    if not arrow:
        once = sorted(c for c in operands if c.isalpha() and operands.count(c) == 1)
        result = "..." + "".join(once)
    terms = [t.replace("...", spare[len(spare) - n :]) for t, n in zip(terms, counts, strict=True)]
    result = result.replace("...", spare)
    if [len(term) for term in terms] != [x.ndim for x in tensors] or set(result) - {
        *"".join(terms)
    }:
        raise TraceError(f"{equation!r} does not fit the shapes of its operands")
    if any(len(set(term)) != len(term) for term in (*terms, result)):
        raise TraceError(f"a letter repeated in one term of {equation!r} is not supported")
    return terms, result
