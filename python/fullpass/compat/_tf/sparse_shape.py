"""`tf.sparse`: moving values to other positions."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from fullpass._errors import TraceError
from fullpass._trace import call
from fullpass.compat._registry import export
from fullpass.compat._tensors import (
    Count,
    Indices,
    Lead,
    Partition,
    Size,
    SparseTensor,
    Symbolic,
    UnplacedIndices,
    Width,
    convert,
    convert_alike,
    dtypes,
    known,
    mixes_rows,
    row_axis,
    sizes_of,
)
from fullpass.compat._tensors.sizes import is_exactly
from fullpass.compat._tf.arithmetic import maximum, minimum
from fullpass.compat._tf.casts import cast
from fullpass.compat._tf.sparse import retain, sparse_argument, with_sizes

#: As the number of rows of a slice, this many can only mean all of them.
_EVERY_ROW = 2**31 - 1


@export("tf.sparse.reset_shape", v1=["tf.sparse_reset_shape"])
def reset_shape(sp_input: Any, new_shape: Any = None) -> SparseTensor:
    x = sparse_argument(sp_input)
    if new_shape is None:
        raise TraceError("without new_shape, the shape would depend on the other rows of a batch")
    return SparseTensor(x.indices, x.values, new_shape)


@export("tf.sparse.reorder", v1=["tf.sparse_reorder"])
def reorder(sp_input: Any, name: str | None = None) -> SparseTensor:
    x = sparse_argument(sp_input)
    if x.indices.nesting or not x.indices.explicit:
        return x.with_elements(x.elements.without_ids())
    return with_sizes(call("reorder", x), x.row_sizes)


@export("tf.sparse.transpose", v1=["tf.sparse_transpose"])
def transpose(sp_input: Any, perm: Any = None, name: str | None = None) -> SparseTensor:
    x, order = sparse_argument(sp_input), known(perm, "perm")
    if order is None or order[0] != 0:
        raise mixes_rows()
    if sorted(order) != list(range(x.ndim)):
        raise TraceError(f"{order} is not an order of {x.ndim} axes")
    positions = [x.indices.positions()[axis - 1] for axis in order[1:]]
    sizes = [x.row_sizes[axis - 1] for axis in order[1:]]
    return reorder(
        SparseTensor.of_parts(x.values.expr, Indices(x.indices.partition, positions), sizes)
    )


@export("tf.sparse.expand_dims")
def expand_dims(sp_input: Any, axis: Any = None, name: str | None = None) -> SparseTensor:
    x = sparse_argument(sp_input)
    new = row_axis(x, -1 if axis is None else axis, is_new=True)
    sizes = [*x.row_sizes[:new], 1, *x.row_sizes[new:]]
    if (lists := x.as_lists()) is not None:
        return SparseTensor.of_lists(call("expand_dims", call("as_list", lists), new), sizes)
    positions = list(x.indices.positions())
    positions.insert(new, call("broadcast", 0, positions[0]))
    return SparseTensor.of_parts(x.values.expr, Indices(x.indices.partition, positions), sizes)


@export("tf.sparse.reshape", v1=["tf.sparse_reshape"])
def reshape(sp_input: Any, shape: Any, name: str | None = None) -> SparseTensor:
    x = sparse_argument(sp_input)
    first, *sizes = sizes_of(shape)
    is_batch = first.of is Lead.ROWS if isinstance(first, Count) else is_exactly(first, -1)
    if not is_batch or not sizes:
        raise mixes_rows()
    old, new = (
        [size for size in group if not is_exactly(size, 1)] for group in (x.row_sizes, sizes)
    )
    lists = x.as_lists()
    if lists is None or len(old) > 1 or len(new) > 1 or not (x.is_optional or _is_open(old)):
        return SparseTensor.of(call("reshape_sparse", _sized(x), sizes))
    # Only axes of length 1 come and go, around one whose width may stay open.
    sizes = [(old or [1])[0] if is_exactly(size, -1) else size for size in sizes]
    if len(sizes) == x.ndim - 1 == 1:
        return SparseTensor.of_parts(lists, x.indices, sizes)
    along = next(
        (axis for axis, size in enumerate(sizes) if not is_exactly(size, 1)), len(sizes) - 1
    )
    nested = [-1 if axis == along else 1 for axis in range(len(sizes))]
    return SparseTensor.of_lists(call("reshape", x.values.expr, nested), sizes)


@export("tf.sparse.concat")
def concat(
    axis: Any, sp_inputs: Any, expand_nonconcat_dims: bool = False, name: str | None = None
) -> SparseTensor:
    xs = [sparse_argument(x) for x in convert_alike(*sp_inputs)]
    within = row_axis(xs[0], axis)
    if len(xs) == 1:
        return xs[0]
    if xs[0].ndim == 2 and any(_is_open(x.row_sizes) for x in xs[:-1]):
        values = call("concat", [reorder(x).values.expr for x in xs], 0)
        indices = UnplacedIndices(Partition(values))
        return SparseTensor.of_parts(
            values, indices, [Width(Partition(call("positions", values, 0)))]
        )
    return SparseTensor.of(call("concat_sparse", [_sized(x) for x in xs], within))


@export(v1=["tf.sparse_concat", "tf.sparse.concat"])
def concat_v1(
    axis: Any = None,
    sp_inputs: Any = None,
    name: str | None = None,
    expand_nonconcat_dim: bool = False,
    concat_dim: Any = None,
    expand_nonconcat_dims: bool | None = None,
) -> SparseTensor:
    return concat(concat_dim if axis is None else axis, sp_inputs)


@export("tf.sparse.slice", v1=["tf.sparse_slice"])
def slice_(sp_input: Any, start: Any, size: Any, name: str | None = None) -> SparseTensor:
    x = sparse_argument(sp_input)
    (first_row, *starts), (rows, *lengths) = sizes_of(start), sizes_of(size)
    has_all_rows = isinstance(rows, Count) or (isinstance(rows, int) and rows >= _EVERY_ROW)
    if not is_exactly(first_row, 0) or not has_all_rows:
        raise mixes_rows()
    for axis, bounds in enumerate(zip(starts, lengths, strict=True)):
        x = _slice_axis(x, axis, *(cast(bound, dtypes.int64) for bound in bounds))
    return x


def _slice_axis(x: SparseTensor, axis: int, start: Any, length: Any) -> SparseTensor:
    old, sizes = x.row_sizes[axis], list(x.row_sizes)
    is_whole = isinstance(length, Width) and isinstance(old, Width) and length.agrees_with(old)
    if is_whole and length.partition != old.partition:  # type: ignore[union-attr]
        return length.elements  # type: ignore[no-any-return]
    left = maximum(cast(old, dtypes.int64) - start, 0)
    (sizes[axis],) = sizes_of(left if is_whole else minimum(left, length))
    stop = None if is_whole else start + minimum(length, _EVERY_ROW)
    if (lists := x.as_lists()) is not None:
        lists = call("slice", call("as_list", lists), axis, start, stop, 1)
        return SparseTensor.of_lists(lists, sizes)
    along = x.indices[:, axis + 1]
    x = retain(x, along >= start if stop is None else (along >= start) & (along < stop))
    positions = list(x.indices.positions())
    positions[axis] = (x.indices[:, axis + 1] - start).expr
    return SparseTensor.of_parts(x.values.expr, Indices(x.indices.partition, positions), sizes)


@export("tf.sparse.split", v1=["tf.sparse_split"])
def split(
    sp_input: Any = None,
    num_split: Any = None,
    axis: Any = None,
    name: str | None = None,
    split_dim: Any = None,
) -> list[SparseTensor]:
    x, count = sparse_argument(sp_input), known(num_split, "num_split")
    within = row_axis(x, split_dim if axis is None else axis)
    length, longer = divmod(known(x.row_sizes[within], "the size of the axis"), count)
    parts = [(part * length + min(part, longer), length + (part < longer)) for part in range(count)]
    return [_slice_axis(x, within, *convert(part, dtypes.int64)) for part in parts]


def _sized(x: SparseTensor) -> Any:
    """`x` for the core, with an optional scalar as wide as 1."""
    sizes = [int(size) if isinstance(size, int) else size for size in x.row_sizes]
    return SparseTensor.of_parts(x.values.elements, x.indices, sizes).with_positions()


def _is_open(sizes: Sequence[Size]) -> bool:
    return any(isinstance(size, Symbolic) for size in sizes)
