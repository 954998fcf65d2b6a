//! Giving a list of values their positions.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::graph::{Kernel, Node, Operator, kernel};
use crate::ops::lists::{as_int64, check_aligned, require_one_level};
use crate::ops::math::at_one_level;
use crate::ops::shape::as_list;
use crate::{DType, Dim, Expr, Result, Sparse, Type, bail, error};

/// The list `values` as a sparse column. For each of its axes, `indices` has a list with the
/// position of each value, and `sizes` the axis's constant length, if it has one.
///
/// The values keep their order; [`reorder`](super::reorder) sorts them by position.
pub fn sparse(values: &Expr, indices: &[&Expr], sizes: &[Option<Expr>]) -> Result<Expr> {
    if indices.is_empty() || indices.len() != sizes.len() {
        bail!(Graph, "a sparse column needs a list of positions and a size for each of its axes");
    }
    let lists = at_one_level(&[&[values], indices].concat())?;
    let values = as_list(&lists[0])?.with_sparse(None);
    let checked = lists[1..].iter().zip(sizes).map(|(indices, size)| {
        let indices = as_list(&as_int64(indices, "positions")?)?;
        let inputs: Vec<&Expr> = [&indices, &values].into_iter().chain(size).collect();
        Ok(Expr::apply(CheckPositions, &inputs)?.node().clone())
    });
    let indices = checked.collect::<Result<_>>()?;
    let sizes = sizes.iter().map(|size| size.as_ref().map(|size| size.node().clone())).collect();
    Ok(values.with_sparse(Some(Arc::new(Sparse { indices, sizes }))))
}

/// Passes on a list of positions, once it has one for each value and all are within the size.
#[derive(Debug, Serialize, Deserialize)]
struct CheckPositions;

#[typetag::serde(name = "check_positions")]
impl Operator for CheckPositions {
    fn output_type(&self, inputs: &[Node]) -> Result<Type> {
        let ([indices, values] | [indices, values, _]) = inputs else {
            bail!(Graph, "expected 2 or 3 inputs")
        };
        require_one_level(&inputs[..2])?;
        let (indices, values) = (indices.ty(), values.ty());
        if indices.dtype != DType::Int64 || indices.dims != [Dim::Ragged] || values.rank() != 1 {
            bail!(Graph, "sparse values and positions are flat lists, not {values} and {indices}");
        }
        inputs.get(2).map(|size| size.as_dim("the size of a sparse axis")).transpose()?;
        Ok(indices.clone())
    }

    fn kernel(&self, _: &[Node], _: &Type) -> Result<Kernel> {
        kernel(|inputs, out| {
            let indices = inputs[0];
            let size = inputs.get(2).map(|size| size.slice::<i64>()[0]);
            check_aligned(indices, inputs[1], 1)?;
            let mut positions = indices.slice::<i64>().iter().enumerate();
            let is_stray = |&(element, &position): &(usize, &i64)| {
                indices.nulls.get(element) || !(0..size.unwrap_or(i64::MAX)).contains(&position)
            };
            if let Some((element, _)) = positions.find(is_stray) {
                let position = indices.element(DType::Int64, element);
                let limit = size.map(|size| format!(" for a size of {size}")).unwrap_or_default();
                let error = error!(Data, "sparse position {position} is out of range{limit}");
                return Err(error.at_row(indices.shape.row_of_element(element)));
            }
            out.extend_items(indices, 0, 0..indices.rows());
            Ok(())
        })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::ops::sparse::to_dense;
    use crate::testing::{Table, literal};

    #[test]
    fn checks_lengths_and_bounds() {
        let mut table = Table::default();
        let values = table.column("int64[*]", json!([[1], [2, 3]]));
        let short = table.column("int64[*]", json!([[0], [1]]));
        let far = table.column("int64[*]", json!([[0], [1, 4]]));
        let dense =
            |at| to_dense(&sparse(&values, &[at], &[Some(literal(json!(4)))])?, &literal(json!(0)));
        table.check_error(dense(&short), "different lengths: 1 and 2");
        table.check_error(dense(&far), "sparse position 4 is out of range for a size of 4");
    }
}
