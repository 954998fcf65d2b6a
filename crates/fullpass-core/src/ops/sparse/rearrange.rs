//! Sparse columns from dense ones and from one another.

use super::{Parts, reorder, sparse};
use crate::ops::math::{Binary, Overflow, add, binary, broadcast, maximum, modulo};
use crate::ops::reduce::is_nonzero;
use crate::ops::shape::{
    IfRepeated, as_list, boolean_mask, concat, count_places, expand_dims, flatten, positions,
};
use crate::{Dim, Expr, Result, bail};

/// Every element of `x`, dense or ragged, as a sparse column. Only a fixed axis has a size.
pub fn to_sparse(x: &Expr) -> Result<Expr> {
    if x.sparse().is_some() {
        return Ok(x.clone());
    }
    let x = if x.ty().rank() == 0 { expand_dims(x, 0)? } else { x.clone() };
    let rank = x.ty().rank() as i64;
    let indices = (0..rank).map(|axis| {
        let along =
            (axis + 1..rank).try_fold(positions(&x, axis)?, |at, _| expand_dims(&at, -1))?;
        as_list(&flatten(&broadcast(&along, &x)?, 0, -1)?)
    });
    let sizes = x.ty().dims.iter().map(|dim| dim.size().map(|size| Expr::literal(size as i64)));
    let (indices, sizes) = (indices.collect::<Result<_>>()?, sizes.map(Option::transpose));
    let values = as_list(&flatten(&x, 0, -1)?)?;
    Ok(Parts { values, indices, sizes: sizes.collect::<Result<_>>()? }.join())
}

/// The elements of `x` other than zero, false, the empty string and null, as a sparse column.
pub fn from_dense(x: &Expr) -> Result<Expr> {
    let x = to_sparse(x)?;
    retain(&x, &is_nonzero(&x)?)
}

/// The values of a sparse column for which the list `keep` is true, at their old positions.
pub fn retain(x: &Expr, keep: &Expr) -> Result<Expr> {
    Ok(Parts::of(x)?.map_lists(|list| boolean_mask(list, keep, None))?.join())
}

/// Sparse columns joined along `axis`, which must have a size in all but the last of them. Each
/// other axis gets the largest of its sizes.
pub fn concat_sparse(xs: &[&Expr], axis: usize) -> Result<Expr> {
    let mut all = xs.iter().map(|x| Parts::of(x));
    let Some(first) = all.next() else { bail!(Graph, "there is nothing to concatenate") };
    reorder(&all.try_fold(first?, |joined, next| append(joined, next?, axis))?.join())
}

fn append(a: Parts, mut b: Parts, axis: usize) -> Result<Parts> {
    if a.indices.len() != b.indices.len() || axis >= a.indices.len() {
        bail!(Graph, "sparse columns to be joined need the same axes, axis {axis} among them");
    }
    let Some(offset) = &a.sizes[axis] else {
        bail!(Graph, "cannot append to a sparse axis of unknown size; give it one")
    };
    b.indices[axis] = add(&b.indices[axis], offset)?;
    let indices = a.indices.iter().zip(&b.indices).map(|(a, b)| concat(&[a, b], 0));
    let sizes = a.sizes.iter().zip(&b.sizes).enumerate().map(|(at, sizes)| match sizes {
        (Some(a), Some(b)) => if at == axis { add(a, b) } else { maximum(a, b) }.map(Some),
        _ => Ok(None),
    });
    let (indices, sizes) = (indices.collect::<Result<_>>()?, sizes.collect::<Result<_>>()?);
    Ok(Parts { values: concat(&[&a.values, &b.values], 0)?, indices, sizes })
}

/// A sparse column with other axes over the same places. One of the `sizes` may be -1.
pub fn reshape_sparse(x: &Expr, sizes: &[Expr]) -> Result<Expr> {
    let parts = Parts::of(x)?;
    let (mut position, old) = parts.flat_positions()?;
    let sizes = settle_sizes(&old, sizes)?;
    let mut indices = Vec::new();
    for size in sizes.iter().skip(1).rev() {
        indices.push(modulo(&position, size)?);
        position = floor_divide(&position, size)?;
    }
    indices.push(position);
    let sizes: Vec<_> = sizes.into_iter().map(Some).collect();
    sparse(&parts.values, &indices.iter().rev().collect::<Vec<_>>(), &sizes)
}

/// `new` with a number in place of its -1, if it holds as many places as `old`.
fn settle_sizes(old: &[Expr], new: &[Expr]) -> Result<Vec<Expr>> {
    let is_open = |size: &Expr| matches!(size.as_integer("a size"), Ok(Some(-1)));
    let given: Vec<Expr> = new.iter().filter(|size| !is_open(size)).cloned().collect();
    let rest = floor_divide(&count_places(old)?, &count_places(&given)?)?;
    let sizes: Vec<Expr> =
        new.iter().map(|size| if is_open(size) { &rest } else { size }.clone()).collect();
    let [have, need] = [old, &sizes].map(|sizes| count_places(sizes)?.as_dim("a size"));
    if let (Dim::Fixed(have), Dim::Fixed(need)) = (have?, need?)
        && have != need
    {
        bail!(Graph, "cannot reshape a sparse column of {have} places into {need}");
    }
    Ok(sizes)
}

fn floor_divide(a: &Expr, b: &Expr) -> Result<Expr> {
    binary(a, Binary::FloorDivide, b, Overflow::Fail)
}

/// Dense bools in which the last axis of the sparse `ids` has become one of `size`, true at each
/// id that it held. An id out of range is an error.
pub fn to_indicator(ids: &Expr, size: &Expr) -> Result<Expr> {
    let Parts { values, mut indices, mut sizes } = Parts::of(ids)?;
    let last = indices.len() - 1;
    (indices[last], sizes[last]) = (values.clone(), Some(size.clone()));
    let marks = broadcast(&Expr::literal(true)?, &values)?;
    let parts = Parts::of(&sparse(&marks, &indices.iter().collect::<Vec<_>>(), &sizes)?)?;
    parts.spread(&Expr::literal(false)?, IfRepeated::Last)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::ops::sparse::to_dense;
    use crate::testing::{Table, literal};

    fn dense(x: Result<Expr>) -> Result<Expr> {
        to_dense(&x?, &literal(json!(-1)))
    }

    #[test]
    fn drops_zeros_then_joins_and_reshapes() {
        let mut table = Table::default();
        let grid = table.column("int64[2, 2]", json!([[[0, 5], [6, 0]]]));
        let x = from_dense(&grid).unwrap();
        let sizes = |a: i64, b: i64| [json!(a), json!(b)].map(literal);
        table.check(Ok(x.clone()), json!([[5, 6]]));
        table.check(concat_sparse(&[&x, &x], 1), json!([[5, 5, 6, 6]]));
        table.check(dense(concat_sparse(&[&x, &x], 1)), json!([[[-1, 5, -1, 5], [6, -1, 6, -1]]]));
        table.check(dense(reshape_sparse(&x, &sizes(1, -1))), json!([[[-1, 5, 6, -1]]]));
        table.check_error(reshape_sparse(&x, &sizes(3, -1)), "of 4 places into 3");
    }

    #[test]
    fn marks_the_ids_of_a_list() {
        let mut table = Table::default();
        let ids = table.column("int64[*]", json!([[2, 0, 2], []]));
        let marked = json!([[true, false, true], [false, false, false]]);
        table.check(to_indicator(&ids, &literal(json!(3))), marked);
        table.check_error(to_indicator(&ids, &literal(json!(2))), "out of range");
    }
}
