//! Picking items by position.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::graph::{Kernel, Node, Operator, any_nullable, kernel, operands};
use crate::ops::inverses;
use crate::ops::lists::{
    common_dims, in_graph, push_null_items, require_axis, require_integers, require_plain,
    source_row, unequal,
};
use crate::{Expr, Result, Tensor, Type, Values, bail, error};

/// The options of [`gather_with`].
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct GatherOptions {
    /// The axis to pick from.
    pub axis: i64,
    /// How many leading axes the positions share with what they pick from, list for list.
    pub batch_dims: usize,
    /// Whether a negative position counts from the end, rather than being an error.
    pub from_end: bool,
}

/// The items of the first axis of `x` at `indices`, whose axes take its place.
///
/// Either may be a constant, and a constant table is never repeated for each row. A null position
/// gives null, and one that is out of range is an error.
pub fn gather(x: &Expr, indices: &Expr) -> Result<Expr> {
    gather_with(x, indices, GatherOptions::default())
}

/// [`gather`] along any axis.
pub fn gather_with(x: &Expr, indices: &Expr, options: GatherOptions) -> Result<Expr> {
    let GatherOptions { axis, batch_dims, from_end } = options;
    require_plain(x, "gather from")?;
    if x.ty().rank() > 1 || batch_dims > 0 {
        require_plain(indices, "gather lists by")?;
    }
    let operator = Gather { axis: x.ty().axis(axis)?, batch_dims, from_end };
    Ok(Expr::apply(operator, &[x, indices])?.with_sparse(indices.sparse().cloned()))
}

/// The item at `position` along `axis`, where -1 is the last.
pub fn index(x: &Expr, axis: i64, position: &Expr) -> Result<Expr> {
    gather_with(x, position, GatherOptions { axis, batch_dims: 0, from_end: true })
}

/// From each list along `axis`, the items at the matching list of `indices`, which has the same
/// axes above that one.
pub fn take_along_axis(x: &Expr, indices: &Expr, axis: i64) -> Result<Expr> {
    gather_with(x, indices, GatherOptions { axis, batch_dims: x.ty().axis(axis)?, from_end: false })
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Gather {
    axis: usize,
    batch_dims: usize,
    from_end: bool,
}

#[typetag::serde(name = "gather")]
impl Operator for Gather {
    fn output_type(&self, inputs: &[Node]) -> Result<Type> {
        let Self { axis, batch_dims, .. } = *self;
        let [x, indices] = operands(inputs)?;
        require_axis(x.ty(), axis)?;
        require_integers(indices, "positions")?;
        let (ty, at) = (x.ty(), indices.ty());
        let shared = (batch_dims <= axis.min(at.rank()))
            .then(|| common_dims(&ty.dims[..batch_dims], &at.dims[..batch_dims]));
        let Some(shared) = shared.flatten() else {
            bail!(Graph, "{ty} and the positions {at} do not share {batch_dims} leading axes")
        };
        if let (Some(size), Some(known)) = (ty.dims[axis].size(), indices.value()) {
            for element in (0..known.values.len()).filter(|&element| !known.nulls.get(element)) {
                self.locate(known.slice()[element], 0..size).map_err(in_graph)?;
            }
        }
        let (above, below) = (&ty.dims[batch_dims..axis], &ty.dims[axis + 1..]);
        let dims = [&shared, above, &at.dims[batch_dims..], below].concat();
        Ok(ty.with_dims(dims).with_nullable(any_nullable(inputs)))
    }

    fn kernel(&self, inputs: &[Node], _: &Type) -> Result<Kernel> {
        let this = *self;
        let is_table =
            inputs[0].is_constant() && inputs[0].ty().rank() == 1 && this.batch_dims == 0;
        kernel(move |inputs, out| {
            let (x, indices) = (inputs[0], inputs[1]);
            if is_table && look_up(x, indices, out)? {
                return Ok(());
            }
            for row in 0..out.rows() {
                let (item, at) = (source_row(x, row), source_row(indices, row));
                let picker = Picker { gather: this, x, indices, is_absent: x.absent.get(item) };
                picker.pick(0, item, at, out).map_err(|error| error.at_row(row))?;
            }
            Ok(())
        })
    }

    fn inverse(&self, inputs: &[Expr], at: usize, y: &Expr) -> Result<Option<Expr>> {
        if at == 1 && !self.from_end { inverses::position_in(&inputs[0], y) } else { Ok(None) }
    }
}

impl Gather {
    #[inline]
    fn locate(self, position: i64, items: Range<usize>) -> Result<usize> {
        let length = items.len();
        let wraps = self.from_end && position < 0;
        match usize::try_from(if wraps { position + length as i64 } else { position }) {
            Ok(offset) if offset < length => Ok(items.start + offset),
            _ => Err(error!(Data, "position {position} is out of range for a list of {length}")),
        }
    }
}

/// The common case in two tight loops: a flat table, and every position within it. Otherwise
/// writes nothing and returns false.
fn look_up(table: &Tensor, indices: &Tensor, out: &mut Tensor) -> Result<bool> {
    let (positions, length) = (indices.slice::<i64>(), table.values.len());
    let is_stray = |&position: &i64| position as u64 >= length as u64;
    let strays = positions.iter().filter(|position| is_stray(position)).count();
    let excused = || indices.nulls.positions().filter(|&at| is_stray(&positions[at])).count();
    if length == 0 || (strays > 0 && strays > excused()) {
        return Ok(false);
    }
    let sources = positions.iter().map(|&position| (position as usize).min(length - 1));
    out.shape.copy_outer_axes(&indices.shape, indices.shape.rank());
    match &table.values {
        Values::Bytes(text) => out.try_extend_text(sources.clone().map(|at| text.get(at)))?,
        numbers => out.values.take_from(numbers, sources.clone()),
    }
    out.nulls.union(&indices.nulls);
    if !table.nulls.flags().is_empty() {
        let nulls = sources.enumerate().filter(|&(_, source)| table.nulls.get(source));
        nulls.for_each(|(element, _)| out.nulls.set(element));
    }
    Ok(true)
}

/// Gathers within one row.
struct Picker<'a> {
    gather: Gather,
    x: &'a Tensor,
    indices: &'a Tensor,
    is_absent: bool,
}

