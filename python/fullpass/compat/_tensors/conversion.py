"""Reading a function's arguments as TensorFlow would."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextvars import ContextVar
from typing import Any

from fullpass._errors import TraceError
from fullpass._native import Expr
from fullpass._trace import call
from fullpass.compat._registry import resolve
from fullpass.compat._tensors import dtypes
from fullpass.compat._tensors.base import AnyTensor, Dense, Lead, Symbolic, Tensor
from fullpass.compat._tensors.dtypes import DType, as_dtype
from fullpass.compat._tensors.sizes import Packed, Size
from fullpass.compat._tensors.tensor_shape import Dimension, TensorShape

#: What axis 0 of a `fullpass.Column` is taken to be. Inside `tf.map_fn` it is one row.
column_lead: ContextVar[Lead] = ContextVar("column_lead", default=Lead.ROWS)


def convert(value: Any, dtype: Any = None, *, hint: DType | None = None) -> AnyTensor:
    """A tensor, `fullpass.Column`, NumPy value, plain value or list of those as a tensor.

    The result must have `dtype`. Plain and NumPy values take the `hint` if they can; otherwise
    Python's integers are int32 and its floats float32.
    """
    wanted = None if dtype is None else as_dtype(dtype)
    if isinstance(value, AnyTensor):
        tensor = value
    elif _is_traced(value):
        tensor = _from_native(call("expr", value))
    elif _holds_traced(value):
        tensor = _stack(convert_alike(*value, hint=wanted or hint))
    else:
        tensor = Dense(_constant(value, wanted or hint), Lead.NONE)
    if wanted is not None and tensor.dtype is not wanted:
        raise TraceError(f"expected {wanted.name}, found {tensor.dtype.name}; use tf.cast")
    return tensor


def convert_alike(*values: Any, hint: DType | None = None) -> list[AnyTensor]:
    """`convert` for values that must have one dtype: that of the first tensor among them."""
    typed = next((value for value in values if _holds_traced(value)), None)
    if typed is None:
        typed = next((value for value in values if hasattr(value, "dtype")), None)
    else:
        hint = None
    if typed is not None:
        hint = convert(typed, hint=hint).dtype
    tensors = [convert(value, hint=hint) for value in values]
    if typed is None and (floats := [x.dtype for x in tensors if x.dtype.is_floating]):
        tensors = [convert(value, hint=floats[0]) for value in values]
    for other in tensors[1:]:
        if other.dtype is not tensors[0].dtype:
            names = f"{tensors[0].dtype.name} with {other.dtype.name}"
            raise TraceError(f"cannot combine {names}; use tf.cast on one of them")
    return tensors


def constant_expr(value: Any, what: str, hint: DType | None = None) -> Expr:
    """An argument that has no batch axis. It may await an analyzer, or be a row of `tf.map_fn`."""
    tensor = convert(value, hint=hint)
    if tensor.lead is not Lead.NONE:
        raise TraceError(f"{what} must be the same for every row")
    return tensor.expr


def known(value: Any, what: str) -> Any:
    """An argument that must be known while tracing, as a plain value or nested list."""
    if _is_traced(value):
        expr = constant_expr(value, what)
        if not expr.is_known:
            raise TraceError(f"{what} must be known while tracing, not computed from the data")
        return expr.value
    if isinstance(value, list | tuple | range | TensorShape):
        return [known(item, what) for item in value]
    return value.tolist() if hasattr(value, "tolist") else value


def analyzed(value: Any) -> Expr:
    """The values that an analyzer reads from its argument."""
    tensor = convert(value)
    elements = tensor.elements
    if tensor.lead is Lead.NONE:
        raise TraceError(
            "an analyzer reads a column, not a constant"
            if elements.is_constant
            else "an analyzer cannot be called inside tf.map_fn; call it before"
        )
    return elements


def blank(dtype: DType, given: Any = None) -> Expr:
    """The `given` value to fill with, or else TensorFlow's own: 0, false or the empty string."""
    if given is None:
        given = "" if dtype is dtypes.string else False if dtype.is_bool else 0
    return constant_expr(convert(given, dtype), "the value to fill with")


