//! The same elements in the same order, along other axes.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::graph::{Kernel, Node, NodeKind, Operator, kernel};
use crate::ops::inverses;
use crate::ops::lists::{is_absent, push_null_items, require_plain};
use crate::{Dim, Expr, Result, Tensor, Type, bail, error};

/// Each row of `x` with axes of the given `sizes`, which are constant integers.
///
/// One size may be -1, and takes whatever the others leave; that axis is ragged if any of `x` is.
pub fn reshape(x: &Expr, sizes: &[Expr]) -> Result<Expr> {
    reshape_axes(x, 0..x.ty().rank(), sizes)
}

/// [`reshape`] for only some neighbouring `axes`.
pub fn reshape_axes(x: &Expr, axes: Range<usize>, sizes: &[Expr]) -> Result<Expr> {
    require_plain(x, "reshape")?;
    let inputs: Vec<&Expr> = [x].into_iter().chain(sizes).collect();
    Expr::apply(Reshape { axes }, &inputs)
}

/// `x` with an axis of length 1 inserted, which becomes axis `axis` of the result.
pub fn expand_dims(x: &Expr, axis: i64) -> Result<Expr> {
    let rank = x.ty().rank() as i64;
    if !(-rank - 1..=rank).contains(&axis) {
        bail!(Graph, "cannot insert axis {axis} within the rows of {}", x.ty());
    }
    let axis = axis.rem_euclid(rank + 1) as usize;
    reshape_axes(x, axis..axis, &[Expr::literal(1)?])
}

/// `x` without `axis`, which must have length 1 in every row.
pub fn squeeze(x: &Expr, axis: i64) -> Result<Expr> {
    let axis = x.ty().axis(axis)?;
    if let Some(size) = x.ty().dims[axis].size().filter(|&size| size != 1) {
        bail!(Graph, "cannot squeeze an axis of length {size} out of {}", x.ty());
    }
    reshape_axes(x, axis..axis + 1, &[])
}

/// `x` with the axes from `first_axis` to `last_axis` merged. A scalar becomes a list of one.
pub fn flatten(x: &Expr, first_axis: i64, last_axis: i64) -> Result<Expr> {
    if x.ty().rank() == 0 {
        return expand_dims(x, 0);
    }
    let (first, last) = (x.ty().axis(first_axis)?, x.ty().axis(last_axis)?);
    if first > last {
        bail!(Graph, "cannot flatten from axis {first} back to axis {last}");
    }
    reshape_axes(x, first..last + 1, &[Expr::literal(-1)?])
}

/// Replaces `axes` of its first input with axes whose sizes are its other inputs.
#[derive(Debug, Serialize, Deserialize)]
struct Reshape {
    axes: Range<usize>,
}

#[typetag::serde(name = "reshape")]
impl Operator for Reshape {
    fn output_type(&self, inputs: &[Node]) -> Result<Type> {
        let Some((x, sizes)) = inputs.split_first() else { bail!(Graph, "nothing to reshape") };
        let (ty, Range { start, end }) = (x.ty(), self.axes.clone());
        let Some(old) = ty.dims.get(start..end) else {
            bail!(Graph, "{ty} has no axes {start} to {end} within its rows")
        };
        let (mut new, mut open) = (Vec::new(), None);
        for size in sizes {
            if size.as_integer("a size")? != Some(-1) {
                new.push(size.as_dim("a size")?);
            } else if open.replace(new.len()).is_some() {
                bail!(Graph, "only one size of a reshape may be -1");
            }
        }
        let rest = match (Dim::product(old), Dim::product(&new), open) {
            (_, Dim::Fixed(0), Some(_)) => bail!(Graph, "a size of -1 beside a 0 is ambiguous"),
            (Dim::Fixed(have), Dim::Fixed(need), _) => match leftover(have, need, open.is_some()) {
                Some(rest) => Dim::Fixed(rest),
                None => bail!(Graph, "cannot reshape {ty}: {}", misfit(have, need, open.is_some())),
            },
            (Dim::Ragged, ..) => Dim::Ragged,
            _ => Dim::Fitted,
        };
        if let Some(open) = open {
            new.insert(open, rest);
        }
        Ok(ty.with_dims([&ty.dims[..start], &new, &ty.dims[end..]].concat()))
    }

    fn kernel(&self, inputs: &[Node], output: &Type) -> Result<Kernel> {
        let Range { start, end } = self.axes;
        let was_ragged = inputs[0].ty().dims[start..end].contains(&Dim::Ragged);
        let new = output.dims[start..start + inputs.len() - 1].to_vec();
        kernel(move |inputs, out| {
            let x = inputs[0];
            out.shape.copy_outer_axes(&x.shape, start);
            if was_ragged {
                return regroup(x, start..end, &new, out);
            }
            out.extend_items(x, end, 0..x.shape.count(end));
            Ok(())
        })
    }