impl Picker<'_> {
    /// Appends what the positions under `at` pick from `item`, which is at `depth` of `x`.
    fn pick(&self, depth: usize, item: usize, at: usize, out: &mut Tensor) -> Result<()> {
        let Gather { axis, batch_dims, .. } = self.gather;
        let items = self.x.shape.axes[depth].range(item);
        if depth == axis {
            return self.pick_from(items, at, out);
        }
        out.check_room()?;
        out.shape.axes[depth].push_length(items.len());
        if depth >= batch_dims {
            return items.into_iter().try_for_each(|item| self.pick(depth + 1, item, at, out));
        }
        let lists = self.indices.shape.axes[depth].range(at);
        if lists.len() != items.len() && !self.is_absent {
            return Err(unequal(items.len(), lists.len()));
        }
        items.zip(lists).try_for_each(|(item, at)| self.pick(depth + 1, item, at, out))
    }

    fn pick_from(&self, items: Range<usize>, at: usize, out: &mut Tensor) -> Result<()> {
        let Gather { axis, batch_dims, .. } = self.gather;
        let index_axes = &self.indices.shape.axes[batch_dims..];
        let mut elements = at..at + 1;
        for (target, source) in out.shape.axes[axis..].iter_mut().zip(index_axes) {
            target.extend_from(source, elements.clone());
            elements = source.span(elements);
        }
        for element in elements {
            if self.is_absent || self.indices.nulls.get(element) {
                push_null_items(out, axis + index_axes.len(), 1)?;
            } else {
                let item = self.gather.locate(self.indices.slice()[element], items.clone())?;
                out.extend_items(self.x, axis + 1, item..item + 1);
            }
            out.check_room()?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::{Table, literal};

    #[test]
    fn looks_up_a_constant_table() {
        let mut table = Table::default();
        let ids = table.column("int64[*]?", json!([[2, 0], [null, 1], null]));
        let id = table.column("int64?", json!([1, null, 0]));
        let words = literal(json!(["a", null, "c"]));
        table.check(gather(&words, &ids), json!([["c", "a"], [null, null], null]));
        table.check(gather(&literal(json!([[1, 2], [3, 4]])), &id), json!([[3, 4], null, [1, 2]]));
        table.check_error(
            gather(&literal(json!([7, 8])), &ids),
            "record 1, column 'c0': position 2 is out of range for a list of 2",
        );
    }

    #[test]
    fn picks_within_the_row() {
        let mut table = Table::default();
        let x = table.column("int64[*]?", json!([[5, 6, 7], [8], null]));
        let at = table.column("int64[*]", json!([[2, 2], [], [0]]));
        let last = literal(json!(-1));
        table.check(gather(&x, &at), json!([[7, 7], [], [null]]));
        table.check(index(&x, 0, &last), json!([7, 8, null]));
        table.check_error(gather(&x, &last), "position -1 is out of range");
    }

    #[test]
    fn follows_axis_and_batch_dims() {
        let mut table = Table::default();
        let x = table.column("int64[2, *]", json!([[[1, 2], [3, 4, 5]]]));
        let at = table.column("int64[2]", json!([[1, 0]]));
        let inner = GatherOptions { axis: 1, ..Default::default() };
        table.check(gather_with(&x, &at, inner), json!([[[2, 1], [4, 3]]]));
        table
            .check(gather_with(&x, &at, GatherOptions { batch_dims: 1, ..inner }), json!([[2, 3]]));
    }
}
