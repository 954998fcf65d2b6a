//! What all operators that work list by list share.

use crate::graph::Node;
use crate::ops::math::{cast, per_row};
use crate::{DType, Dim, Error, Expr, Result, Tensor, Type, bail, error};

/// The longest list that a number in the data may ask for, so that one bad record is an error
/// rather than the end of the machine's memory.
pub const MAX_COMPUTED_LENGTH: usize = 1 << 24;

/// Refuses to make a list whose `length`, which came from the data, is absurd.
pub fn check_computed_length(length: usize) -> Result<usize> {
    if length > MAX_COMPUTED_LENGTH {
        bail!(Data, "a list of {length} values is past the limit of {MAX_COMPUTED_LENGTH}");
    }
    Ok(length)
}

/// Refuses a sparse column, whose positions `action` would silently drop.
pub fn require_plain(x: &Expr, action: &str) -> Result<()> {
    if x.sparse().is_some() {
        bail!(Graph, "cannot {action} a sparse column; use to_dense first");
    }
    Ok(())
}

/// Checks an axis that came from a saved transform rather than through [`Type::axis`].
pub fn require_axis(ty: &Type, axis: usize) -> Result<()> {
    if axis >= ty.rank() {
        bail!(Graph, "{ty} has no axis {axis} within its rows");
    }
    Ok(())
}

/// Refuses an input that gives `what` unless it holds integers.
pub fn require_integers(input: &Node, what: &str) -> Result<()> {
    if !input.dtype().is_integer() {
        bail!(Graph, "{what} must be integers, not {}", input.dtype());
    }
    Ok(())
}

/// Refuses an input that gives `what` unless it has one `dtype` for each row, or one for all.
pub fn require_scalar(input: &Node, dtype: DType, what: &str) -> Result<()> {
    if input.ty().rank() > 0 || input.dtype() != dtype {
        bail!(Graph, "{what} must be a single {dtype}, not {}", input.ty());
    }
    Ok(())
}

/// Refuses inputs that mix constants with columns.
pub fn require_one_level(inputs: &[Node]) -> Result<()> {
    let lowest = inputs.iter().min_by_key(|input| input.level());
    lowest.map_or(Ok(()), |lowest| require_level_of(lowest, inputs))
}

/// Integers of any width, which give `what`, as `int64`.
pub fn as_int64(x: &Expr, what: &str) -> Result<Expr> {
    require_integers(x, what)?;
    cast(x, DType::Int64)
}

/// `x`, repeated in every row if it is a constant and any of `others` is a column.
pub fn at_level_of(x: &Expr, others: &[&Expr]) -> Result<Expr> {
    if others.iter().all(|other| other.is_constant()) { Ok(x.clone()) } else { per_row(x) }
}

/// Refuses a constant `x` beside a column, which [`at_level_of`] would have repeated.
pub fn require_level_of(x: &Node, others: &[Node]) -> Result<()> {
    if others.iter().any(|other| other.level() > x.level()) {
        bail!(Graph, "a constant must be repeated in every row before it is used here");
    }
    Ok(())
}

/// The axes that `a` and `b` both describe, or `None` if their lists can never be equally long.
pub fn common_dims(a: &[Dim], b: &[Dim]) -> Option<Vec<Dim>> {
    let common = |pair: (&Dim, &Dim)| match pair {
        (Dim::Ragged, _) | (_, Dim::Ragged) => Some(Dim::Ragged),
        (Dim::Fitted, &other) | (&other, Dim::Fitted) => Some(other),
        (a, b) => (a == b).then_some(*a),
    };
    (a.len() == b.len()).then(|| a.iter().zip(b).map(common).collect())?
}

/// Checks that the lists along the first `count` axes of `a` and `b` are equally long.
pub fn check_aligned(a: &Tensor, b: &Tensor, count: usize) -> Result<()> {
    for axis in (0..count).filter(|&axis| a.shape.axes[axis] != b.shape.axes[axis]) {
        for (list, (left, right)) in a.shape.lists(axis).zip(b.shape.lists(axis)).enumerate() {
            if left.len() != right.len() {
                return Err(unequal(left.len(), right.len()).at_row(a.shape.row_of(axis, list)));
            }
        }
    }
    Ok(())
}

/// The error for two lists that should have been equally long.
pub fn unequal(a: usize, b: usize) -> Error {
    error!(Data, "lists that belong together have different lengths: {a} and {b}")
}

/// A kernel's `error`, when a type rule has found it in a constant before any row is read.
pub fn in_graph(error: Error) -> Error {
    error!(Graph, "{}", error.message())
}

/// Gives the first `count` axes of `out` the lengths they have in `x`, and keeps their kind.
pub fn copy_lengths(x: &Tensor, count: usize, out: &mut Tensor) {
    for axis in 0..count {
        out.shape.axes[axis].extend_from(&x.shape.axes[axis], 0..x.shape.count(axis));
    }
}

/// The row of `input` that serves output row `row`: a constant has only one.
#[inline]
pub fn source_row(input: &Tensor, row: usize) -> usize {
    if input.rows() == 1 { 0 } else { row }
}

/// The element of `scalar`, a constant or one for each row, that serves `item` at `depth` of `x`.
#[inline]
pub fn source_element(scalar: &Tensor, x: &Tensor, depth: usize, item: usize) -> usize {
    if scalar.rows() == 1 { 0 } else { x.shape.row_of(depth, item) }
}

/// Whether `item` at `depth` of `x` lies in a row that is missing as a whole.
#[inline]
pub fn is_absent(x: &Tensor, depth: usize, item: usize) -> bool {
    !x.absent.flags().is_empty() && x.absent.get(x.shape.row_of(depth, item))
}

/// Appends the lengths of `count` items at `depth` whose ragged lists are all empty. Returns the
/// number of elements that the caller must append for them.
pub fn push_blank_items(out: &mut Tensor, depth: usize, count: usize) -> Result<usize> {
    let mut items = count;
    for axis in depth..out.shape.rank() {
        let Some(size) = out.shape.axes[axis].size() else {
            out.require_bytes(items.saturating_mul(size_of::<usize>()))?;
            (0..items).for_each(|_| out.shape.axes[axis].push_length(0));
            return Ok(0);
        };
        items = items.saturating_mul(size);
    }
    Ok(items)
}

/// Appends `count` items at `depth` that hold only nulls and empty lists.
pub fn push_null_items(out: &mut Tensor, depth: usize, count: usize) -> Result<()> {
    let nulls = push_blank_items(out, depth, count)?;
    out.require_room(nulls)?;
    (0..nulls).for_each(|_| out.push_null());
    Ok(())
}
