"""TensorFlow's tensors, which spell the batch axis, over expressions, which do not.

A tensor is an `Expr` and a `lead`, which says what its axis 0 is:

| `lead` | Axis 0 | Axis 0 of `expr` |
| --- | --- | --- |
| `Lead.ROWS` | the batch: the tensor is a column | is axis 1 |
| `Lead.NONE` | its own: a constant, or one row inside `tf.map_fn` | is axis 0 |
| a `Partition` | the values of all rows in order, as in `x.values` | is each row's share of it |
| `Lead.BAG` | the same in no order, as after `concat` on axis 0; for analyzers | likewise |

`Dense`, `SparseTensor` and `RaggedTensor` take any lead. The other kinds of `Tensor` depend on how
rows are batched, so asking for their `expr` is refused, and a function that can do without the
batch tests for them. All but the first are `Symbolic`:

- `Padded` is as wide as the batch's widest row: ragged lists, a pad value and a `Width`.
- `Count` is the batch size, or the number of flat values. `Width` is a function of the widest row.
- `Packed` is a list with some of those in it, such as `tf.shape(x)`.
- `Indices` is `sparse.indices`, `RowNumbers` its first column, and `RowSplits` a ragged tensor's.

What a family of functions needs:

- `convert` and `convert_alike` read arguments by TensorFlow's rules; `constant_expr` and `known`
  read those that must not vary by row, or must be known while tracing.
- `elementwise` applies a function of `Expr`s to tensors of any kind, with broadcasting.
- `analyzed` gives what an analyzer should read, and `x.with_elements(expr)` wraps a mapper's result
  like its input. Both keep an optional scalar as it is; `x.expr` makes it a list.
- `row_axis` turns an axis into one of `x.expr`, refusing the batch's, and `x.with_expr(expr)` or
  `wrap(expr, x.lead)` wraps the result. `as_rows` reads flat values as one for each row.
- `x.sizes()` lists the sizes of a tensor, `sizes_of` reads a shape argument, and `pack` makes one.

An error need not name the function: `export` adds that.
"""

from fullpass.compat._tensors.axes import as_rows, mixes_rows, row_axis, wrap
from fullpass.compat._tensors.base import AnyTensor, Dense, Lead, Partition, Symbolic, Tensor
from fullpass.compat._tensors.conversion import (
    analyzed,
    blank,
    constant_expr,
    convert,
    convert_alike,
    known,
    pack,
    sizes_of,
)
from fullpass.compat._tensors.dtypes import DType, as_dtype
from fullpass.compat._tensors.elementwise import elementwise
from fullpass.compat._tensors.padded import Padded
from fullpass.compat._tensors.ragged import RaggedTensor
from fullpass.compat._tensors.row_ids import Indices, RowNumbers, RowSplits, UnplacedIndices
from fullpass.compat._tensors.sizes import Count, Packed, Size, Width
from fullpass.compat._tensors.sparse import SparseTensor
from fullpass.compat._tensors.tensor_shape import TensorShape

__all__ = [
    "AnyTensor",
    "Count",
    "DType",
    "Dense",
    "Indices",
    "Lead",
    "Packed",
    "Padded",
    "Partition",
    "RaggedTensor",
    "RowNumbers",
    "RowSplits",
    "Size",
    "SparseTensor",
    "Symbolic",
    "Tensor",
    "TensorShape",
    "UnplacedIndices",
    "Width",
    "analyzed",
    "as_dtype",
    "as_rows",
    "blank",
    "constant_expr",
    "convert",
    "convert_alike",
    "elementwise",
    "known",
    "mixes_rows",
    "pack",
    "row_axis",
    "sizes_of",
    "wrap",
]