def sizes_of(shape: Any) -> list[Size]:
    """The entries of a shape argument. One that is known while tracing is a number."""
    if _is_traced(shape) or hasattr(shape, "tolist"):
        shape = convert(shape)
    entries = [shape] if isinstance(shape, int) or getattr(shape, "ndim", 1) == 0 else shape
    return [_size(entry) for entry in entries]


def pack(sizes: Sequence[Size], dtype: DType) -> AnyTensor:
    """A shape as a tensor of `dtype`."""
    cast = resolve("tf.cast")
    return convert([size if isinstance(size, int) else cast(size, dtype) for size in sizes], dtype)


def _size(entry: Any) -> Size:
    if entry is None:
        raise TraceError("a size cannot be None; use -1 or tf.shape(x)[0] for the batch")
    if isinstance(entry, int):
        return entry
    size = convert(entry)
    if not isinstance(size, Tensor) or size.ndim or not size.dtype.is_integer:
        raise TraceError(f"a size is one integer, not {size!r}")
    return int(size) if isinstance(size, Dense) and size.expr.is_known else size


def _is_traced(value: object) -> bool:
    return isinstance(value, Expr) or hasattr(value, "__fullpass_expr__")


def _holds_traced(value: object) -> bool:
    return _is_traced(value) or any(map(_is_traced, _leaves(value)))


def _leaves(value: Any) -> Iterator[Any]:
    if isinstance(value, list | tuple):
        for item in value:
            yield from _leaves(item)
    else:
        yield value


def _from_native(expr: Expr) -> AnyTensor:
    from fullpass.compat._tensors.axes import wrap

    return wrap(expr, Lead.NONE if expr.is_constant else column_lead.get())


def _stack(items: list[Any]) -> AnyTensor:
    if any(isinstance(item, Symbolic) for item in items):
        return Packed(items)
    if all(isinstance(item, Dense) and item.lead is Lead.NONE for item in items):
        return Dense(call("stack", [item.expr for item in items], 0), Lead.NONE)
    stacked: AnyTensor = resolve("tf.stack")(items)
    return stacked


def _constant(value: Any, hint: DType | None) -> Expr:
    plain = _plain(value)
    leaves = list(_leaves(plain))
    if None in leaves:
        raise TraceError("None is not a value that a tensor can hold")
    literal = call("expr", plain)
    if "ragged" in literal.dims:
        raise TraceError("these lists differ in length; use tf.ragged.constant")
    numpy_dtype = getattr(next(_leaves(value), None), "dtype", None)
    dtype = as_dtype(literal.dtype if numpy_dtype is None else numpy_dtype)
    if numpy_dtype is None and dtype.is_numeric:
        is_narrow = dtype.is_integer and _fit(leaves, dtypes.int32)
        dtype = dtypes.float32 if dtype.is_floating else dtypes.int32 if is_narrow else dtype
    is_number = dtype.is_numeric or (dtype.is_bool and hint is not None and hint.is_integer)
    if hint is not None and (not leaves or (is_number and _fit(leaves, hint))):
        dtype = hint
    if not leaves:
        return call("constant", plain, dtype.name)
    return call(
        "cast_with", literal, literal.dtype if dtype is dtypes.string else dtype.name, "fail"
    )


def _fit(numbers: list[float], dtype: DType) -> bool:
    if not dtype.is_integer:
        return dtype.is_floating
    least, most = dtype.min, dtype.max
    return all(least <= number <= most and number == int(number) for number in numbers)


def _plain(value: Any) -> Any:
    """`value` as nested lists. Bytes that are UTF-8 become text, so that outputs stay text."""
    if isinstance(value, bytes):
        try:
            return value.decode()
        except UnicodeDecodeError:
            return value
    if isinstance(value, list | tuple | range | TensorShape):
        return [_plain(item) for item in value]
    if isinstance(value, Dimension):
        return value.value
    return _plain(value.tolist()) if hasattr(value, "tolist") else value