    fn inverse(&self, inputs: &[Expr], _: usize, y: &Expr) -> Result<Option<Expr>> {
        let new = self.axes.start..self.axes.start + inputs.len() - 1;
        inverses::reshaped(y, new, &inputs[0].ty().dims[self.axes.clone()])
    }

    /// An idle reshape vanishes, and so does one that undoes another.
    fn shortcut(&self, inputs: &[Node], output: &Type) -> Option<Node> {
        let x = &inputs[0];
        if output.values_per_row().is_none() {
            let is_idle = self.axes.len() == 1 && !output.dims.contains(&Dim::Fitted);
            return (is_idle && x.ty() == output).then(|| x.clone());
        }
        let earlier = match x.kind() {
            NodeKind::Apply(before) if before.typetag_name() == self.typetag_name() => {
                x.inputs().first()
            }
            _ => None,
        };
        [x].into_iter().chain(earlier).find(|node| node.ty() == output).cloned()
    }
}

/// The length of the open axis when `have` items fill fixed axes that hold `need`.
fn leftover(have: usize, need: usize, is_open: bool) -> Option<usize> {
    if is_open {
        have.is_multiple_of(need).then(|| have / need)
    } else {
        (have == need).then_some(1)
    }
}

fn misfit(have: usize, need: usize, is_open: bool) -> String {
    format!("expected {}{need} values, found {have}", if is_open { "a multiple of " } else { "" })
}

/// Reshapes `axes`, of which some are ragged, checking the length of each list.
fn regroup(x: &Tensor, axes: Range<usize>, new: &[Dim], out: &mut Tensor) -> Result<()> {
    let product = |dims: &[Dim]| dims.iter().filter_map(|dim| dim.size()).product::<usize>();
    let (need, open) = (product(new), new.iter().position(|&dim| dim == Dim::Ragged));
    let mut copied = 0;
    for list in 0..x.shape.count(axes.start) {
        let items = x.shape.descendants(axes.clone(), list..list + 1);
        match (leftover(items.len(), need, open.is_some()), open) {
            (Some(length), Some(open)) => {
                let lists = product(&new[..open]);
                out.require_bytes(lists * size_of::<usize>())?;
                (0..lists).for_each(|_| out.shape.axes[axes.start + open].push_length(length));
            }
            (Some(_), None) => {}
            (None, _) if is_absent(x, axes.start, list) => {
                out.extend_items(x, axes.end, copied..items.start);
                push_null_items(out, axes.start, 1)?;
                copied = items.end;
            }
            (None, _) => {
                let error = error!(Data, "{}", misfit(items.len(), need, open.is_some()));
                return Err(error.at_row(x.shape.row_of(axes.start, list)));
            }
        }
    }
    out.extend_items(x, axes.end, copied..x.shape.count(axes.end));
    Ok(())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::Table;

    fn sizes(sizes: &[i64]) -> Vec<Expr> {
        sizes.iter().map(|&size| Expr::literal(size).unwrap()).collect()
    }

    #[test]
    fn infers_the_open_size() {
        let mut table = Table::default();
        let x = table.column("int64[4]", json!([[1, 2, 3, 4]]));
        table.check(reshape(&x, &sizes(&[-1, 2])), json!([[[1, 2], [3, 4]]]));
        table.check_error(reshape(&x, &sizes(&[-1, 3])), "a multiple of 3 values, found 4");
        table.check_error(reshape(&x, &sizes(&[-1, -1])), "only one size");
    }

    #[test]
    fn checks_ragged_rows_one_by_one() {
        let mut table = Table::default();
        let x = table.column("int64[*]?", json!([[1, 2], null, [3, 4]]));
        table.check(reshape(&x, &sizes(&[-1, 2])), json!([[[1, 2]], null, [[3, 4]]]));
        table.check(reshape(&x, &sizes(&[2, -1])), json!([[[1], [2]], null, [[3], [4]]]));
        table.check(reshape(&x, &sizes(&[2])), json!([[1, 2], null, [3, 4]]));
        table.check_error(squeeze(&x, 0), "record 1, column 'c0': expected 1 values, found 2");
    }

    #[test]
    fn adds_drops_and_merges_axes() {
        let mut table = Table::default();
        let x = table.column("string[*, *]", json!([[["a"], ["b", "c"]], []]));
        let n = table.column("int64", json!([1, 2]));
        table.check(flatten(&x, 0, -1), json!([["a", "b", "c"], []]));
        table.check(expand_dims(&x, 1), json!([[[["a"]], [["b", "c"]]], []]));
        table.check(flatten(&n, 0, -1), json!([[1], [2]]));
        assert_eq!(squeeze(&expand_dims(&n, -1).unwrap(), 0).unwrap().id(), n.id());
    }
}
