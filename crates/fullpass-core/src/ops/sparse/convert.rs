//! Between sparse columns and plain ones.

use std::sync::Arc;

use crate::ops::math::{add, fill_missing, multiply};
use crate::ops::reduce::argsort;
use crate::ops::shape::{IfRepeated, as_list, count_places, gather, positions, reshape, scatter};
use crate::{Expr, Result, Sparse, bail};

/// `x` with `fill` wherever it has no value: between the values of a sparse column, or in place
/// of the nulls of a dense one.
pub fn to_dense(x: &Expr, fill: &Expr) -> Result<Expr> {
    if x.sparse().is_none() {
        if x.ty().is_ragged() {
            bail!(Graph, "the lists of {} have no common length; give one to resize", x.ty());
        }
        return fill_missing(x, fill);
    }
    Parts::of(x)?.spread(fill, IfRepeated::Fail)
}

/// A sparse column with its values sorted by position.
pub fn reorder(x: &Expr) -> Result<Expr> {
    let mut parts = Parts::of(x)?;
    for axis in (0..parts.indices.len()).rev() {
        let order = argsort(&parts.indices[axis], 0, false)?;
        parts = parts.map_lists(|list| gather(list, &order))?;
    }
    Ok(parts.join())
}

/// A sparse column taken apart into plain lists.
#[derive(Clone, Debug)]
pub struct Parts {
    /// The values that are present.
    pub values: Expr,
    /// For each axis, the position of each value.
    pub indices: Vec<Expr>,
    /// For each axis, its constant length, if it has one.
    pub sizes: Vec<Option<Expr>>,
}

impl Parts {
    /// The parts of a sparse column. A flat list counts as one whose values have no gaps.
    pub fn of(x: &Expr) -> Result<Self> {
        let values = x.clone().with_sparse(None);
        let Some(sparse) = x.sparse() else {
            if x.ty().rank() != 1 {
                bail!(Graph, "expected a sparse column or a flat list, not {}", x.ty());
            }
            let size = x.ty().dims[0].size().map(|size| Expr::literal(size as i64)).transpose()?;
            let values = as_list(&values)?;
            return Ok(Self { indices: vec![positions(&values, 0)?], values, sizes: vec![size] });
        };
        let indices = sparse.indices.iter().cloned().map(Expr::from).collect();
        let sizes = sparse.sizes.iter().map(|size| size.clone().map(Expr::from)).collect();
        Ok(Self { values, indices, sizes })
    }

    /// The dense rows that these stand for.
    pub fn spread(&self, fill: &Expr, if_repeated: IfRepeated) -> Result<Expr> {
        let (position, sizes) = self.flat_positions()?;
        let size = count_places(&sizes)?;
        reshape(&scatter(&self.values, &position, &size, fill, if_repeated)?, &sizes)
    }

    /// The sparse column of these parts, which are trusted to be consistent.
    pub(super) fn join(self) -> Expr {
        let indices = self.indices.iter().map(|indices| indices.node().clone()).collect();
        let sizes = self.sizes.iter().map(|size| size.as_ref().map(|size| size.node().clone()));
        self.values.with_sparse(Some(Arc::new(Sparse { indices, sizes: sizes.collect() })))
    }

    /// Rearranges the values and their positions alike.
    pub(super) fn map_lists(self, rearrange: impl Fn(&Expr) -> Result<Expr>) -> Result<Self> {
        let indices = self.indices.iter().map(&rearrange).collect::<Result<_>>()?;
        Ok(Self { values: rearrange(&self.values)?, indices, sizes: self.sizes })
    }

    /// Where each value would be in the flattened dense row, and the size of every axis.
    pub(crate) fn flat_positions(&self) -> Result<(Expr, Vec<Expr>)> {
        let Some(sizes) = self.sizes.iter().cloned().collect::<Option<Vec<Expr>>>() else {
            bail!(Graph, "this sparse column has an axis of unknown size; give every axis one")
        };
        let mut position = self.indices[0].clone();
        for (indices, size) in self.indices.iter().zip(&sizes).skip(1) {
            position = add(&multiply(&position, size)?, indices)?;
        }
        Ok((position, sizes))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::ops::sparse::sparse;
    use crate::testing::{Table, literal};

    #[test]
    fn places_and_sorts_values_on_two_axes() {
        let mut table = Table::default();
        let values = table.column("string[*]", json!([["c", "b", "a"], []]));
        let down = table.column("int64[*]", json!([[1, 0, 0], []]));
        let across = table.column("int64[*]", json!([[0, 1, 0], []]));
        let two = Some(literal(json!(2)));
        let x = sparse(&values, &[&down, &across], &[two.clone(), two]).unwrap();
        let dense = json!([[["a", "b"], ["c", ""]], [["", ""], ["", ""]]]);
        table.check(to_dense(&x, &literal(json!(""))), dense);
        table.check(reorder(&x), json!([["a", "b", "c"], []]));
        table.check_error(to_dense(&values, &literal(json!(""))), "give one to resize");
    }
}
